"""The decisions that the judge is asked about: those of a record, or one typed as a player knows it."""

from dataclasses import dataclass
from functools import cached_property

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import digest
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move, move_name
from durak_sim.game.state import DEFEND, EVENT_SIZE, OVER, GameState
from durak_sim.records.reading import Record
from durak_sim.records.replay import check, walk
from durak_sim.rules import Rules
from durak_sim.views.flat import flat_view_of
from durak_sim.views.view import snapshot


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
        known = flat_view_of(game), game.rules.array, game.history[: EVENT_SIZE * game.events]
        match = f"round {game.rounds_over + 1}" if game.in_match else ""
        return digest(b"".join(array.tobytes() for array in known) + match.encode())[:16]

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The one that was played comes first."""
        return tuple(sorted(legal_moves(self.game).values(), key=lambda move: move != self.played))

    def name(self, move: Move) -> str:
        return move_name(move, self.game.phase == DEFEND)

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
    wanted = step or len(record.steps) + 1
    steps = enumerate(walk(record), 1)
    decision = next(Decision(record.rules, game, number, move) for number, (game, move) in steps if number == wanted)
    if seat not in (None, decision.game.seat):
        raise InputError(
            f"step {wanted} is for seat {decision.game.seat} to decide, not seat {seat}."
            + (" Leave out --seat." if record.viewer is None else "")
        )
    return decision.game.seat, [decision], False
