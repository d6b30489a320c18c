"""Accepting records as apps and people write them: with forced moves, or with moves out of the engine's order.

A `Play` is a move as it was written, and a `Way` is a legal sequence of some plays. Both come from ordering.py.
"""

import json
import warnings
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.common.wording import joined
from durak_sim.game.notation import move_name, parse_card, show
from durak_sim.game.state import DEFEND, OVER, PILE, GameState
from durak_sim.records.ordering import Play, Search, Way, ends_with_take
from durak_sim.records.reading import Record, Step, parse_record
from durak_sim.records.replay import AgainstTheRules, checked_end, starting_position, walk

LOOKAHEAD = 40  # plays that are searched for one bout, which is more than a bout has at any real table
ENGINE_ORDER = (
    "--check holds a record to the engine's order of moves. replay and analyze can put this one into that order."
)


class _Reordered(NamedTuple):
    steps: list[Step]
    waiting: list[Play]  # the last plays of an unfinished game, which the engine cannot have made yet


class _OrderedBout(NamedTuple):
    way: Way
    plays_left: list[Play]
    must_wait: bool  # whether `plays_left` were thrown in while the defender was still thinking, and end the record


def as_the_engine_plays_it(line: str, where: str) -> str:
    """Returns the record's line with one step for each decision, in the engine's order.

    Most lines are returned unchanged. Forced steps are dropped. A record that breaks the rules is reordered if that
    mends it, with a warning that begins with `where`, and otherwise its error is raised.
    """
    record = parse_record(line)
    try:
        steps = _decisions(record)
        if len(steps) == len(record.steps):
            return line
    except AgainstTheRules:
        if not can_be_reordered(record):
            raise
        reordered = _reordered(record)
        _warn_of_new_order(where, reordered.waiting)
        steps = reordered.steps
    source = json.loads(line)
    source["steps"] = steps
    return json.dumps(source)


def can_be_reordered(record: Record) -> bool:
    """Whether the record is within the rules once its moves are put into the engine's order."""
    try:
        steps = _reordered(record).steps
        checked_end(record.model_copy(update={"steps": steps}))
    except InputError:
        return False
    return True


def _decisions(record: Record) -> list[Step]:
    """The steps of a record without those that were forced."""
    steps: list[Step] = []
    for game, move in walk(record):
        if move is not None:
            name = move_name(move, game.phase == DEFEND)
            steps.append({"seat": game.seat, "move": name})
    return steps


def _warn_of_new_order(where: str, waiting: list[Play]) -> None:
    warnings.warn(f"{where}: its moves were put into the order that the engine has.", stacklevel=1)
    if waiting:
        cards = joined([show(play.card) for play in waiting])
        message = f"{where}: it is shown up to {cards}, which here must wait until the open card is answered."
        warnings.warn(message, stacklevel=1)


def _play_of(step: Step) -> Play:
    verb, _, card_name = step["move"].partition(" ")
    card = parse_card(card_name) if card_name else 0
    return Play(step["seat"], verb, card)


def _reordered(record: Record) -> _Reordered:
    game = starting_position(record)
    plays = [_play_of(step) for step in record.steps]
    search = Search()
    steps: list[Step] = []
    while plays:
        if game.phase == OVER:
            raise AgainstTheRules("the round is already over.")
        bout = _order_next_bout(search, game, plays)
        steps += bout.way.steps
        if bout.must_wait:
            return _Reordered(steps, waiting=bout.plays_left)
        game = bout.way.game
        plays = bout.plays_left
    return _Reordered(steps, waiting=[])


def _order_next_bout(search: Search, start: GameState, plays: list[Play]) -> _OrderedBout:
    """Puts the plays of the next bout into the engine's order.

    It takes the first way that uses up all the plays, or that ends the bout with the next play as the next lead.
    Failing that, it takes the way that leaves the fewest plays waiting to be thrown in. Failing that, it raises.
    """
    next_plays = plays[:LOOKAHEAD]
    unfinished_bouts = []
    for way in search.ways(start, next_plays):
        made = _plays_made(way, next_plays)
        if made == 0:
            continue
        plays_left = plays[made:]
        is_bout_over = way.game.bout != start.bout
        if not plays_left or (is_bout_over and _opens_next_bout(way.game, plays_left[0])):
            return _OrderedBout(way, plays_left, must_wait=False)
        if not is_bout_over and _are_waiting_to_be_thrown(way.game, plays_left):
            unfinished_bouts.append(_OrderedBout(way, plays_left, must_wait=True))
    if not unfinished_bouts:
        raise AgainstTheRules("there is no such order.")
    return min(unfinished_bouts, key=lambda bout: len(bout.plays_left))


def _plays_made(way: Way, plays: list[Play]) -> int:
    """How many plays at the front of the list the way accounts for, or 0 if it has used a play beyond a gap.

    A written pass, or a take that was forced, is accounted for even if the way has not used it.
    """
    if not way.steps:
        return 0
    has_given_up = ends_with_take(way.game) or way.game.phase == PILE
    made = 0
    for play in plays:
        needs_no_move = play.verb == "pass" or (play.verb == "take" and has_given_up)
        if not way.has_used(made) and not needs_no_move:
            break
        made += 1
    later_plays_used = way.used >> made
    return 0 if later_plays_used else made


def _opens_next_bout(game: GameState, play: Play) -> bool:
    return game.phase != OVER and play.seat == game.seat and play.verb == "attack"


def _are_waiting_to_be_thrown(game: GameState, plays: list[Play]) -> bool:
    """Whether all these plays can have been thrown in while the defender was still thinking."""
    if game.phase != DEFEND or len(plays) > game.room:
        return False
    return all(_can_be_thrown(game, play) for play in plays)


def _can_be_thrown(game: GameState, play: Play) -> bool:
    if play.verb == "beat" or play.seat == game.defender or not 0 <= play.seat < game.rules.players:
        return False
    return bool(play.card & game.ranks & game.hands[play.seat])
