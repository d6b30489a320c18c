"""`replay`: showing and checking records."""

import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.files import user_path
from durak_sim.common.values import MAX_COUNT, named_whole
from durak_sim.common.wording import label, plural, printable
from durak_sim.records.matches import follows
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import AgainstTheRules, checked_end, warm_up
from durak_sim.records.sources import nth_game, record_lines, which_game
from durak_sim.records.story import story
from durak_sim.records.tolerance import ENGINE_ORDER, as_the_engine_plays_it, can_be_reordered
from durak_sim.report.terminal import say

MOST_FAULTS = 1000  # after which a check stops
MOST_OTHER_ROUNDS = 40  # of a match that a page has, before its game and after it
MOST_SLIPS = 10  # that are shown


def show_lines(lines: Iterable[str]) -> None:
    interruptibly(warm_up)
    for place, line in enumerate(lines):
        if place:
            print()
        record = parse_record(line)
        for text in story(record):
            say(text, map(label, record.strategies))


def _are_in_turn(earlier_line: str, later_line: str) -> bool:
    """Whether these are two sound rounds of one match, one right after the other."""
    try:
        earlier = parse_record(earlier_line)
        later = parse_record(later_line)
        checked_end(later)
        return follows(later, earlier, checked_end(earlier))
    except InputError:
        return False


def _other_rounds(file: str, number: int, line: str) -> tuple[list[str], list[str]]:
    """The rounds of the same match that stand before and after the file's game with this number and line."""
    record = parse_record(line)
    earlier: list[str] = []
    later: list[str] = []
    if not record.in_match or not user_path(file).is_file():  # a pipe cannot be read again
        return earlier, later
    with suppress(InputError):  # a fault further on leaves the page with fewer rounds
        lines = (placed.line for placed in record_lines(file))
        before = deque(islice(lines, number - 1), maxlen=min(record.round - 1, MOST_OTHER_ROUNDS))
        while before and _are_in_turn(before[-1], earlier[0] if earlier else line):
            earlier.insert(0, before.pop())
        for other in islice(lines, 1, 1 + MOST_OTHER_ROUNDS):
            if not _are_in_turn(later[-1] if later else line, other):
                break
            later.append(other)
    return earlier, later


def show_game(file: str, game: str, json: bool, out: str | None, overwrite: bool) -> None:
    wanted = named_whole("game", game, 1, MAX_COUNT)
    place, line, games, _ = interruptibly(lambda: nth_game(file, wanted))
    try:
        parse_record(line).warn_of_slips(f"{file}, {place}")
        interruptibly(warm_up)
        if json:
            line = as_the_engine_plays_it(line, f"{file}, {place}")
            print(line.replace("\n", " "))
        else:
            with suppress(AgainstTheRules):  # the story then goes up to the fault
                line = as_the_engine_plays_it(line, f"{file}, {place}")
            show_lines([line])
    except InputError as error:
        raise InputError(f"{file}, {place}: {error}") from None
    if which := which_game(wanted, games):
        print(which, file=sys.stderr)
    if out is not None:
        from durak_sim.report.game_page import game_page, write_page

        earlier, later = _other_rounds(file, wanted, line)
        page = game_page(f"{Path(file).name}, game {game}", [*earlier, line, *later], opens_on=len(earlier))
        path = write_page(out, page, overwrite)
        print(printable(f"Open {path}"), file=sys.stderr)


@dataclass
class _Checked:
    """What the games of a file have come to so far."""

    games: int = 0
    faults: int = 0
    illegal: int = 0  # those of the faults that break the rules; the others cannot be read
    moveless: int = 0
    slips: dict[str, str] = field(default_factory=dict)  # the first place of each

    def check_game(self, file: str, place: str, line: str) -> None:
        """Counts one more game, and prints its fault if it has one."""
        self.games += 1
        try:
            record = parse_record(line)
            if not record.steps:
                self.moveless += 1
            for slip in record.slips:
                self.slips.setdefault(slip, place)
            if self.games - self.faults == 1:  # the first that could be read
                interruptibly(warm_up)
            checked_end(record)
        except InputError as error:
            self.faults += 1
            message = f"{file}, {place}: {error}"
            if isinstance(error, AgainstTheRules):
                self.illegal += 1
                if can_be_reordered(record):
                    message += f" {ENGINE_ORDER}"
            print(printable(message), file=sys.stderr)

    def hints(self) -> list[str]:
        first_slips = list(self.slips.items())[:MOST_SLIPS]
        return [printable(f"{place.capitalize()}: {slip}") for slip, place in first_slips]

    def failure(self) -> DurakError:
        stopped = ", and the check stopped there" if self.faults == MOST_FAULTS else ""
        message = f"{self.faults:,} of {plural(self.games, 'game')} failed{stopped}."
        return DurakError(message) if self.illegal else InputError(message)

    def verdict(self) -> str:
        start = f"Checked {plural(self.games, 'game')}"
        if self.moveless == self.games:
            return f"{start}, but checked no move: there are no 'steps'."
        if self.moveless:
            return f"{start}: no faults, but checked no move in the {self.moveless:,} without 'steps'."
        return f"{start}: no faults."


def check_file(file: str) -> None:
    """Fails with exit 1 if a game breaks the rules, and with exit 2 if lines only cannot be read as games."""
    checked = _Checked()
    for place, line in record_lines(file):
        checked.check_game(file, place, line)
        if checked.faults == MOST_FAULTS:
            break
    if checked.faults:
        for hint in checked.hints():
            print(hint, file=sys.stderr)
        raise checked.failure()
    print(checked.verdict(), *checked.hints(), sep="\n")
