"""Finding the engine's order for the cards of a bout.

At a table people beat the open cards in any order, throw in while one is still open, and do not announce a pass.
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

POSITION_SIZE = GameState.fields["events"].offset  # the integers before it tell one position of a bout from another
MOST_POSITIONS = 100_000  # that are tried for one game


class Play(NamedTuple):
    """A move as it was written down."""

    seat: int
    verb: str
    card: Card = 0
    target: Card = 0  # the card that it beats, if that is known


class Way(NamedTuple):
    """Some of the plays, in an order that the engine has."""

    game: GameState  # after them
    used: int  # bit n is set if play n has been made
    steps: tuple[Step, ...]

    def has_used(self, place: int) -> bool:
        return bool(self.used >> place & 1)

    def has_used_all(self, bits: int) -> bool:
        return self.used & bits == bits


class _Choice(NamedTuple):
    move_name: str
    bit: int  # of its play in `Way.used`, or 0 if it was not written


_UNWRITTEN_PASS = _Choice("pass", 0)


def ends_with_take(game: GameState) -> bool:
    """Whether the last event of the history is a take."""
    return kind_of(game, game.events - 1) == TOOK


class Search:
    """A search for an order of the cards, which counts its tries over all the bouts of a game."""

    def __init__(self) -> None:
        self._tries = 0

    def ways(self, start: GameState, plays: Sequence[Play]) -> Iterator[Way]:
        """Yields every position of this bout, and just after it, that some of the plays lead to, depth first."""
        stack = [Way(start, 0, ())]
        met = set()
        while stack:
            way = stack.pop()
            yield way
            if way.game.bout != start.bout:
                continue
            for choice in reversed(_choices(way, plays)):  # so the first choice comes off the stack first
                longer = _extended(way, choice)
                position = (longer.used, longer.game.array[:POSITION_SIZE].tobytes())
                if position not in met:
                    met.add(position)
                    stack.append(longer)
                self._count_try()

    def _count_try(self) -> None:
        self._tries += 1
        if self._tries > MOST_POSITIONS:
            raise InputError(f"no order of these cards that the rules allow was found in {MOST_POSITIONS:,} tries.")


def _choices(way: Way, plays: Sequence[Play]) -> list[_Choice]:
    """The moves that can come next, in the order written.

    A pass needs no play. It takes the place of the first play that cannot be made now, or else comes last.
    """
    game = way.game
    seat = game.seat
    is_defending = game.phase == DEFEND
    legal = legal_moves(game)
    is_pass_to_come = "pass" in legal
    choices = []
    for place, play in enumerate(plays):
        bit = 1 << place
        if way.used & bit:
            continue
        name = _move_name(play, is_defending)
        if play.seat == seat and name in legal and play.target in (0, game.to_beat):
            choices.append(_Choice(name, bit))
        elif is_pass_to_come:
            choices.append(_UNWRITTEN_PASS)
            is_pass_to_come = False
    if is_pass_to_come:
        choices.append(_UNWRITTEN_PASS)
    return choices


def _move_name(play: Play, is_defending: bool) -> str:
    verb = play.verb
    if verb == "transfer" and not is_defending:
        verb = "attack"  # one who transfers with several cards has become the attacker after the first
    return f"{verb} {show(play.card)}" if play.card else verb


def _extended(way: Way, choice: _Choice) -> Way:
    """The way with one more move, on a copy of its game."""
    step = Step(seat=way.game.seat, move=choice.move_name)
    move = legal_moves(way.game)[choice.move_name]
    game = way.game.copy()
    advance(game.array, move)
    return Way(game, way.used | choice.bit, (*way.steps, step))
