"""`replay`: showing and checking records."""

import sys
from collections.abc import Iterable

from durak_sim.errors import DurakError, InputError
from durak_sim.records import nth_game, parse_record, record_lines
from durak_sim.report.text import plural, printable
from durak_sim.runner import progress as progress  # it announces compiling
from durak_sim.runner.threads import interruptibly
from durak_sim.studies.replay import AgainstTheRules, check, story, warm_up
from durak_sim.values import MAX_COUNT, named_whole

MOST_FAULTS = 1000


def show_lines(lines: Iterable[str]) -> None:
    interruptibly(warm_up)
    for place, line in enumerate(lines):
        print(end="\n" * bool(place))
        for text in story(parse_record(line)):
            print(text)


def show_game(file: str, game: str) -> None:
    number, line = nth_game(file, named_whole("game", game, 1, MAX_COUNT))
    try:
        parse_record(line)
        show_lines([line])
    except InputError as error:
        raise InputError(f"{file}, line {number}: {error}") from None


def check_file(file: str) -> None:
    """Fails with exit 1 if a game breaks the rules, and with exit 2 if lines only cannot be read as games."""
    games = faults = illegal = 0
    for games, (number, line) in enumerate(record_lines(file), 1):
        try:
            record = parse_record(line)
            interruptibly(warm_up) if games - faults == 1 else None
            check(record)
        except InputError as error:
            faults += 1
            illegal += isinstance(error, AgainstTheRules)
            print(printable(f"{file}, line {number}: {error}"), file=sys.stderr)
            if faults == MOST_FAULTS:
                break
    if faults:
        stopped = ", and the check stopped there" * (faults == MOST_FAULTS)
        raise (DurakError if illegal else InputError)(f"{faults:,} of {plural(games, 'game')} failed{stopped}.")
    print(f"Checked {plural(games, 'game')}: no faults.")
