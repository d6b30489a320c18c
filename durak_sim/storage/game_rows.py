"""The files with a row for each game or decision.

Each save adds a *part* file, named by the number of games before it, such as games.parquet.4096.part. At the end the
parts are streamed into one file, so memory stays flat.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from durak_sim.common.errors import DurakError
from durak_sim.common.files import replacing
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledger
from durak_sim.storage.row_tables import ROW_KINDS

GAME_COLUMN = 0  # every file of rows starts with the number of the game


class _Part(NamedTuple):
    games_before: int
    path: Path


def _as_part(path: Path, file: Path) -> _Part | None:
    """`file` as a part of `path`, or None if it is not named like one. Release 1.0 left out the suffix .part."""
    match = re.fullmatch(rf"{re.escape(path.name)}\.(?P<games_before>[0-9]+)(\.part)?", file.name)
    if match and file.parent == path.parent:
        return _Part(int(match["games_before"]), file)
    return None


def files_of(path: Path, ours: Iterable[Path]) -> list[Path]:
    """The existing files among `ours` that hold the rows of `path`: that file itself, and its parts."""
    files = []
    for file in ours:
        holds_rows = file == path or _as_part(path, file) is not None
        if holds_rows and file.exists():
            files.append(file)
    return files


def _games_in(file: Path) -> int:
    """How many games a file holds, by the lowest and the highest number of a game in it."""
    try:
        metadata = pq.read_metadata(file)
        first_group = metadata.row_group(0).column(GAME_COLUMN).statistics
        last_group = metadata.row_group(metadata.num_row_groups - 1).column(GAME_COLUMN).statistics
        return last_group.max - first_group.min + 1
    except (pa.ArrowException, OSError, AttributeError, TypeError, IndexError) as error:
        raise DurakError(f"{file} is damaged: {error}") from None


def _write_tables(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    """Writes the tables that have any rows as one file."""
    with replacing(path) as scratch, pq.ParquetWriter(scratch, schema, compression="zstd") as writer:
        for table in tables:
            if len(table) > 0:
                writer.write_table(table)


class GameRows:
    """One file of rows while its study is played."""

    def __init__(
        self, path: Path, job: Job, ledger: Ledger, ours: Iterable[Path], claim: Callable[[Path], None]
    ) -> None:
        """`ours` are the files that the manifest lists, and `claim` adds a file to that list."""
        self.path = path
        self._job = job
        self._ledger = ledger
        self._claim = claim
        self._kind = ROW_KINDS[path.name]
        self._games_on_disk = self._games_in_ledger
        self._parts: list[_Part] = []
        for file in files_of(path, ours):
            if part := _as_part(path, file):
                self._parts.append(part)
        self._parts.sort()
        # A part is written before the tallies that include it, and so may be ahead of them.
        self._remove_parts_from(self._games_on_disk)
        if sum(_games_in(file) for file in self._files()) != self._games_on_disk:
            raise DurakError(f"{path} does not hold the games of its tallies. Start afresh with --overwrite.")

    @property
    def _games_in_ledger(self) -> int:
        return self._ledger.deals * self._job.games_per_deal

    def _remove_parts_from(self, games: int) -> None:
        """Removes the parts that have at least `games` games before them, the last part first."""
        while self._parts and self._parts[-1].games_before >= games:
            part = self._parts.pop()
            part.path.unlink()

    def _files(self) -> list[Path]:
        """The files that hold each row once, in order: the joined file if there is one, and the parts after it."""
        if not self.path.exists():
            return [part.path for part in self._parts]
        joined_games = _games_in(self.path)
        later_parts = [part.path for part in self._parts if part.games_before >= joined_games]
        return [self.path, *later_parts]

    def flush(self) -> None:
        """Moves the rows that the ledger holds in memory to a new part."""
        games = self._games_in_ledger
        if games == self._games_on_disk:
            return
        part_path = self.path.with_name(f"{self.path.name}.{self._games_on_disk}.part")
        self._claim(part_path)
        tables = self._kind.tables(self._job, self._ledger, self._games_on_disk)
        first_table = next(tables)
        _write_tables(part_path, first_table.schema, chain([first_table], tables))
        self._parts.append(_Part(self._games_on_disk, part_path))
        self._games_on_disk = games
        self._kind.held_by(self._ledger).clear()

    def _groups(self) -> Iterator[pa.Table]:
        """All the rows on disk, in tables of a fixed size. Only the last table may be smaller."""
        size = self._kind.group_size
        waiting = None
        for file in self._files():
            with pq.ParquetFile(file) as reader:
                for batch in reader.iter_batches(size, use_threads=False):
                    table = pa.table(batch)
                    waiting = table if waiting is None else pa.concat_tables([waiting, table])
                    if len(waiting) >= size:
                        yield waiting[:size].combine_chunks()
                        waiting = waiting[size:]
        if waiting is not None and len(waiting) > 0:
            yield waiting.combine_chunks()

    def join(self) -> None:
        """Puts all the rows in the one file, and removes the parts."""
        files = self._files()
        if files != [self.path]:
            schema = pq.read_schema(files[0])
            _write_tables(self.path, schema, self._groups())
        self._remove_parts_from(0)
        pa.default_memory_pool().release_unused()  # drawing the report comes next
