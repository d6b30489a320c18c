"""Finding the engine's order for the cards of a bout.

At a table people beat the open cards in any order, throw in while one is still open, and do not announce a pass.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from durak_sim.common.errors import InputError
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Card, show
from durak_sim.game.state import DEFEND, GameState
from durak_sim.lookahead.worlds import advance
from durak_sim.records.reading import Step

MOVING_KEY = GameState.fields["events"].offset  # the words before it tell one position of a bout from another
MOST_POSITIONS = 100_000  # that are tried for one game


class Play(NamedTuple):
    seat: int
    verb: str
    card: Card = 0
    target: Card = 0  # the card that it beats, if that is known


class Way(NamedTuple):
    """Some of the plays in an order that the engine has."""

    game: GameState
    used: int  # a bit for each play
    steps: tuple[Step, ...]


class Search:
    """A search for an order of the cards, which counts its tries over all the bouts of a game."""

    def __init__(self) -> None:
        self.positions = 0

    def _choices(self, game: GameState, plays: Sequence[Play], used: int) -> Iterator[tuple[str, int]]:
        """Moves, with the bit of the play that each is. The written order comes first, and a pass needs no play."""
        legal = legal_moves(game)
        unwritten_pass = True
        for place, (seat, verb, card, target) in enumerate(plays):
            if used >> place & 1:
                continue
            # One who transfers with several cards has become the attacker after the first.
            verb = "attack" if verb == "transfer" and game.phase != DEFEND else verb
            name = f"{verb} {show(card)}" if card else verb
            if seat == game.seat and name in legal and target in (0, game.to_beat):
                yield name, 1 << place
            elif unwritten_pass and "pass" in legal:
                unwritten_pass = False
                yield "pass", 0
        if unwritten_pass and "pass" in legal:
            yield "pass", 0

    def ways(self, start: GameState, plays: Sequence[Play]) -> Iterator[Way]:
        """Every position of this bout, and after it, that some of the plays lead to."""
        stack = [Way(start, 0, ())]
        met = set()
        while stack:
            yield (way := stack.pop())
            game = way.game
            if game.bout != start.bout:
                continue
            for name, bit in reversed(list(self._choices(game, plays, way.used))):
                after = game.copy()
                advance(after.array, legal_moves(game)[name])
                if (key := (way.used | bit, after.array[:MOVING_KEY].tobytes())) not in met:
                    met.add(key)
                    stack.append(Way(after, way.used | bit, (*way.steps, Step(seat=game.seat, move=name))))
                self.positions += 1
                if self.positions > MOST_POSITIONS:
                    raise InputError(
                        f"no order of these cards that the rules allow was found in {MOST_POSITIONS:,} tries."
                    )
