"""One Parquet row per game, for users' own analysis.

Each save adds a part file. At the end the parts are streamed into one file, so memory stays flat.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from durak_sim.engine.game import ENDINGS
from durak_sim.engine.tally import row_width
from durak_sim.errors import DurakError
from durak_sim.files import replacing
from durak_sim.runner.jobs import Job
from durak_sim.runner.ledger import Ledger, Rows

ROW_GROUP = 1 << 16


def _table(job: Job, first: int, rows: Rows) -> pa.Table:
    numbers = np.arange(first, first + len(rows))
    deal, index = np.divmod(numbers, job.games_per_deal)
    columns = {"game": numbers + 1, "deal": deal, "rotation": index.astype(np.int32)}
    columns["first_attacker"] = rows[:, 0].astype(np.int8)
    columns["rounds" if job.matches else "bouts"] = rows[:, 1].astype(np.int16)
    if not job.matches:
        columns["ending"] = pa.array(ENDINGS).take(rows[:, 2])
    names = pa.array([entrant.name for entrant in job.entrants])
    seats = np.array([seats for _, seats in job.seatings], np.int8)[index]
    for seat in range(job.rules.players):
        score, outcome, trumps = rows[:, row_width(seat) : row_width(seat + 1)].T
        columns[f"strategy_{seat}"] = names.take(seats[:, seat])
        columns[f"score_{seat}"] = score / job.score_unit
        columns[f"points_{seat}" if job.matches else f"place_{seat}"] = outcome.astype(
            np.int16 if job.outcome_bins < 2**15 else np.int32
        )
        columns[f"trumps_{seat}"] = trumps.astype(np.int8)
        if not job.matches:
            columns[f"fool_{seat}"] = rows[:, 3] >> seat & 1 == 1
    return pa.table(columns)


def _first_game(path: Path, part: Path) -> int | None:
    """How many games come before a part of `path`, by its name."""
    found = re.fullmatch(rf"{re.escape(path.name)}\.([0-9]+)(\.part)?", part.name)
    return int(found[1]) if found and part.parent == path.parent else None


def unlisted_parts(path: Path) -> Iterator[Path]:
    """Release 1.0 did not list its parts in the manifest. One of them starts with the game that its name says."""
    for part in path.parent.glob(f"{path.name}.*"):
        if (first := _first_game(path, part)) is not None:
            with suppress(pa.ArrowException, OSError, LookupError):
                if pq.read_table(part, columns=["game", "rotation"])["game"][0].as_py() == first + 1:
                    yield part


def files_of(path: Path, ours: Iterable[Path]) -> list[Path]:
    """Those of our files that hold the rows of `path`."""
    return [file for file in ours if (file == path or _first_game(path, file) is not None) and file.exists()]


class GameRows:
    def __init__(
        self, path: Path, job: Job, ledger: Ledger, ours: Iterable[Path], claim: Callable[[Path], None]
    ) -> None:
        """`ours` are the files that the manifest lists, and `claim` adds one to them."""
        self.path, self.job, self.ledger, self._claim = path, job, ledger, claim
        self.games = ledger.deals * job.games_per_deal
        self._parts = sorted((_first_game(path, file) or 0, file) for file in files_of(path, ours) if file != path)
        # A part is written before the tallies that include it, and so may be ahead of them.
        while self._parts and self._parts[-1][0] >= self.games:
            self._parts.pop()[1].unlink()
        if sum(self._size(part) for part in self._files()) != self.games:
            raise DurakError(f"{path} does not hold the games of its tallies. Start afresh with --overwrite.")

    def _size(self, file: Path) -> int:
        try:
            return pq.read_metadata(file).num_rows
        except (pa.ArrowException, OSError) as error:
            raise DurakError(f"{file} is damaged: {error}") from None

    def _files(self) -> list[Path]:
        whole = [self.path] if self.path.exists() else []
        joined = sum(map(self._size, whole))
        return whole + [part for first, part in self._parts if first >= joined]

    def flush(self) -> None:
        """Writes the rows of the deals that are in the ledger."""
        wanted = self.ledger.deals * self.job.games_per_deal - self.games
        if wanted:
            part = self.path.with_name(f"{self.path.name}.{self.games}.part")
            self._claim(part)
            with replacing(part) as scratch:
                tables, first = [], self.games
                for rows in self.ledger.rows:
                    tables.append(_table(self.job, first, rows[: self.games + wanted - first]))
                    first += len(tables[-1])
                pq.write_table(pa.concat_tables(tables), scratch)
            self._parts.append((self.games, part))
            self.games += wanted
            self.ledger.rows.clear()

    def _groups(self) -> Iterator[pa.Table]:
        held = None
        for file in self._files():
            with pq.ParquetFile(file) as reader:
                for batch in reader.iter_batches(ROW_GROUP, use_threads=False):
                    held = pa.concat_tables([*([] if held is None else [held]), pa.table(batch)])
                    if len(held) >= ROW_GROUP:
                        yield held[:ROW_GROUP].combine_chunks()
                        held = held[ROW_GROUP:]
        if held:
            yield held.combine_chunks()

    def join(self) -> None:
        if self._files() != [self.path]:
            schema = pq.read_schema(self._files()[0])
            with replacing(self.path) as scratch, pq.ParquetWriter(scratch, schema, compression="zstd") as writer:
                for group in self._groups():
                    writer.write_table(group)
        while self._parts:
            self._parts.pop()[1].unlink()
        pa.default_memory_pool().release_unused()  # drawing the report comes next
