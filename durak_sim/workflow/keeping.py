"""The record to which `play` adds a game, and the unfinished game that it may end with."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from durak_sim.errors import InputError
from durak_sim.files import write_file, writing_to
from durak_sim.game.state import OVER
from durak_sim.plugins.builtins import BUILTIN_NAMES
from durak_sim.records.reading import Record, parse_record
from durak_sim.records.replay import check
from durak_sim.wording import joined, label

GAMES_FILE = "games.jsonl"


class Unfinished(NamedTuple):
    line: bytes
    record: Record
    seed: int
    number: int

    def opponents(self, given: list[str]) -> list[str]:
        """The opponents to play on with. Only built-ins are taken from the record, so that it can have no code run."""
        names = self.record.strategies[1:]
        if not given and not all(name in BUILTIN_NAMES for name in names):
            self.check_names([])
        return given or names

    def check_names(self, names: list[str]) -> None:
        if names != self.record.strategies:
            opponents = joined(list(map(label, self.record.strategies[1:])))
            raise InputError(f"the unfinished game is against {opponents}. Name the same opponents to carry it on.")


class Keeper:
    """Adds one game to a record, and writes it again after every move, so that nothing is lost however it ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with writing_to(path):
            self._earlier = path.read_bytes().strip().splitlines() if path.exists() else []
        if not all(line.startswith(b"{") and line.endswith(b"}") for line in self._earlier):
            raise InputError(f"{path} is in the way, and is not a record to add to. Choose another file.")

    @property
    def number(self) -> int:
        return len(self._earlier) + 1

    def unfinished(self) -> Unfinished | None:
        """The last game, if a person left it."""
        with suppress(InputError, IndexError, KeyError, ValueError):
            record, about = parse_record(self._earlier[-1].decode()), json.loads(self._earlier[-1])
            if record.strategies[0] == "you" and check(record).phase != OVER:
                return Unfinished(self._earlier[-1], record, about["seed"], about["game"])
        return None

    def take_up(self, game: Unfinished) -> None:
        """The game that is kept from now on takes its place."""
        if self._earlier[-1:] == [game.line]:
            self._earlier.pop()

    def keep(self, line: str) -> None:
        with writing_to(self.path):
            write_file(self.path.resolve(), b"\n".join([*self._earlier, line.encode(), b""]))
