"""Several playbooks as one program for the interpreter, in which each of their lines can also be run alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from durak_sim.game.state import GameState, Phase
from durak_sim.native.intrinsics import pointer
from durak_sim.native.jit import inline
from durak_sim.native.structs import Integers
from durak_sim.playbooks.interpreter import left_by, program_of
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.move_sets import Moves, legal_set

NO_LINE = -1  # it ends a list of the numbers of lines


class Program(NamedTuple):
    """Playbooks are numbered in the order given. Each distinct line has one number, however many playbooks have it."""

    code: Integers
    playbook_starts: Integers  # by playbook and phase, a place in the code
    line_starts: Integers  # by line and phase, the place in the code of that line alone
    first_playbook_lines: Integers  # the number of each line of the first playbook, from the top
    lines_in_phase: Integers  # by playbook and phase, the numbers of the lines that apply, and then NO_LINE
    # By playbook and phase, whether the lines must be run together. A line with `highest` or `lowest` cannot be
    # run alone, since it depends on what the lines above it have left.
    runs_whole: Integers


class Interpreted(NamedTuple):
    """One playbook of a program. All three fields are pointers."""

    code: Any
    starts: Any  # by phase
    stack: Any


def _numbers_of_lines(playbooks: Sequence[Sequence[Line]]) -> dict[Line, int]:
    numbers: dict[Line, int] = {}
    for playbook in playbooks:
        for line in playbook:
            numbers.setdefault(line, len(numbers))
    return numbers


def program_with_lines(playbooks: Sequence[Sequence[Line]]) -> Program:
    line_numbers = _numbers_of_lines(playbooks)
    lines_alone = [(line,) for line in line_numbers]
    code, starts = program_of([*playbooks, *lines_alone])

    most_lines = max(len(playbook) for playbook in playbooks)
    lines_in_phase = np.full((len(playbooks), len(Phase), most_lines + 1), NO_LINE, np.int64)
    runs_whole = np.zeros((len(playbooks), len(Phase)), np.int64)
    for number, playbook in enumerate(playbooks):
        for phase in Phase:
            lines = [line for line in playbook if phase in line.phases]
            lines_in_phase[number, phase, : len(lines)] = [line_numbers[line] for line in lines]
            runs_whole[number, phase] = any(line.extreme for line in lines)

    return Program(
        code=code,
        playbook_starts=starts[: len(playbooks)],
        line_starts=starts[len(playbooks) :],
        first_playbook_lines=np.array([line_numbers[line] for line in playbooks[0]], np.int64),
        lines_in_phase=lines_in_phase,
        runs_whole=runs_whole,
    )


@inline
def playbook_in(program: Program, number: int, stack: Integers) -> Interpreted:
    """The playbook with this number. The caller keeps the program and the stack alive."""
    return Interpreted(pointer(program.code), pointer(program.playbook_starts[number]), pointer(stack))


@inline
def left_by_playbook(game: GameState, playbook: Interpreted) -> Moves:
    """The legal moves that a playbook leaves to its base."""
    return left_by(game, legal_set(game), playbook.code, playbook.starts[game.phase], playbook.stack)


@inline
def left_by_line(game: GameState, program: Program, line: int, stack: Integers) -> Moves:
    """The legal moves that one line would leave if it stood alone."""
    start = program.line_starts[line, game.phase]
    return left_by(game, legal_set(game), pointer(program.code), start, pointer(stack))
