"""The record to which `play` adds a game, and the unfinished game that it may end with."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.files import write_file, writing_to
from durak_sim.common.folder_names import LOCK
from durak_sim.common.wording import joined, label
from durak_sim.game.match import is_last_round
from durak_sim.game.state import OVER
from durak_sim.players.catalogue import means_the_builtin
from durak_sim.records.matches import follows
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import check
from durak_sim.records.unfinished import PERSON

GAMES_FILE = "games.jsonl"


class Unfinished(NamedTuple):
    line: bytes
    record: Record
    seed: int
    number: int

    def opponents(self, given: list[str]) -> list[str]:
        """The opponents to play on with. Only built-ins are taken from the record, so that it can have no code run."""
        names = self.record.strategies[1:]
        if not given and not all(map(means_the_builtin, names)):
            self.check_names([])
        return given or names

    def check_names(self, names: list[str]) -> None:
        if names != self.record.strategies:
            opponents = joined(list(map(label, self.record.strategies[1:])))
            raise InputError(f"the unfinished game is against {opponents}. Name the same opponents to carry it on.")


def _lines_of(path: Path) -> list[bytes]:
    with writing_to(path):
        lines = path.read_bytes().strip().splitlines() if path.exists() else []
    if not all(line.startswith(b"{") and line.endswith(b"}") and b'"hands"' in line for line in lines):
        raise InputError(f"{path} is in the way, and is not a record to add to. Choose another file.")
    return lines


class SavedGame:
    """Adds one game to a record, and writes it again after every move, so that nothing is lost however it ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._earlier = _lines_of(path)
        self.number, self._line = len(self._earlier) + 1, b""  # its game, as it was last written

    def unfinished(self) -> Unfinished | None:
        """The last round, if a person left it or its match."""
        with suppress(InputError, IndexError, KeyError, ValueError):
            record = parse_record(self._earlier[-1].decode())
            about = json.loads(self._earlier[-1])
            is_over = (end := check(record)).phase == OVER and (not record.in_match or is_last_round(end.array))
            if record.strategies[0] == PERSON and not is_over:
                return Unfinished(self._earlier[-1], record, about["seed"], about["game"])
        return None

    def take_up(self, game: Unfinished) -> None:
        """The game that is kept from now on takes its place."""
        if self._earlier[-1:] == [game.line]:
            self.number = len(self._earlier)
            self._line = game.line

    def next_round(self) -> None:
        """What is kept from now on gets a line of its own."""
        self._line = b""

    def rounds_before(self, game: Unfinished) -> list[str]:
        """The earlier rounds of its match."""
        rounds = list[str]()
        later = game.record
        for line in map(bytes.decode, reversed(self._earlier[:-1])):
            with suppress(InputError):
                if follows(later, record := parse_record(line), check(record)):
                    rounds = [line, *rounds]
                    later = record
                    continue
            break
        return rounds

    def keep(self, line: str) -> None:
        """Another `play` may be adding to the record too, so only this game's own line is ever replaced."""
        from filelock import FileLock

        path = self.path.resolve()
        with writing_to(self.path), FileLock(path.with_name(f".{path.name}{LOCK}")):
            lines = _lines_of(self.path)
            if lines[self.number - 1 : self.number] != [self._line]:
                self.number = lines.index(self._line) + 1 if self._line in lines else len(lines) + 1
            self._line = line.encode()
            lines[self.number - 1 : self.number] = [self._line]
            write_file(path, b"\n".join([*lines, b""]))
