"""Games in which the first entrant is the base of a playbook that is interpreted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from durak_sim.engine.bookkeeping import begin_round, finish_round
from durak_sim.engine.engine_job import DONE, EngineJob, Seating, decide, fail
from durak_sim.game.bout import is_legal
from durak_sim.game.cardsets import several
from durak_sim.game.notation import Move
from durak_sim.game.round import apply
from durak_sim.game.state import OVER, GameState, Phase
from durak_sim.native.jit import inline, outlined
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import ask_base, left_by, program_of
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.move_sets import Moves, cheapest_of, legal_set

OURS = 0  # the entrant
WHOLE = -1  # a line with `highest` or `lowest` depends on those above it, so its playbook must be run whole


class Interpreted(NamedTuple):
    """A playbook in a program. All three are pointers."""

    code: Any
    starts: Any  # by phase
    stack: Any


class Program(NamedTuple):
    """Playbooks for the interpreter. After them, `starts` has each line alone, from the first playbook's on."""

    code: Integers
    starts: Integers
    lines: Integers  # by playbook and phase, the places of its lines in `starts`, and then 0; or only WHOLE


def program_with_lines(playbooks: Sequence[Sequence[Line]]) -> Program:
    alone = [*playbooks[0], *dict.fromkeys(line for own in playbooks for line in own if line not in playbooks[0])]
    places = {line: place for place, line in enumerate(alone, len(playbooks))}
    table = np.zeros((len(playbooks), len(Phase), max(map(len, playbooks)) + 1), np.int64)
    for number, phase in np.ndindex(table.shape[:2]):
        own = [line for line in playbooks[number] if phase in line.phases]
        row = [WHOLE] if any(line.extreme for line in own) else [places[line] for line in own]
        table[number, phase, : len(row)] = row
    return Program(*program_of([*playbooks, *((line,) for line in alone)]), table)


@outlined
def base_among(game: GameState, seating: Seating, left: Moves) -> Move:
    """What the base plays when only these moves are left."""
    if not several(left):
        return cheapest_of(game, left)
    seat = game.seat
    return ask_base(game, left, seating.strategy[seat], seating.parameters[seat], seating.entrant[seat])


@inline
def left_in(game: GameState, playbook: Interpreted) -> Moves:
    return left_by(game, legal_set(game), playbook.code, playbook.starts[game.phase], playbook.stack)


@inline
def is_ours(game: GameState, seating: Seating) -> bool:
    return seating.entrant[game.seat] == OURS


@inline
def next_move(game: GameState, seating: Seating, playbook: Interpreted) -> Move:
    return base_among(game, seating, left_in(game, playbook)) if is_ours(game, seating) else decide(game, seating)


@outlined
def play_move(game: GameState, job: EngineJob, move: Move) -> int:
    """Returns the phase that follows, or FAILED."""
    return apply(game, move) if is_legal(game, game.phase, move) else fail(job, move)


@outlined
def deal_round(game: GameState, job: EngineJob, seating: Seating, deal: int) -> int:
    begin_round(game, job, seating, job.this_deal, deal, False)
    return game.phase


@inline
def play_in_game(game: GameState, job: EngineJob, seating: Seating, deal: int, move: Move) -> int:
    """The same as `play_move`, but a match goes on to its next round. Returns DONE when the game is over."""
    phase = play_move(game, job, move)
    if phase != OVER:
        return phase
    return DONE if finish_round(game, job) else deal_round(game, job, seating, deal)
