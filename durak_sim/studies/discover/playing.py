"""Games in which the first entrant is the base of a playbook that is interpreted."""

from durak_sim.engine.bookkeeping import begin_round, finish_round
from durak_sim.engine.engine_job import DONE, EngineJob, Seating, decide, fail
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import several
from durak_sim.game.notation import Move
from durak_sim.game.round import apply
from durak_sim.game.state import OVER, GameState
from durak_sim.native.jit import inline, outlined
from durak_sim.playbooks.interpreter import ask_base
from durak_sim.playbooks.move_sets import Moves, cheapest_of
from durak_sim.studies.discover.program import Interpreted, left_by_playbook

PLAYBOOK_ENTRANT = 0  # the number of the entrant whose seats play by the playbook


@inline
def plays_by_playbook(seating: Seating, seat: int) -> bool:
    return seating.entrant[seat] == PLAYBOOK_ENTRANT


@inline
def is_in_play(phase_or_status: int) -> bool:
    """Whether a game goes on. The statuses DONE and FAILED are negative, and no phase is."""
    return phase_or_status >= 0


@outlined
def base_among(game: GameState, seating: Seating, left: Moves) -> Move:
    """What the base plays when only these moves are left."""
    if not several(left):
        return cheapest_of(game, left)
    seat = game.seat
    return ask_base(game, left, seating.strategy[seat], seating.parameters[seat], seating.entrant[seat])


@inline
def next_move(game: GameState, seating: Seating, playbook: Interpreted) -> Move:
    """The move of whoever is to play."""
    if plays_by_playbook(seating, game.seat):
        return base_among(game, seating, left_by_playbook(game, playbook))
    return decide(game, seating)


@outlined
def play_move(game: GameState, job: EngineJob, move: Move) -> int:
    """Makes a move, and returns the phase that follows. If the move is not legal, it returns FAILED."""
    if not is_legal(game, game.phase, move):
        return fail(job, move)
    return apply(game, move)


@outlined
def deal_round(game: GameState, job: EngineJob, seating: Seating, deal: int) -> int:
    """Begins the game's next round, and returns its first phase."""
    begin_round(game, job, seating, job.this_deal, deal, False)  # False: the deck is not shuffled yet
    return game.phase


@inline
def deal_game(game: GameState, job: EngineJob, seating: Seating, deal: int) -> int:
    """Begins a game's first round, and returns its first phase."""
    job.rounds = 0
    return deal_round(game, job, seating, deal)


@inline
def play_in_game(game: GameState, job: EngineJob, seating: Seating, deal: int, move: Move) -> int:
    """Makes a move, and deals the next round of a match if this one ends. Returns the next phase, DONE or FAILED."""
    phase = play_move(game, job, move)
    if phase != OVER:
        return phase
    is_game_over = finish_round(game, job)
    if is_game_over:
        return DONE
    return deal_round(game, job, seating, deal)
