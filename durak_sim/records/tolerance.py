"""Records as apps and people write them: with moves that were forced, or in an order that the engine does not have."""

import json
import warnings
from contextlib import suppress

from durak_sim.common.errors import InputError
from durak_sim.common.wording import joined
from durak_sim.game.history import kind_of
from durak_sim.game.notation import move_name, parse_card, show
from durak_sim.game.state import DEFEND, OVER, PILE, TOOK, GameState
from durak_sim.records.ordering import Play, Search, Way
from durak_sim.records.positions import set_up
from durak_sim.records.reading import Record, Step, parse_record
from durak_sim.records.replay import AgainstTheRules, check, walk

LOOKAHEAD = 40  # steps, which is more than a bout has at any real table
ENGINE_ORDER = (
    "--check holds a record to the engine's order of moves. replay and analyze can put this one into that order."
)


def _play(step: Step) -> Play:
    verb, _, card = step["move"].partition(" ")
    return Play(step["seat"], verb, parse_card(card) if card else 0)


def _steps_done(way: Way, plays: list[Play]) -> int | None:
    """How many plays from the front the way accounts for. Passes and a forced take need no move of their own."""
    took = kind_of(way.game, way.game.events - 1) == TOOK or way.game.phase == PILE
    done = 0
    while done < len(plays) and (
        way.used >> done & 1 or plays[done].verb == "pass" or (took and plays[done].verb == "take")
    ):
        done += 1
    return None if way.used >> done else done


def _reordered(record: Record) -> tuple[list[Step], list[Play]]:
    """The steps, and those plays at the end of an unfinished game that the engine cannot have laid yet."""
    game = set_up(record.rules, record.trump, record.hands, record.stock, record.attacker)
    left = list(map(_play, record.steps))
    search = Search()
    steps: list[Step] = []
    while left and game.phase != OVER:
        plays = left[:LOOKAHEAD]
        open_ends = []
        for way in search.ways(game, plays):
            done = _steps_done(way, plays) if way.steps else None
            if done == len(left) or (done and way.game.bout != game.bout and _may_follow(way.game, left[done:])):
                break
            if done and way.game.bout == game.bout and _still_to_be_thrown(way.game, left[done:]):
                open_ends.append((done, way))
        else:
            if not open_ends:
                raise AgainstTheRules("there is no such order.")
            done, way = max(open_ends, key=lambda end: end[0])
            return [*steps, *way.steps], left[done:]
        game = way.game
        steps = [*steps, *way.steps]
        left = left[done:]
    if left:
        raise AgainstTheRules("the round is already over.")
    return steps, []


def _may_follow(game: GameState, plays: list[Play]) -> bool:
    return game.phase != OVER and plays[0][:2] == (game.seat, "attack")


def _still_to_be_thrown(game: GameState, plays: list[Play]) -> bool:
    """Whether they were all thrown in while the defender was still thinking."""
    fits = (
        play.verb != "beat" and play.seat != game.defender and 0 <= play.seat < game.rules.players for play in plays
    )
    held = (play.card & game.ranks & game.hands[play.seat] for play in plays)
    return game.phase == DEFEND and len(plays) <= game.room and all(fits) and all(held)


def can_be_reordered(record: Record) -> bool:
    with suppress(InputError):
        check(record.model_copy(update={"steps": _reordered(record)[0]}))
        return True
    return False


def as_the_engine_plays_it(line: str, where: str) -> str:
    """The same record with one step for each decision, in the engine's order. Most are so already."""
    record = parse_record(line)
    try:
        steps = [
            Step(seat=game.seat, move=move_name(move, game.phase == DEFEND))
            for game, move in walk(record)
            if move is not None
        ]
        if len(steps) == len(record.steps):
            return line
    except AgainstTheRules:
        if not can_be_reordered(record):
            raise
        steps, waiting = _reordered(record)
        warnings.warn(f"{where}: its moves were put into the order that the engine has.", stacklevel=1)
        if waiting:
            cards = joined([show(play.card) for play in waiting])
            warnings.warn(
                f"{where}: it is shown up to {cards}, which here must wait until the open card is answered.",
                stacklevel=1,
            )
    return json.dumps(json.loads(line) | {"steps": steps})
