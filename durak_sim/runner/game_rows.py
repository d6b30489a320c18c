"""One Parquet row per game, for users' own analysis.

Each save adds a part file. At the end the parts are streamed into one file, so memory stays flat.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from durak_sim.engine.game import ENDINGS
from durak_sim.engine.simulate import ROW_START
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
        score, outcome, trumps = rows[:, len(ROW_START) + 3 * seat :][:, :3].T
        columns[f"strategy_{seat}"] = names.take(seats[:, seat])
        columns[f"score_{seat}"] = score / job.score_unit
        columns[f"points_{seat}" if job.matches else f"place_{seat}"] = outcome.astype(np.int16)
        columns[f"trumps_{seat}"] = trumps.astype(np.int8)
        if not job.matches:
            columns[f"fool_{seat}"] = rows[:, 3] >> seat & 1 == 1
    return pa.table(columns)


class GameRows:
    def __init__(self, path: Path, job: Job, ledger: Ledger) -> None:
        """Drops parts that are ahead of the ledger: a part is written before the tallies that include it."""
        self.path, self.job, self.ledger = path, job, ledger
        self.games = ledger.deals * job.games_per_deal
        for first, part in self._parts():
            if first >= self.games:
                part.unlink()
        if sum(self._size(part) for part in self._files()) != self.games:
            raise DurakError(f"{path} does not hold the games of its tallies. Start afresh with --overwrite.")

    def _parts(self) -> list[tuple[int, Path]]:
        return sorted((int(part.suffix[1:]), part) for part in self.path.parent.glob(f"{self.path.name}.[0-9]*"))

    def _size(self, file: Path) -> int:
        try:
            return pq.read_metadata(file).num_rows
        except (pa.ArrowException, OSError) as error:
            raise DurakError(f"{file} is damaged: {error}") from None

    def _files(self) -> list[Path]:
        whole = [self.path] if self.path.exists() else []
        joined = sum(map(self._size, whole))
        return whole + [part for first, part in self._parts() if first >= joined]

    def flush(self) -> None:
        """Writes the rows of the deals that are in the ledger."""
        wanted = self.ledger.deals * self.job.games_per_deal - self.games
        if wanted:
            with replacing(self.path.with_name(f"{self.path.name}.{self.games}")) as scratch:
                tables, first = [], self.games
                for rows in self.ledger.rows:
                    tables.append(_table(self.job, first, rows[: self.games + wanted - first]))
                    first += len(tables[-1])
                pq.write_table(pa.concat_tables(tables), scratch)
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
        for _, part in self._parts():
            part.unlink()
        pa.default_memory_pool().release_unused()  # drawing the report comes next
