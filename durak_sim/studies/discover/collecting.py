"""Filling a table of choices: the playbook plays games, and at its decisions every legal move is played out."""

from typing import NamedTuple

import numpy as np

from durak_sim.engine.engine_job import DONE, FAILED, STOPPED, EngineJob, Seating, fail, job_in, seating_in
from durak_sim.game.bout import is_legal
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState, game_in
from durak_sim.lookahead.worlds import copy_into
from durak_sim.native.intrinsics import count, pointer, watch
from durak_sim.native.jit import entry, inline
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import DEEPEST
from durak_sim.playbooks.move_sets import legal_set, set_of
from durak_sim.studies.discover.choices import MOST_MOVES, Choices, is_full, store_decision
from durak_sim.studies.discover.outcomes import MEMO_SLOTS, MOST_BOUTS_REMEMBERED, Memo, play_out
from durak_sim.studies.discover.playing import (
    base_among,
    deal_game,
    is_in_play,
    next_move,
    play_in_game,
    plays_by_playbook,
)
from durak_sim.studies.discover.program import Interpreted, Program, playbook_in


class PlayoutArrays(NamedTuple):
    """The arrays in which the moves of a decision are played out."""

    game_array: Integers
    saved_game: Integers  # the position of the decision, during a playout
    stack: Integers  # the interpreter's stack
    # The three arrays of a Memo, which caches the outcomes of positions.
    memo_keys: Integers
    memo_outcomes: Integers
    memo_path: Integers
    # These have an entry for each legal move, in the order in which the playbook's base prefers them.
    moves: Integers  # each as a set that holds only that move
    outcomes: Integers
    gains: Integers  # the move's outcome less that of the move that is made

    @classmethod
    def of(cls, game_array: Integers) -> "PlayoutArrays":
        return cls(
            game_array=game_array,
            saved_game=game_array.copy(),
            stack=np.zeros(DEEPEST, np.int64),
            memo_keys=np.zeros(MEMO_SLOTS, np.int64),
            memo_outcomes=np.zeros(MEMO_SLOTS, np.int64),
            memo_path=np.zeros(MOST_BOUTS_REMEMBERED, np.int64),
            moves=np.zeros(MOST_MOVES, np.int64),
            outcomes=np.zeros(MOST_MOVES, np.int64),
            gains=np.zeros(MOST_MOVES, np.int64),
        )


@inline
def _is_of_interest(game: GameState, seating: Seating, phase_bits: int) -> bool:
    """Whether the decision is the playbook's, in one of these phases, and has 2 to MOST_MOVES legal moves."""
    is_in_phases = (phase_bits >> game.phase) & 1 != 0
    return plays_by_playbook(seating, game.seat) and is_in_phases and 1 < count(legal_set(game)) <= MOST_MOVES


@inline
def _play_out_every_move(
    game: GameState, job: EngineJob, seating: Seating, playbook: Interpreted, move_made: Move, work: PlayoutArrays
) -> int:
    """Fills in the moves, outcomes and gains of `work`. Returns DONE or FAILED.

    The game is put back as it was, unless a player failed: the error then shows that position.
    """
    memo = Memo(pointer(work.memo_keys), pointer(work.memo_outcomes), pointer(work.memo_path))
    copy_into(work.saved_game, work.game_array)
    untried = legal_set(game)
    move_count = count(untried)
    place_made = 0
    for place in range(move_count):
        move = base_among(game, seating, untried)
        if not is_legal(game, game.phase, move):
            return fail(job, move)
        if move == move_made:
            place_made = place
        work.moves[place] = set_of(game, move)
        untried ^= work.moves[place]
        work.outcomes[place] = play_out(game, job, seating, playbook, move, memo)
        if work.outcomes[place] == FAILED:
            return FAILED
        copy_into(work.game_array, work.saved_game)
    for place in range(move_count):
        work.gains[place] = work.outcomes[place] - work.outcomes[place_made]
    return DONE


@inline
def _choice_matters(gains: Integers, move_count: int) -> bool:
    """Whether some move's outcome differs from that of the move that is made."""
    bits_of_gains = 0
    for place in range(move_count):
        bits_of_gains |= gains[place]
    return bits_of_gains != 0


@inline
def _forget_outcomes(work: PlayoutArrays) -> None:
    work.memo_keys[:] = 0
    work.memo_outcomes[:] = 0


@entry
def collect(
    game_array: Integers,
    job_array: Integers,
    seatings: Integers,
    program: Program,
    deals: int,
    phase_bits: int,
    table: Choices,
    work: PlayoutArrays,
    halt: Integers,
) -> tuple[int, int]:
    """Has the program's first playbook play until `deals` are done or the table is full.

    Only decisions in the phases of `phase_bits` are stored. Returns a status, and how many decisions the table has.
    The status is DONE, FAILED if a player failed, or STOPPED if another thread has set the flag `halt`.
    """
    game = game_in(game_array, 0)
    job = job_in(job_array, 0)
    playbook = playbook_in(program, 0, work.stack)
    decisions = 0
    for played in range(deals * job.games_per_deal):
        deal = played // job.games_per_deal
        seating = seating_in(seatings, played % job.games_per_deal)
        job.played = played
        _forget_outcomes(work)
        phase = deal_game(game, job, seating, deal)
        while is_in_play(phase):
            move = next_move(game, seating, playbook)
            if watch(pointer(halt)):
                return STOPPED, 0
            if is_full(table, decisions):
                return DONE, decisions
            if _is_of_interest(game, seating, phase_bits):
                if _play_out_every_move(game, job, seating, playbook, move, work) == FAILED:
                    return FAILED, 0
                move_count = count(legal_set(game))
                if _choice_matters(work.gains, move_count):
                    store_decision(game, table, decisions, work.moves[:move_count], work.gains, program, work.stack)
                    decisions += 1
            phase = play_in_game(game, job, seating, deal, move)
        if phase == FAILED:
            return FAILED, 0
    return DONE, decisions
