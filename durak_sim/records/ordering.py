"""Finding the engine's order for the cards of a bout.

At a table people beat the open cards in any order, throw in while one is still open, and do not announce a pass.
So the written plays "attack 6S, attack 6D, beat 7D, beat 7S" may become the engine's steps "attack 6S, beat 7S,
attack 6D, beat 7D". A depth-first search tries the legal orders.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.game.history import kind_of
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Card, show
from durak_sim.game.state import DEFEND, TOOK, GameState
from durak_sim.lookahead.worlds import advance
from durak_sim.records.reading import Step

# The first so many integers of a game's array are enough to distinguish the positions of one bout.
POSITION_SIZE = GameState.fields["events"].offset
MOST_POSITIONS = 100_000  # the limit on the search's tries, for a whole game


class Play(NamedTuple):
    """A move as it was written down."""

    seat: int
    verb: str
    card: Card = 0
    target: Card = 0  # the card that it beats, if that is known


class Way(NamedTuple):
    """A legal sequence of steps that makes some of the plays."""

    game: GameState  # the position after the steps
    used: int  # a bit mask: bit n is set if play n has been made
    steps: tuple[Step, ...]

    def has_used(self, place: int) -> bool:
        return bool(self.used >> place & 1)

    def has_used_all(self, bits: int) -> bool:
        return self.used & bits == bits


class _Choice(NamedTuple):
    move_name: str
    bit: int  # the play's bit in `Way.used`, or 0 for a pass that was not written


_UNWRITTEN_PASS = _Choice("pass", bit=0)


def ends_with_take(game: GameState) -> bool:
    """Whether the last event of the history is a take."""
    return kind_of(game, game.events - 1) == TOOK


class Search:
    """A search for an order of the cards, which counts its tries over all the bouts of a game."""

    def __init__(self) -> None:
        self._tries = 0

    def ways(self, start: GameState, plays: Sequence[Play]) -> Iterator[Way]:
        """Yields a way to each position that some of the plays lead to, depth first.

        A way that ends the bout is yielded, but not extended.
        """
        stack = [Way(start, used=0, steps=())]
        visited = set()
        while stack:
            way = stack.pop()
            yield way
            if way.game.bout != start.bout:
                continue
            for choice in reversed(_choices(way, plays)):  # so the first choice comes off the stack first
                longer = _extended(way, choice)
                position = (longer.used, longer.game.array[:POSITION_SIZE].tobytes())
                if position not in visited:
                    visited.add(position)
                    stack.append(longer)
                self._count_try()

    def _count_try(self) -> None:
        self._tries += 1
        if self._tries > MOST_POSITIONS:
            raise InputError(f"no order of these cards that the rules allow was found in {MOST_POSITIONS:,} tries.")


def _choices(way: Way, plays: Sequence[Play]) -> list[_Choice]:
    """The unused plays that are legal now, in the order written.

    If a pass is legal, it is offered even though it was not written. It stands in the list where the first play that
    cannot be made now would stand, or else last.
    """
    game = way.game
    seat = game.seat
    is_defending = game.phase == DEFEND
    legal = legal_moves(game)
    must_offer_pass = "pass" in legal
    choices = []
    for place, play in enumerate(plays):
        bit = 1 << place
        if way.used & bit:
            continue
        name = _move_name(play, is_defending)
        if play.seat == seat and name in legal and play.target in (0, game.to_beat):
            choices.append(_Choice(name, bit))
        elif must_offer_pass:
            choices.append(_UNWRITTEN_PASS)
            must_offer_pass = False
    if must_offer_pass:
        choices.append(_UNWRITTEN_PASS)
    return choices


def _move_name(play: Play, is_defending: bool) -> str:
    verb = play.verb
    if verb == "transfer" and not is_defending:
        verb = "attack"  # a player who transfers with several cards is the attacker after the first card
    return f"{verb} {show(play.card)}" if play.card else verb


def _extended(way: Way, choice: _Choice) -> Way:
    """The way with one more move, on a copy of its game."""
    step = Step(seat=way.game.seat, move=choice.move_name)
    move = legal_moves(way.game)[choice.move_name]
    game = way.game.copy()
    advance(game.array, move)
    return Way(game, way.used | choice.bit, (*way.steps, step))
