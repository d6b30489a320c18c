"""`replay`: showing and checking records."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import DurakError, InputError
from durak_sim.common.values import MAX_COUNT, named_whole
from durak_sim.common.wording import label, plural, printable
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import AgainstTheRules, check, warm_up
from durak_sim.records.sources import nth_game, record_lines, which_game
from durak_sim.records.story import story
from durak_sim.records.tolerance import ENGINE_ORDER, as_the_engine_plays_it, can_be_reordered
from durak_sim.report.terminal import say

MOST_FAULTS = 1000
MOST_SLIPS = 10


def show_lines(lines: Iterable[str]) -> None:
    interruptibly(warm_up)
    for place, line in enumerate(lines):
        if place:
            print()
        record = parse_record(line)
        for text in story(record):
            say(text, map(label, record.strategies))


def show_game(file: str, game: str, json: bool, out: str | None, overwrite: bool) -> None:
    wanted = named_whole("game", game, 1, MAX_COUNT)
    place, line, games, _ = interruptibly(lambda: nth_game(file, wanted))
    try:
        parse_record(line).warn_of_slips(f"{file}, {place}")
        interruptibly(warm_up)
        with suppress(AgainstTheRules) if not json else nullcontext():  # the story then goes up to the fault
            line = as_the_engine_plays_it(line, f"{file}, {place}")
        print(" ".join(line.split("\n"))) if json else show_lines([line])
    except InputError as error:
        raise InputError(f"{file}, {place}: {error}") from None
    if which := which_game(wanted, games):
        print(which, file=sys.stderr)
    if out is not None:
        from durak_sim.report.game_page import game_page, write_page

        print(
            printable(f"Open {write_page(out, game_page(f'{Path(file).name}, game {game}', line), overwrite)}"),
            file=sys.stderr,
        )


def check_file(file: str) -> None:
    """Fails with exit 1 if a game breaks the rules, and with exit 2 if lines only cannot be read as games."""
    games = faults = illegal = moveless = 0
    slips: dict[str, str] = {}  # the first place of each
    for games, (place, line) in enumerate(record_lines(file), 1):
        try:
            record = parse_record(line)
            moveless += not record.steps
            for slip in record.slips:
                slips.setdefault(slip, place)
            if games - faults == 1:
                interruptibly(warm_up)
            check(record)
        except InputError as error:
            faults += 1
            illegal += isinstance(error, AgainstTheRules)
            hint = f" {ENGINE_ORDER}" if isinstance(error, AgainstTheRules) and can_be_reordered(record) else ""
            print(printable(f"{file}, {place}: {error}{hint}"), file=sys.stderr)
            if faults == MOST_FAULTS:
                break
    hints = [printable(f"{place.capitalize()}: {slip}") for slip, place in list(slips.items())[:MOST_SLIPS]]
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
