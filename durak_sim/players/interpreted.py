"""One compiled function that plays any playbook as data, so that a playbook needs no compiling to start."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from durak_sim.game.notation import PASS, Cards, Move
from durak_sim.game.state import GameState
from durak_sim.native.cache import announce_compiling
from durak_sim.native.calls import Compiled, as_c_function, stored_function
from durak_sim.native.intrinsics import deep_scratch
from durak_sim.native.jit import need_jit
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import PHASES, Instruction, ask_base, program_of, run_lines
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.move_sets import PASSING, legal_set

# The parameters lie where the playbook's own compiled code reads them, and the instructions follow.
# Before them lies a header: each phase's first instruction, and the addresses of the base and of its parameters.
HEADER = PHASES + 2  # its size
BASE = -2  # the place of the base's address, counted from the first parameter
BASE_PARAMETERS = -1
SYMBOL = "durak_interpreted_playbook"


def _choose(game: GameState, packed: Any, legal: Cards) -> Move:
    """The playbook's move among the `legal` cards. The game is put back as it was."""
    legal_before = game.legal
    game.legal = legal
    first_instruction = packed[game.phase - HEADER]
    left = run_lines(game, legal_set(game), packed, first_instruction, deep_scratch())
    move = PASS if left == PASSING else ask_base(game, left, packed[BASE], packed[BASE_PARAMETERS], 0)
    game.legal = legal_before
    return move


@cache
def interpreter() -> Compiled:
    need_jit()
    if stored := stored_function(SYMBOL):
        return stored
    announce_compiling("the playbooks' words")
    return as_c_function(_choose, GameState, SYMBOL, keep=True, calls_by_address=True)


def with_program(parameters: Integers, lines: Sequence[Line], base: Compiled, base_parameters: Integers) -> Integers:
    """The packed parameters, with all that the interpreter reads around them. The caller keeps the base's alive."""
    code, (starts,) = program_of([lines])
    # Instructions are counted from the first parameter, so the parameters are padded to a whole number of them.
    first_instruction = math.ceil(len(parameters) / Instruction.size)
    padding = np.zeros(first_instruction * Instruction.size - len(parameters), np.int64)
    header = np.array([*(starts + first_instruction), base.address, base_parameters.ctypes.data], np.int64)
    whole = np.concatenate([header, parameters, padding, code.ravel()])
    return whole[HEADER:]
