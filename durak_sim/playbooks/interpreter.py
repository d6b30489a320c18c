"""Playbooks as data, so that one starts at once and a search can try thousands. They play as the compiled ones do."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from durak_sim.game.cardsets import ALL, several
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState, Phase
from durak_sim.native.calls import call_strategy
from durak_sim.native.intrinsics import DEEP_SCRATCH, scratch
from durak_sim.native.jit import inline, outlined, written
from durak_sim.native.structs import Integers, Scalar, Struct, reader
from durak_sim.playbooks import word as words
from durak_sim.playbooks.lines import Line
from durak_sim.playbooks.logic import AtLeast, Both, Others, Term, described_by, term_of
from durak_sim.playbooks.move_sets import (
    EVERY_MOVE,
    Moves,
    keep,
    moves_with,
    of_extreme_rank,
    or_cheapest,
    shows_in,
    transfers_in,
)
from durak_sim.playbooks.words import WORDS
from durak_sim.views.view import view_of

# Each instruction narrows the moves that fit the line so far. LOAD fetches a number for the next one to add to its
# `least`. OPEN and CLOSE go round a part that is denied, EXTREME picks a rank, KEEP ends a line, and END all.
CARD, POSITION, LOAD, OPEN, CLOSE, EXTREME, KEEP, END = range(8)
DEEPEST = DEEP_SCRATCH  # parts within one another; the reader's limits allow fewer
PHASES = len(Phase)


class Instruction(Struct):
    operation = Scalar()
    word = Scalar()  # its place in WORDS
    least = Scalar()
    flip = Scalar()  # every bit, to deny
    among = Scalar()
    rest = Scalar()  # how many more its line has


instruction_in = reader(Instruction)


def _call(word: words.Word) -> str:
    call = f"_{word.name}(view, least)" if word.about_a_card and word.unit else f"_{word.name}(view)"
    return f"moves_with(view, {call})" if word.about_a_card and not word.names_moves else f"int({call})"


_SOURCE = ["def meaning(game, word, least):", "view = view_of(game, scratch(), game.legal)"]
_SOURCE += [f"if word == {place}: return {_call(word)}" for place, word in enumerate(WORDS)] + ["return 0"]
_NAMES = {f"_{word.name}": word.meaning for word in WORDS}
_NAMES |= {"view_of": view_of, "scratch": scratch, "moves_with": moves_with}
# Of a word about a card, the moves that fit it; of one about the position, its number.
_meaning = inline(written("meaning", "\n ".join(_SOURCE), _NAMES))


@outlined
def meaning(game: GameState, word: int, least: int) -> int:
    return _meaning(game, word, least)


def _instructions(term: Term) -> Iterator[tuple[int, ...]]:
    test, flip, among = (term.part, -1, term.among) if isinstance(term, Others) else (term, 0, EVERY_MOVE)
    if isinstance(test, AtLeast):
        if test.other:
            yield LOAD, WORDS.index(test.other), 0, 0, 0
        yield CARD if test.word.about_a_card else POSITION, WORDS.index(test.word), test.least, flip, among
    elif isinstance(term, Both):
        for part in term.parts:
            yield from _instructions(part)
    else:
        yield from [(OPEN, 0, 0, 0, 0), *_instructions(test), (CLOSE, 0, 0, flip, among)]


def _code_of(line: Line) -> list[tuple[int, ...]]:
    """A line's instructions. Where its condition fails no move fits, so it has no effect, even if it avoids."""
    terms = (*([term_of(line.condition)] if line.condition else []), described_by(line))
    extreme = [(EXTREME, 0, int(line.extreme == "highest"), 0, 0)] if line.extreme else []
    code = [*_instructions(Both(terms)), *extreme, (KEEP, 0, 0, 0 if line.prefers else -1, 0)]
    return [(*instruction, len(code) - place) for place, instruction in enumerate(code, 1)]


def program_of(playbooks: Sequence[Sequence[Line]]) -> tuple[Integers, Integers]:
    """The instructions, and where those of each playbook start in each phase. Equal ones share their start."""
    code: list[tuple[int, ...]] = []
    starts: dict[tuple[Line, ...], int] = {}
    table = np.zeros((len(playbooks), PHASES), np.int64)
    for number, phase in np.ndindex(table.shape):
        if (lines := tuple(line for line in playbooks[number] if phase in line.phases)) not in starts:
            starts[lines] = len(code)
            code += [*(instruction for line in lines for instruction in _code_of(line)), (END, 0, 0, 0, 0, 0)]
        table[number, phase] = starts[lines]
    return np.array(code, np.int64), table


@inline
def run_lines(game: GameState, left: Moves, code: Any, at: int, stack: Any) -> Moves:
    """The moves of `left` that remain after the lines which start `at` that place in the code."""
    fitting = left
    depth = 0
    loaded = 0
    while True:
        step = instruction_in(code, at)
        at += 1
        if step.operation <= LOAD:
            least = step.least + loaded
            found = _meaning(game, step.word, least)
            loaded = 0
            if step.operation == LOAD:
                loaded = found
            else:
                fitting &= ((found if step.operation == CARD else -int(found >= least)) ^ step.flip) & step.among
        elif step.operation == OPEN:
            stack[depth], depth = fitting, depth + 1
        elif step.operation == CLOSE:
            fitting = stack[depth - 1] & ~fitting & step.among
            depth = depth - 1
        elif step.operation == EXTREME:
            fitting = of_extreme_rank(game, fitting, step.least != 0)
        elif step.operation == KEEP:
            left = fitting = keep(left, fitting ^ step.flip)
        if step.operation == END or not several(left):
            return left
        if not (fitting or depth):
            at = at + step.rest
            fitting = left


@outlined
def left_by(game: GameState, left: Moves, code: Any, at: int, stack: Any) -> Moves:
    """The same for code that runs them in many places."""
    return run_lines(game, left, code, at, stack)


@inline
def ask_base(game: GameState, left: Moves, address: int, parameters: int, entrant: int) -> Move:
    """The move of a playbook's base, which sees only the moves that are `left`. The game is put back as it was."""
    legal = game.legal
    transfers = game.transfers
    shows = game.shows
    game.legal = left & ALL
    game.transfers = transfers_in(game, left)
    game.shows = shows_in(game, left)
    chosen = call_strategy(address, parameters, game, game.legal, entrant)
    game.legal = legal
    game.transfers = transfers
    game.shows = shows
    return or_cheapest(game, left, chosen)
