"""Runs playbooks as instructions, so that none waits for the compiler and a search can try thousands.

An interpreted playbook makes the same moves as a compiled one. Each line becomes terms (logic.py), and then steps.
The line `throw: prefer rank < 10 if stock > 2` has three steps:

    POSITION  stock  least=3                 `stock > 2` is AtLeast(stock, 3): all moves fit, or none
    CARD      rank   least=10  flip=DENYING  `rank < 10` is Negation(AtLeast(rank, 10)), the negation of `rank >= 10`
    KEEP                                     `prefer`: of the moves that are left, those that fit remain

Every comparison is reduced to "at least" a threshold, which is called `least`. Sets of moves are bit masks
(move_sets.py), so a negation is an XOR with `flip`. The CARD step also has `among=WITH_A_CARD`, so that its negation
does not take in the pass. With `avoid`, the KEEP step has `flip=DENYING`, and the moves that do not fit remain.
A line that would leave no move has no effect. The playbook's base, another strategy, chooses among the moves left.
"""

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
from durak_sim.playbooks.logic import AtLeast, Both, Negation, Term, described_by, term_of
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

# The operations. A line's instructions narrow the moves that fit it so far. CARD, POSITION and LOAD evaluate a word.
CARD = 0  # keeps the moves that fit a word about a card
POSITION = 1  # keeps all moves or none, by a word about the position
LOAD = 2  # fetches a number for the next instruction to add to its `least`
OPEN = 3  # starts a negated part, and saves the moves that fit so far on the stack
CLOSE = 4  # ends that part, and keeps the saved moves that do not fit it
EXTREME = 5  # keeps the moves of the highest rank, or those of the lowest if its `least` is 0
KEEP = 6  # ends a line, and narrows the moves that are left, unless none would remain
END = 7  # ends the lines of a phase

AS_IT_IS = 0  # a `flip` that changes no bit
DENYING = -1  # a `flip` that changes every bit
DEEPEST = DEEP_SCRATCH  # room on the stack for nested negations; the grammar's limits allow fewer
PHASES = len(Phase)


class Step(NamedTuple):
    """An instruction before it has a place in a line."""

    operation: int
    word: int = 0  # its place in WORDS
    least: int = 0  # the threshold that the word's number must reach
    flip: int = AS_IT_IS  # is XORed with the moves that fit
    among: Moves = 0  # a mask applied after the flip: no other moves can fit


class Instruction(Struct):
    """A Step as compiled code reads it."""

    operation = Scalar()
    word = Scalar()
    least = Scalar()
    flip = Scalar()
    among = Scalar()
    rest = Scalar()  # how many instructions follow it in its line


instruction_in = reader(Instruction)


def _expression_for(word: Word) -> str:
    """Python source that evaluates the word, such as `int(_stock(view))` or `moves_with(view, _rank(view, least))`.

    `_stock` stands for the function that defines the word `stock`. Most words about a card return cards, which
    `moves_with` turns into moves. Only a card's number, which is a word with a unit, takes `least`.
    """
    if not word.about_a_card or word.names_moves:
        return f"int(_{word.name}(view))"
    arguments = "view, least" if word.unit else "view"
    return f"moves_with(view, _{word.name}({arguments}))"


def _generate_evaluator() -> Any:
    """Generates `evaluate_word`, which has a branch for each word that calls the word's function, `Word.meaning`."""
    source = ["def evaluate_word(game, word, least):", "view = view_of(game, scratch(), game.legal)"]
    names: dict[str, Any] = {"view_of": view_of, "scratch": scratch, "moves_with": moves_with}
    for place, word in enumerate(WORDS):
        source.append(f"if word == {place}: return {_expression_for(word)}")
        names[f"_{word.name}"] = word.meaning
    source.append("return 0")
    return written("evaluate_word", "\n ".join(source), names)


_evaluate_word = inline(_generate_evaluator())


@outlined
def meaning(game: GameState, word: int, least: int) -> int:
    """Evaluates WORDS[word]: the moves that fit a word about a card, or the value of a word about the position.

    This is `_evaluate_word`, but not inlined.
    """
    return _evaluate_word(game, word, least)


def _steps_of_a_word(term: AtLeast, flip: int, among: Moves) -> Iterator[Step]:
    if term.other is not None:  # the word is compared with another word, as in `my_cards > rival_cards`
        yield Step(LOAD, WORDS.index(term.other))
    operation = CARD if term.word.about_a_card else POSITION
    yield Step(operation, WORDS.index(term.word), term.least, flip, among)


def _steps_of_a_negation(term: Negation) -> Iterator[Step]:
    if isinstance(term.part, AtLeast):
        yield from _steps_of_a_word(term.part, flip=DENYING, among=term.among)
    else:
        yield Step(OPEN)
        yield from _steps_of(term.part)
        yield Step(CLOSE, among=term.among)


def _steps_of(term: Term) -> Iterator[Step]:
    if isinstance(term, AtLeast):
        yield from _steps_of_a_word(term, flip=AS_IT_IS, among=EVERY_MOVE)
    elif isinstance(term, Both):
        for part in term.parts:
            yield from _steps_of(part)
    else:
        yield from _steps_of_a_negation(term)


def _steps_of_a_line(line: Line) -> list[Step]:
    """The steps for the line's condition, its description, any `highest` or `lowest`, and its verb, in that order.

    Where the condition fails no move fits, so the line has no effect, whether it says `prefer` or `avoid`.
    """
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
    """The instructions of all the playbooks, and a table of where they start, by playbook and phase.

    Equal sequences of lines are stored once, and so have the same start.
    """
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
    # For POSITION, a true comparison gives -1, which is every move, and a false one gives 0, which is none.
    moves = value if instruction.operation == CARD else -int(value >= least)
    return (moves ^ instruction.flip) & instruction.among


@inline
def run_lines(game: GameState, left: Moves, code: Any, at: int, stack: Any) -> Moves:
    """Runs the instructions from index `at` of `code`, and returns the moves of `left` that remain.

    It stops at END, or as soon as only one move is left.
    """
    fitting = left  # the moves that fit the current line so far
    depth = 0  # how many negated parts are open
    loaded = 0  # the number that the previous instruction fetched, if that was a LOAD
    while True:
        instruction = instruction_in(code, at)
        at += 1
        if instruction.operation <= LOAD:
            least = instruction.least + loaded
            value = _evaluate_word(game, instruction.word, least)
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
            left = keep(left, fitting ^ instruction.flip)  # `left` is unchanged if no move would remain
            fitting = left

        if instruction.operation == END or not several(left):
            return left
        if fitting == 0 and depth == 0:
            # No move fits this line, so the rest of it is skipped.
            at += instruction.rest
            fitting = left


@outlined
def left_by(game: GameState, left: Moves, code: Any, at: int, stack: Any) -> Moves:
    """The same as `run_lines` but not inlined, for code that runs lines in many places."""
    return run_lines(game, left, code, at, stack)


@inline
def ask_base(game: GameState, left: Moves, address: int, parameters: int, entrant: int) -> Move:
    """Asks the playbook's base for its move, with only the moves of `left` shown as legal. The game is restored.

    If the base still picks a move that a line has ruled out, such as the pass, the cheapest move left is returned.
    """
    # The game lists the playable cards in three fields: to attack or beat, to transfer, and to transfer by showing.
    legal = game.legal
    transfers = game.transfers
    shows = game.shows
    game.legal = left & ALL  # the 52 card bits, without the bits for transfers, the show and the pass
    game.transfers = transfers_in(game, left)
    game.shows = shows_in(game, left)
    chosen = call_strategy(address, parameters, game, game.legal, entrant)
    game.legal = legal
    game.transfers = transfers
    game.shows = shows
    return or_cheapest(game, left, chosen)
