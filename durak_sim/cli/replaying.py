"""`replay`: showing and checking records."""

import sys
from collections.abc import Iterable

from durak_sim.errors import DurakError, InputError
from durak_sim.records.reading import nth_game, parse_record, record_lines
from durak_sim.records.replay import AgainstTheRules, check, warm_up
from durak_sim.records.story import story
from durak_sim.runner import progress as progress  # it announces compiling
from durak_sim.runner.threads import interruptibly
from durak_sim.values import MAX_COUNT, named_whole
from durak_sim.wording import plural, printable

MOST_FAULTS = 1000
MOST_SLIPS = 10


def show_lines(lines: Iterable[str]) -> None:
    interruptibly(warm_up)
    for place, line in enumerate(lines):
        if place:
            print()
        for text in story(parse_record(line)):
            print(text)


def show_game(file: str, game: str) -> None:
    number, line = nth_game(file, named_whole("game", game, 1, MAX_COUNT))
    try:
        parse_record(line).warn_of_slips(f"{file}, line {number}")
        show_lines([line])
    except InputError as error:
        raise InputError(f"{file}, line {number}: {error}") from None


def check_file(file: str) -> None:
    """Fails with exit 1 if a game breaks the rules, and with exit 2 if lines only cannot be read as games."""
    games = faults = illegal = moveless = 0
    slips: dict[str, int] = {}  # the first line of each
    for games, (number, line) in enumerate(record_lines(file), 1):
        try:
            record = parse_record(line)
            moveless += not record.steps
            for slip in record.slips:
                slips.setdefault(slip, number)
            if games - faults == 1:
                interruptibly(warm_up)
            check(record)
        except InputError as error:
            faults += 1
            illegal += isinstance(error, AgainstTheRules)
            print(printable(f"{file}, line {number}: {error}"), file=sys.stderr)
            if faults == MOST_FAULTS:
                break
    hints = [printable(f"Line {number}: {slip}") for slip, number in list(slips.items())[:MOST_SLIPS]]
    if faults:
        print(*hints, sep="\n", end="\n" if hints else "", file=sys.stderr)
        stopped = ", and the check stopped there" if faults == MOST_FAULTS else ""
        raise (DurakError if illegal else InputError)(f"{faults:,} of {plural(games, 'game')} failed{stopped}.")
    verdict = ": no faults."
    if moveless == games:
        verdict = ", but checked no move: there are no 'steps'."
    elif moveless:
        verdict = f": no faults, but checked no move in the {moveless:,} without 'steps'."
    print(f"Checked {plural(games, 'game')}{verdict}", *hints, sep="\n")
