"""The files with a row for each game or decision.

Each save adds a part file. At the end the parts are streamed into one file, so memory stays flat.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from durak_sim.common.errors import DurakError
from durak_sim.common.files import replacing
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.storage.row_tables import ROW_KINDS


def _first_game(path: Path, part: Path) -> int | None:
    """How many games come before a part of `path`, by its name."""
    found = re.fullmatch(rf"{re.escape(path.name)}\.([0-9]+)(\.part)?", part.name)
    return int(found[1]) if found and part.parent == path.parent else None


def files_of(path: Path, ours: Iterable[Path]) -> list[Path]:
    """The files of ours that hold the rows of `path`."""
    return [file for file in ours if (file == path or _first_game(path, file) is not None) and file.exists()]


class GameRows:
    def __init__(
        self, path: Path, job: Job, ledger: Ledger, ours: Iterable[Path], claim: Callable[[Path], None]
    ) -> None:
        """Opens a file of rows. `ours` are the files that the manifest lists, and `claim` adds one to them."""
        self.path = path
        self.job = job
        self.ledger = ledger
        self._claim = claim
        self._kind = ROW_KINDS[path.name]
        self.games = ledger.deals * job.games_per_deal
        self._parts = sorted((_first_game(path, file) or 0, file) for file in files_of(path, ours) if file != path)
        # A part is written before the tallies that include it, and so may be ahead of them.
        while self._parts and self._parts[-1][0] >= self.games:
            self._parts.pop()[1].unlink()
        if sum(self._size(part) for part in self._files()) != self.games:
            raise DurakError(f"{path} does not hold the games of its tallies. Start afresh with --overwrite.")

    def _size(self, file: Path) -> int:
        """How many games a file holds, by its first column."""
        try:
            groups = pq.read_metadata(file)
            first, last = (groups.row_group(index).column(0).statistics for index in (0, groups.num_row_groups - 1))
            return last.max - first.min + 1
        except (pa.ArrowException, OSError, AttributeError, TypeError, IndexError) as error:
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
            tables = self._kind.tables(self.job, self.ledger, self.games)
            first = next(tables)
            with replacing(part) as scratch, pq.ParquetWriter(scratch, first.schema, compression="zstd") as writer:
                for table in filter(len, chain([first], tables)):
                    writer.write_table(table)
            self._parts.append((self.games, part))
            self.games += wanted
            getattr(self.ledger, self._kind.held).clear()

    def _groups(self) -> Iterator[pa.Table]:
        held = None
        for file in self._files():
            with pq.ParquetFile(file) as reader:
                for batch in reader.iter_batches(self._kind.group, use_threads=False):
                    held = pa.concat_tables([*([] if held is None else [held]), pa.table(batch)])
                    if len(held) >= self._kind.group:
                        yield held[: self._kind.group].combine_chunks()
                        held = held[self._kind.group :]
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
