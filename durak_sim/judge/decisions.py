"""The decisions that the judge is asked about. They come from a record, or are typed as a player knows them."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from durak_sim.common.background import interruptibly
from durak_sim.common.errors import InputError
from durak_sim.common.files import digest
from durak_sim.common.wording import plural
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move, move_name
from durak_sim.game.state import DEFEND, EVENT_SIZE, OVER, GameState, stock_size
from durak_sim.guesses.clues import read_the_play
from durak_sim.judge.follow_ups import FollowUp
from durak_sim.native.intrinsics import low_bit
from durak_sim.records.reading import Record
from durak_sim.records.replay import checked_end, walk
from durak_sim.rules import Rules
from durak_sim.views.flat import flat_view_of
from durak_sim.views.view import snapshot

KEY_LENGTH = 16  # hexadecimal digits; run folders store the keys, so it must not change


@dataclass
class Decision:
    """A position in which a seat has to move. It keeps its own copy of the game."""

    rules: Rules
    game: GameState
    step: int | None = None  # its number in the record
    played: Move | None = None
    next_choice: "Decision | None" = field(default=None, repr=False)  # the seat's next, unless cards are drawn first
    follow_ups: tuple[FollowUp, ...] = ()  # which playouts make in place of the policy's moves

    def __post_init__(self) -> None:
        self.game = self.game.copy()
        self.game.decisions[:] = 0  # the player cannot know how often the others were asked
        self.game.noise = 0

    @cached_property
    def key(self) -> str:
        """A hash of all that the player to move knows, and of the follow-ups."""
        game = self.game
        history = game.history[: EVENT_SIZE * game.events]
        known = flat_view_of(game).tobytes() + game.rules.array.tobytes() + history.tobytes()
        known += repr(read_the_play(game).dealt).encode()  # the player also knows which cards they drew later
        if game.in_match:
            known += f"round {game.rounds_over + 1}".encode()
        if self.follow_ups:
            known += repr(self.follow_ups).encode()
        return digest(known)[:KEY_LENGTH]

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The legal moves. The one that was played comes first."""
        moves = list(legal_moves(self.game).values())
        moves.sort(key=lambda move: move != self.played)
        return tuple(moves)

    def name(self, move: Move) -> str:
        return move_name(move, self.game.phase == DEFEND)

    def __str__(self) -> str:
        return str(snapshot(self.game))


class Selection(NamedTuple):
    """The decisions of one seat that are to be judged."""

    seat: int
    decisions: list[Decision]
    is_whole_game: bool  # whether these are all of the seat's choices, and not a single decision


def check_seat(record: Record, seat: int | None) -> None:
    if seat is not None and seat >= record.rules.players:
        raise InputError(f"seat must be from 0 to {record.rules.players - 1}, not {seat}.")


def choices_of(record: Record, seat: int) -> list[Decision]:
    """The decisions of a record at which the seat had more than one move."""
    choices = []
    for step, (game, move) in enumerate(walk(record), 1):
        if move is None or game.seat != seat or step in record.unfaced:
            continue
        decision = Decision(record.rules, game, step, move)
        if len(decision.moves) > 1:
            choices.append(decision)
    for choice, later in pairwise(choices):
        if stock_size(later.game) == stock_size(choice.game):
            choice.next_choice = later
    return choices


def _seat_to_follow(record: Record, seat: int | None) -> int | None:
    """The seat that was asked for, if any. A transcript allows only the seat whose hand it shows."""
    check_seat(record, seat)
    if record.viewer is None:
        return seat
    if seat is not None and seat != record.viewer:
        raise InputError(f"only the hand of seat {record.viewer} is known in this game. Leave out --seat.")
    return record.viewer


def _first_fool(end: GameState) -> int:
    """The lowest seat that is a fool, or seat 0 if there is no fool."""
    return low_bit(end.fools) if end.fools else 0


def _select_step(record: Record, seat: int | None, step: int) -> Selection:
    """The decision at one step. If a seat is given, the decision must be that seat's."""
    from_that_step = islice(walk(record), step - 1, None)
    game, move = next(from_that_step)
    if seat is not None and seat != game.seat:
        message = f"step {step} is for seat {game.seat} to decide, not seat {seat}."
        if record.viewer is None:
            message += " Leave out --seat."
        raise InputError(message)
    decision = Decision(record.rules, game, step, move)
    return Selection(game.seat, [decision], is_whole_game=False)


def select_decisions(record: Record, seat: int | None, step: int | None) -> Selection:
    """Selects the decisions to judge, by the first of these cases that applies.

    1. With a `step`: the decision at that step.
    2. If the record stops in mid-game, and the hand of the seat to move is known: that seat's next decision.
    3. All choices of the `seat`, which is by default a transcript's viewer, or else the first fool.
    """
    end = interruptibly(lambda: checked_end(record))
    seat = _seat_to_follow(record, seat)
    if step is not None:
        if step > len(record.steps):
            raise InputError(f"the game has {plural(len(record.steps), 'step')}, so there is no step {step:,}.")
        return _select_step(record, seat, step)

    knows_the_next_hand = record.viewer is None or record.viewer == end.seat
    if end.phase != OVER and knows_the_next_hand:
        return _select_step(record, seat, len(record.steps) + 1)

    if seat is None:
        seat = _first_fool(end)
    return Selection(seat, choices_of(record, seat), is_whole_game=True)
