"""The record to which `play` adds a game, and the unfinished game that the record may end with."""

import json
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
from durak_sim.records.replay import checked_end
from durak_sim.records.transcript import YOU
from durak_sim.records.unfinished import PERSON

GAMES_FILE = "games.jsonl"


class Unfinished(NamedTuple):
    """The last round of a record, where a person has left that round or its match."""

    record_line: bytes
    record: Record
    seed: int
    number: int  # among the games of its seed

    @property
    def other_players(self) -> list[str]:
        _, *others = self.record.strategies
        return others

    def specs_to_carry_on(self, given: list[str]) -> list[str]:
        """The specs of the other players. Only built-ins are taken from the record, so that it can have no code run."""
        if given:
            return given
        if not all(means_the_builtin(name) for name in self.other_players):
            raise self._other_opponents_error()
        return self.other_players

    def check_names(self, names: list[str]) -> None:
        """Refuses to go on unless every seat has the name that it has in the record."""
        if names != self.record.strategies:
            raise self._other_opponents_error()

    def _other_opponents_error(self) -> InputError:
        opponents = joined([label(name) for name in self.other_players])
        return InputError(f"the unfinished game is against {opponents}. Name the same opponents to carry it on.")


def _looks_like_a_game(line: bytes) -> bool:
    return line.startswith(b"{") and line.endswith(b"}") and b'"hands"' in line


def _lines_of(path: Path) -> list[bytes]:
    """The lines of a record, or none if there is no such file yet. Any other kind of file is refused."""
    with writing_to(path):
        if not path.exists():
            return []
        lines = path.read_bytes().strip().splitlines()
    if not all(_looks_like_a_game(line) for line in lines):
        raise InputError(f"{path} is in the way, and is not a record to add to. Choose another file.")
    return lines


def _is_finished(record: Record) -> bool:
    """Whether the round is over, and its match too if it has one."""
    end = checked_end(record)
    if end.phase != OVER:
        return False
    return not record.in_match or is_last_round(end.array)


def _round_before(later: Record, record_line: str) -> Record | None:
    """The round of this line, if `later` is the next round of its match."""
    try:
        record = parse_record(record_line)
        if follows(later, record, checked_end(record)):
            return record
    except InputError:
        pass
    return None


class SavedGame:
    """Adds one game to a record, and writes it again after every move, so that nothing is lost however it ends."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._earlier = _lines_of(path)
        self.number = len(self._earlier) + 1  # of the game's line in the record
        self._written = b""  # that line, as it was last written

    def unfinished(self) -> Unfinished | None:
        """The last round, if a person left it or its match. A line that cannot be understood is not one."""
        if not self._earlier:
            return None
        last_line = self._earlier[-1]
        try:
            record = parse_record(last_line.decode())
            keys = json.loads(last_line)
            if _is_finished(record) or record.strategies[YOU] != PERSON:
                return None
            return Unfinished(last_line, record, keys["seed"], keys["game"])
        except (InputError, IndexError, KeyError, ValueError):
            return None

    def take_up(self, game: Unfinished) -> None:
        """If the record ends with this game, what is kept from now on replaces it."""
        if self._earlier and self._earlier[-1] == game.record_line:
            self.number = len(self._earlier)
            self._written = game.record_line

    def start_next_round(self) -> None:
        """What is kept from now on gets a line of its own."""
        self._written = b""

    def rounds_before(self, game: Unfinished) -> list[str]:
        """The lines of the earlier rounds of the game's match, in their order."""
        rounds: list[str] = []
        later = game.record
        for line in reversed(self._earlier[:-1]):
            record_line = line.decode()
            record = _round_before(later, record_line)
            if record is None:
                break
            rounds.insert(0, record_line)
            later = record
        return rounds

    def _number_in(self, lines: list[bytes]) -> int:
        """The number that the game's line now has in the record. If it is not there, it goes at the end."""
        if self.number <= len(lines) and lines[self.number - 1] == self._written:
            return self.number
        if self._written in lines:
            return lines.index(self._written) + 1
        return len(lines) + 1

    def keep(self, record_line: str) -> None:
        """Writes the game. Another `play` may be adding to the record too, so only this game's line is replaced."""
        from filelock import FileLock

        path = self.path.resolve()
        lock_file = path.with_name(f".{path.name}{LOCK}")
        with writing_to(self.path), FileLock(lock_file):
            lines = _lines_of(self.path)
            self.number = self._number_in(lines)
            self._written = record_line.encode()
            if self.number > len(lines):
                lines.append(self._written)
            else:
                lines[self.number - 1] = self._written
            write_file(path, b"\n".join(lines) + b"\n")
