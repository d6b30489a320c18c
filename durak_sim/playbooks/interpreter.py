"""Playbooks as data, so that one starts at once and a search can try thousands. They play as the compiled ones do."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from durak_sim.game.cardsets import ALL, several
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState, Phase
from durak_sim.native.calls import call_strategy
from durak_sim.native.intrinsics import DEEP_SCRATCH, scratch
from durak_sim.native.jit import inline, outlined, written
from durak_sim.native.structs import Integers, Scalar, Struct, reader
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
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import WORDS
from durak_sim.views.view import view_of

# The operations. A line's instructions narrow the moves that fit it so far. Those up to LOAD need a word's meaning.
CARD = 0  # keeps the moves that fit a word about a card
POSITION = 1  # keeps all moves or none, by a word about the position
LOAD = 2  # fetches a number for the next instruction to add to its `least`
OPEN = 3  # starts a part that is denied
CLOSE = 4  # ends that part
EXTREME = 5  # keeps the moves of the highest rank, or those of the lowest if its `least` is 0
KEEP = 6  # ends a line
END = 7  # ends the lines of a phase

AS_IT_IS = 0  # a `flip` that changes no bit
DENYING = -1  # a `flip` that changes every bit
DEEPEST = DEEP_SCRATCH  # parts within one another; the reader's limits allow fewer
PHASES = len(Phase)


class Step(NamedTuple):
    """An instruction before it has a place in a line."""

    operation: int
    word: int = 0  # its place in WORDS
    least: int = 0
    flip: int = AS_IT_IS
    among: Moves = 0  # no other moves can fit


class Instruction(Struct):
    """A Step as compiled code reads it."""

    operation = Scalar()
    word = Scalar()
    least = Scalar()
    flip = Scalar()
    among = Scalar()
    rest = Scalar()  # how many more its line has


instruction_in = reader(Instruction)


def _source_of_call(word: Word) -> str:
    if not word.about_a_card or word.names_moves:
        return f"int(_{word.name}(view))"
    arguments = "view, least" if word.unit else "view"
    return f"moves_with(view, _{word.name}({arguments}))"


def _written_meaning() -> Any:
    """The function behind `meaning`, which has a branch for each word."""
    source = ["def meaning(game, word, least):", "view = view_of(game, scratch(), game.legal)"]
    names: dict[str, Any] = {"view_of": view_of, "scratch": scratch, "moves_with": moves_with}
    for place, word in enumerate(WORDS):
        source.append(f"if word == {place}: return {_source_of_call(word)}")
        names[f"_{word.name}"] = word.meaning
    source.append("return 0")
    return written("meaning", "\n ".join(source), names)


_meaning = inline(_written_meaning())


@outlined
def meaning(game: GameState, word: int, least: int) -> int:
    """For a word about a card, the moves that fit it. For a word about the position, its number."""
    return _meaning(game, word, least)


def _steps_of_a_word(term: AtLeast, flip: int, among: Moves) -> Iterator[Step]:
    if term.other:
        yield Step(LOAD, WORDS.index(term.other))
    operation = CARD if term.word.about_a_card else POSITION
    yield Step(operation, WORDS.index(term.word), term.least, flip, among)


def _steps_of_a_denial(term: Others) -> Iterator[Step]:
    if isinstance(term.part, AtLeast):
        yield from _steps_of_a_word(term.part, DENYING, term.among)
    else:
        yield Step(OPEN)
        yield from _steps_of(term.part)
        yield Step(CLOSE, among=term.among)


def _steps_of(term: Term) -> Iterator[Step]:
    if isinstance(term, AtLeast):
        yield from _steps_of_a_word(term, AS_IT_IS, EVERY_MOVE)
    elif isinstance(term, Both):
        for part in term.parts:
            yield from _steps_of(part)
    else:
        yield from _steps_of_a_denial(term)


def _steps_of_a_line(line: Line) -> list[Step]:
    """Where its condition fails no move fits, so the line has no effect, even if it avoids."""
    steps: list[Step] = []
    if line.condition:
        steps += _steps_of(term_of(line.condition))
    steps += _steps_of(described_by(line))
    if line.extreme:
        is_highest = line.extreme == "highest"
        steps.append(Step(EXTREME, least=int(is_highest)))
    flip = AS_IT_IS if line.prefers else DENYING
    steps.append(Step(KEEP, flip=flip))
    return steps


def _instructions_of(steps: Sequence[Step]) -> list[tuple[int, ...]]:
    """The fields of an Instruction for each of the steps of one line."""
    instructions: list[tuple[int, ...]] = []
    for number, step in enumerate(steps, 1):
        rest = len(steps) - number
        instructions.append((*step, rest))
    return instructions


def program_of(playbooks: Sequence[Sequence[Line]]) -> tuple[Integers, Integers]:
    """The instructions, and where those of each playbook start in each phase. Equal ones share their start."""
    code: list[tuple[int, ...]] = []
    known_starts: dict[tuple[Line, ...], int] = {}
    starts = np.zeros((len(playbooks), PHASES), np.int64)
    for number, playbook in enumerate(playbooks):
        for phase in range(PHASES):
            lines = tuple(line for line in playbook if phase in line.phases)
            if lines not in known_starts:
                known_starts[lines] = len(code)
                for line in lines:
                    code += _instructions_of(_steps_of_a_line(line))
                code += _instructions_of([Step(END)])
            starts[number, phase] = known_starts[lines]
    return np.array(code, np.int64), starts


@inline
def _moves_passing(instruction: Instruction, value: int, least: int) -> Moves:
    """The moves that pass a CARD or a POSITION instruction, whose word has this value."""
    # The negative of a true comparison is -1, which is every move.
    moves = value if instruction.operation == CARD else -int(value >= least)
    return (moves ^ instruction.flip) & instruction.among


@inline
def run_lines(game: GameState, left: Moves, code: Any, at: int, stack: Any) -> Moves:
    """The moves of `left` that remain after the lines which start `at` that place in the code."""
    fitting = left
    depth = 0
    loaded = 0
    while True:
        instruction = instruction_in(code, at)
        at += 1
        if instruction.operation <= LOAD:
            least = instruction.least + loaded
            value = _meaning(game, instruction.word, least)
            loaded = 0
            if instruction.operation == LOAD:
                loaded = value
            else:
                fitting &= _moves_passing(instruction, value, least)
        elif instruction.operation == OPEN:
            stack[depth] = fitting
            depth += 1
        elif instruction.operation == CLOSE:
            depth -= 1
            fitting = stack[depth] & ~fitting & instruction.among
        elif instruction.operation == EXTREME:
            is_highest = instruction.least != 0
            fitting = of_extreme_rank(game, fitting, is_highest)
        elif instruction.operation == KEEP:
            left = keep(left, fitting ^ instruction.flip)
            fitting = left

        if instruction.operation == END or not several(left):
            return left
        if not (fitting or depth):
            # No move fits this line, so the rest of it is skipped.
            at += instruction.rest
            fitting = left


@outlined
def left_by(game: GameState, left: Moves, code: Any, at: int, stack: Any) -> Moves:
    """The same as `run_lines` but not inlined, for code that runs lines in many places."""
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
