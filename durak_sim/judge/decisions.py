"""The decisions that the judge is asked about: those of a record, or one typed as a player knows it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from durak_sim.background import interruptibly
from durak_sim.errors import InputError
from durak_sim.files import digest
from durak_sim.game.moves import legal_moves
from durak_sim.game.state import DEFEND, EVENT_WORDS, OVER, GameState, stock_size
from durak_sim.lookahead.solver import solve_face_up
from durak_sim.lookahead.worlds import play
from durak_sim.notation import Move, move_name
from durak_sim.records.reading import Record
from durak_sim.records.replay import check, walk
from durak_sim.rules import Rules
from durak_sim.views.flat import flat_view_of
from durak_sim.views.view import snapshot

SOLVER_NODES = 20_000, 400_000, 10_000_000  # for each move; a small budget is tried first, as it needs less memory


@dataclass
class Decision:
    rules: Rules
    game: GameState
    step: int | None = None  # its number in the record
    played: Move | None = None

    def __post_init__(self) -> None:
        self.game = self.game.copy()
        self.game.decisions[:] = self.game.noise = 0  # how often the others were asked is not for this player to know

    @cached_property
    def key(self) -> str:
        """A hash of all that the player knows."""
        game = self.game
        known = flat_view_of(game), game.rules.words, game.history[: EVENT_WORDS * game.events]
        return digest(b"".join(words.tobytes() for words in known))[:16]

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The one that was played comes first."""
        return tuple(sorted(legal_moves(self.game).values(), key=lambda move: move != self.played))

    def name(self, move: Move) -> str:
        return move_name(move, self.game.phase == DEFEND)

    @cached_property
    def exact(self) -> list[float] | None:
        """Each move's score under best play, if two players can count every card and the solver can finish.

        That includes a stock of one card, since the last card lies face up.
        """
        game, scores = self.game, []
        if stock_size(game) > 1 or game.playing.bit_count() != 2 or game.guessed:
            return None

        def after(move: Move) -> Any:
            tries = (solve_face_up(play(game.words, move), game.seat, nodes) for nodes in SOLVER_NODES)
            return interruptibly(lambda: next((solution for solution in tries if solution.exact), None))

        for solution in map(after, self.moves):
            if solution is None:
                return None
            scores.append(solution.score)
        return scores

    def __str__(self) -> str:
        return str(snapshot(self.game))


def check_seat(record: Record, seat: int | None) -> None:
    if seat is not None and seat >= record.rules.players:
        raise InputError(f"seat must be from 0 to {record.rules.players - 1}, not {seat}.")


def choices_of(record: Record, seat: int) -> list[Decision]:
    """The decisions of a record at which the seat had more than one move."""
    own = (
        Decision(record.rules, game, step, move)
        for step, (game, move) in enumerate(walk(record), 1)
        if move is not None and game.seat == seat and step not in record.unfaced
    )
    return [decision for decision in own if len(decision.moves) > 1]


def decisions_in(record: Record, seat: int | None, step: int | None) -> tuple[int, list[Decision], bool]:
    """The seat, its decisions to look at, and whether they are all those of a finished game."""
    end = interruptibly(lambda: check(record))
    check_seat(record, seat)
    if record.viewer is not None:
        if seat not in (None, record.viewer):
            raise InputError(f"only the hand of seat {record.viewer} is known in this game. Leave out --seat.")
        seat = record.viewer
    if step is not None and step > len(record.steps):
        raise InputError(f"the game has {len(record.steps)} steps, so there is no step {step:,}.")
    if step is None and (end.phase == OVER or record.viewer not in (None, end.seat)):
        seat = max((end.fools & -end.fools).bit_length() - 1, 0) if seat is None else seat
        return seat, choices_of(record, seat), True
    wanted, steps = step or len(record.steps) + 1, enumerate(walk(record), 1)
    decision = next(Decision(record.rules, game, number, move) for number, (game, move) in steps if number == wanted)
    if seat not in (None, decision.game.seat):
        raise InputError(
            f"step {wanted} is for seat {decision.game.seat} to decide, not seat {seat}."
            + (" Leave out --seat." if record.viewer is None else "")
        )
    return decision.game.seat, [decision], False
