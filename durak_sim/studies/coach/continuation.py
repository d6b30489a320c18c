"""A continuation: one example of how a game goes on after the better move.

The hidden cards are guessed, so it shows nothing that the player could not see. The policy is the strategy that
plays every seat. Finishing `orders` are given only if the ending was solved, and the solver then plays.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from durak_sim.common.json_data import Json
from durak_sim.game.cardsets import ALL
from durak_sim.game.match import points_after
from durak_sim.game.moves import legal_moves
from durak_sim.game.notation import Move
from durak_sim.game.seats import by_teams, team_number
from durak_sim.game.state import OVER, GameState
from durak_sim.guesses.guessing import guesses_at, with_guess
from durak_sim.judge.decisions import Decision
from durak_sim.judge.endings import solved_move
from durak_sim.lookahead.worlds import advance, sample, score
from durak_sim.native.structs import Integers
from durak_sim.players.compiled import ask_compiled
from durak_sim.players.entrant import Entrant
from durak_sim.records.frames import Frame, frames_of
from durak_sim.views.view import snapshot

MOST_GUESSES = 12  # guesses that are tried to find one where the better move gains; failing that, the last is shown
BOUTS_SHOWN = 3  # while there is a stock; an ending is shown whole


class _Playout(NamedTuple):
    outcome: float  # for the player who decided; higher is better
    shown: list[Move]


def _next_move(game: GameState, seat: int, policy: Entrant, orders: Integers | None) -> Move:
    """The solver's move if the ending was solved and it finds one, and else the policy's."""
    moves = list(legal_moves(game).values())
    if orders is not None and len(moves) > 1:
        move = solved_move(game, moves, seat, orders)
        if move is not None:
            return move
    return ask_compiled(policy, game)


def _outcome(end: GameState, seat: int) -> float:
    """The seat's score in the round. In a match it is the other sides' penalty points minus its own side's."""
    if not end.in_match:
        return score(end.array, seat)
    points = points_after(end)
    if end.rules.teams:
        points_of_team = by_teams(points)[team_number(seat)]
        ours = sum(points_of_team)
    else:
        ours = points[seat]
    theirs = sum(points) - ours
    return theirs - ours


def _play_out(guessed: GameState, move: Move, policy: Entrant, orders: Integers | None) -> _Playout:
    """Makes the move on one guess, and plays the round to its end."""
    game = guessed.copy()
    stock_is_gone = guessed.drawn == game.rules.deck
    first_bout_not_shown = guessed.bout + BOUTS_SHOWN
    shown = []
    while True:
        if stock_is_gone or game.bout < first_bout_not_shown:
            shown.append(move)
        advance(game.array, move)
        if game.phase == OVER:
            return _Playout(_outcome(game, guessed.seat), shown)
        move = _next_move(game, guessed.seat, policy, orders)


def continuation(decision: Decision, better: Move, policy: Entrant, orders: Integers | None) -> Json:
    """Returns a guess with its number, and the moves to show from `better` on, as a manifest stores them.

    The solver plays on the first guess. The policy plays on the first guess where the better move does better than the
    played move, or else on the last guess.
    """
    for number, guess in enumerate(guesses_at(decision.game).draw(range(MOST_GUESSES)).tolist()):
        guessed = with_guess(decision.game, guess, number)
        after_better = _play_out(guessed, better, policy, orders)
        if orders is not None:
            break
        after_played = _play_out(guessed, decision.moves[0], policy, orders=None)
        if after_better.outcome > after_played.outcome:
            break
    return {"guess": number, "cards": guess, "moves": after_better.shown}


def _walk(game: GameState, moves: Sequence[Move]) -> Iterator[tuple[GameState, Move | None]]:
    """Makes the moves. It yields the game before each with that move, and lastly with None."""
    for move in moves:
        yield game, move
        advance(game.array, move)
    yield game, None


def frames_after(decision: Decision, stored: Json) -> list[Frame]:
    """The frames of a stored continuation, from after its first move."""
    seat = decision.game.seat
    if "cards" in stored:
        guessed = with_guess(decision.game, stored["cards"], stored["guess"])
    else:  # up to version 1.3 the number alone gave an even guess
        guessed = GameState(sample(snapshot(decision.game), stored["guess"]))
    steps = _walk(guessed, stored["moves"])
    _, *after_first_move = frames_of(steps, secret=ALL, you=seat, open_seat=seat)
    return after_first_move
