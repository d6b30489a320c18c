"""What `analyze` is asked about: a game from a file, or a position that is typed with flags."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.values import items
from durak_sim.common.wording import joined
from durak_sim.game.cardsets import whole_rank
from durak_sim.game.history import cards_in
from durak_sim.game.match import put_in_match
from durak_sim.game.seats import among
from durak_sim.game.state import OVER, GameState
from durak_sim.guesses.clues import NOBODY, read_the_play
from durak_sim.guesses.guessing import guesses_at
from durak_sim.judge.decisions import select_decisions
from durak_sim.native.intrinsics import count
from durak_sim.records.matches import NO_MATCH, round_at, with_unit
from durak_sim.records.reading import parse_record
from durak_sim.records.replay import checked_end
from durak_sim.records.sources import nth_game
from durak_sim.records.tolerance import as_the_engine_plays_it
from durak_sim.records.typed_position import typed_game
from durak_sim.rules import Rules
from durak_sim.studies.judged import check_same_rules, errors_at, name_from_here
from durak_sim.studies.options import RECORDED, AnalyzeOptions

# The options that describe a typed position.
TYPED = ("hand", "trump", "table", "phase", "attacker", "defender", "counts", "known", "discards", "stock", "bouts")


def check_one_source(options: AnalyzeOptions, given: Collection[str]) -> None:
    """Refuses options that give neither a record nor a position, or parts of both."""
    if options.file:
        for name in TYPED:
            if name in given:
                raise InputError(f"analyze takes a record or a typed position, not both. Leave out --{name}.")
        return
    if not (options.hand and options.trump):
        raise InputError('analyze needs a record, or a position such as --hand "6S 9H QD" --trump 7H.')
    for name in RECORDED:
        if name in given:
            raise InputError(f"--{name} picks from a record, and a typed position has none. Leave it out.")


def _asks_a_question(record_line: str) -> bool:
    """Whether this is a round of a transcript that stops at a decision of the player who wrote it."""
    try:
        record = parse_record(record_line)
        if record.viewer is None:
            return False
        end = checked_end(record)
    except InputError:
        return False
    return end.phase != OVER and end.seat == record.viewer


def with_its_game(options: AnalyzeOptions, given: Collection[str], folder: Path) -> AnalyzeOptions:
    """Returns the options with the chosen game of their file in `line`.

    If no option picks a game or a decision, and the last of several games stops at its writer's decision, that last
    game is chosen.
    """
    path = user_path(options.file, folder)
    place, record_line, games_in_file, last_game = interruptibly(lambda: nth_game(path, options.game))
    last_place, last_line = last_game
    picks_a_position = any(name in given for name in RECORDED)
    if not picks_a_position and games_in_file > 1 and interruptibly(lambda: _asks_a_question(last_line)):
        place = last_place
        record_line = last_line
        options = replace(options, game=games_in_file)

    where = f"{options.file}, {place}"
    with errors_at(where):
        record = parse_record(record_line)
        check_same_rules(record.rules, options, given, folder)
        record.warn_of_slips(where)
        as_played = interruptibly(lambda: as_the_engine_plays_it(record_line, where))
        as_judged = with_unit(as_played, options.unit, options.points, options.round)
        select_decisions(parse_record(as_judged), options.seat, options.step)  # so that its errors name the file
    return replace(options, line=as_judged, games_in_file=games_in_file, file=name_from_here(options.file, folder))


def typed_position(options: AnalyzeOptions, rules: Rules) -> tuple[GameState, list[str]]:
    """The game that the options describe, and a sentence for each thing that had to be assumed."""
    description = {name: getattr(options, name) for name in TYPED}
    counts = items(options.counts)
    description["counts"] = counts if counts else None
    seat = 0 if options.seat is None else options.seat
    assumptions: list[str] = []
    game = interruptibly(lambda: typed_game(rules, seat=seat, notes=assumptions, **description))

    gives_a_score = bool(options.points or options.round)
    if options.unit == "round" and gives_a_score:
        raise InputError(NO_MATCH)
    if options.unit == "match" or gives_a_score:
        points = options.points if options.points else (0,) * rules.players
        put_in_match(game, rules, points, round_at(rules, points, options.round))
    seats_out = [str(seat) for seat in range(rules.players) if not among(game.playing, seat)]
    if game.in_match and len(seats_out) > 1:
        assumptions.append(
            f"Seats {joined(seats_out)} are taken to have gone out in that order, which sets their penalty points. "
            "For another order, write the round down as a transcript."
        )
    if rules.transfer and count(game.table & whole_rank(cards_in(game, 0))) > 1:
        game.forgotten = 1  # the attack may have been passed on, so its history may lack who led
    first_attacker = read_the_play(game).first_attacker
    if first_attacker != NOBODY and interruptibly(lambda: guesses_at(game).evidence.first_attacker) != NOBODY:
        assumptions.append(
            f"No card has been drawn or discarded, so this is the first bout, in which seat {first_attacker} leads "
            "because it was dealt the lowest trump. If the lead came about otherwise, add --set first=seat."
        )
    return game, assumptions
