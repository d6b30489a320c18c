"""One compiled function that plays any playbook as data, so that a playbook needs no compiling to start."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from durak_sim.game.cardsets import ALL
from durak_sim.game.notation import PASS, Cards, Move
from durak_sim.game.state import GameState
from durak_sim.native.cache import announce_compiling
from durak_sim.native.calls import Compiled, as_c_function, call_strategy, stored_function
from durak_sim.native.intrinsics import deep_scratch
from durak_sim.native.jit import need_jit
from durak_sim.native.structs import Words
from durak_sim.playbooks.interpreter import PHASES, Instruction, program_of, run_lines
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.move_sets import PASSING, legal_set, or_cheapest, shows_in, transfers_in

# The parameters lie where the playbook's own compiled code reads them, and the instructions follow.
# Before them lie each phase's first instruction, and the addresses of the base and of its parameters.
HEADER = PHASES + 2
BASE, BASE_PARAMETERS = -2, -1
SYMBOL = "durak_interpreted_playbook"


def _choose(game: GameState, words: Any, legal: Cards) -> Move:
    """The base sees only the moves that are left. The game is put back as it was."""
    whole = game.legal, game.transfers, game.shows
    game.legal = legal
    left, move = run_lines(game, legal_set(game), words, words[game.phase - HEADER], deep_scratch()), PASS
    if left != PASSING:
        game.legal, game.transfers, game.shows = left & ALL, transfers_in(game, left), shows_in(game, left)
        chosen = call_strategy(words[BASE], words[BASE_PARAMETERS], game, game.legal, 0)
        game.legal, game.transfers, game.shows = legal, whole[1], whole[2]
        move = or_cheapest(game, left, chosen)
    game.legal = whole[0]
    return move


@cache
def interpreter() -> Compiled:
    need_jit()
    if stored := stored_function(SYMBOL):
        return stored
    announce_compiling("the playbooks' words")
    return as_c_function(_choose, GameState, SYMBOL, True, calls_by_address=True)


def with_program(parameters: Words, lines: Sequence[Line], base: Compiled, base_parameters: Words) -> Words:
    """The packed parameters, with all that the interpreter reads around them. The caller keeps the base's alive."""
    code, (starts,) = program_of([lines])
    first = -(-len(parameters) // Instruction.size)
    padding = np.zeros(first * Instruction.size - len(parameters), np.int64)
    header = [*(starts + first), base.address, base_parameters.ctypes.data]
    return np.concatenate([np.array(header, np.int64), parameters, padding, code.ravel()])[HEADER:]
