"""What to tell the author of a strategy that does not compile, or that cannot repeat its play."""

import dis
import linecache
import os
import re
import warnings
from types import CodeType
from typing import Any

from durak_sim.common.errors import unknown_with_hint
from durak_sim.game.rule_fields import TableRules
from durak_sim.native.calls import Compiled, NoMove
from durak_sim.native.jit import WRITTEN
from durak_sim.players.plugins.origins import Place, is_users_file
from durak_sim.players.plugins.strategy import Strategy
from durak_sim.views.view import View

LONGEST_CAUSE = 300  # characters, since numba may spell out long types

# What is looked for in numba's messages, which are all that it tells of an error.
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'File "(?P<file>.+?)", line (?P<number>\d+):')
_UNDEFINED_NAME = re.compile(r"name '(?P<name>\w+)' is not defined")
_CONTEXT_STARTS = ("Failed in ", "During: ", "File ", "Use of unsupported")  # of lines that give no cause
_FUNCTION_TYPE = re.compile(r"Function\(<(?:built-in )?function (?P<name>\w+).*?>\)")
_TYPE_WITH_FIELDS = re.compile(r"\b(?P<name>View|TableRules)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_UNKNOWN_FIELD = re.compile(r"Unknown attribute '(?P<name>\w+)' of type (?P<owner>View|TableRules)")
_PLAIN_FUNCTION = re.compile(r"Untyped global name '(?P<name>\w+)'.*<class 'function'>")

_WHAT_COMPILES = (
    "A strategy may use numbers, tuples, NumPy arrays, durak_sim.cards, other strategies, "
    "and functions marked @helper or @numba.njit. For any other Python, write a Bot class instead: "
    "durak-sim new NAME --kind bot"
)


def _first_users_place(message: str) -> Place | None:
    for place in _PLACE.finditer(message):
        if place["file"] != WRITTEN and is_users_file(place["file"]):
            return place["file"], int(place["number"])
    return None


def _line_of_first_use(name: str, code: CodeType) -> int | None:
    for instruction in dis.get_instructions(code):
        if instruction.argval == name and instruction.positions and instruction.positions.lineno:
            return instruction.positions.lineno
    return None


def _place_of_error(message: str, code: CodeType) -> Place:
    """The user's file and line that numba's message is about, or else the start of the strategy's code."""
    file = code.co_filename
    line_number = code.co_firstlineno
    if place := _first_users_place(message):
        file, line_number = place
    if undefined := _UNDEFINED_NAME.search(message):  # numba gives no line for this
        first_use = _line_of_first_use(undefined["name"], code)
        if first_use is not None:
            line_number = first_use
    return file, line_number


def _source_line(file: str, line_number: int) -> str:
    line = linecache.getline(os.path.abspath(file), line_number)
    if not line:  # a notebook's cell has a name that is no path
        line = linecache.getline(file, line_number)
    return line.strip()


def _innermost_cause(message: str) -> str:
    """The first line of numba's message that is not context. One that ends in a colon goes on in the next."""
    stripped_lines = [line.strip() for line in message.splitlines()]
    lines = [line for line in stripped_lines if line and not line.startswith(_CONTEXT_STARTS)]
    if not lines:
        return message
    cause, *further_lines = lines
    if cause.endswith(":") and further_lines:
        continuation = further_lines[0].lstrip("> ")
        return f"{cause} {continuation}"
    return cause


def _shortened(cause: str) -> str:
    """The cause with plain names in place of numba's types."""
    cause = _FUNCTION_TYPE.sub(r"\g<name>", cause)
    cause = _TYPE_WITH_FIELDS.sub(r"\g<name>", cause)
    return cause[:LONGEST_CAUSE]


def _in_our_words(cause: str) -> str:
    """The common mistakes get a message of our own. Any other cause is returned as it is."""
    if field := _UNKNOWN_FIELD.match(cause):
        owner: Any = View if field["owner"] == "View" else TableRules
        return unknown_with_hint("field", field["name"], owner._fields)
    if function := _PLAIN_FUNCTION.match(cause):
        return f"{function['name']} is a plain Python function. Put @helper above it (from durak_sim import helper)"
    if "setitem(readonly" in cause:
        return "it changes the View or a constant, which are read-only. Change a .copy() instead"
    return cause


def compile_error(strategy: Strategy, error: Exception) -> str:
    """numba's pages of context, cut down to the innermost cause and the user's own line."""
    message = _COLOUR_CODE.sub("", str(error))
    file, line_number = _place_of_error(message, strategy.function.__code__)
    if isinstance(error, NoMove):
        cause = f"it returns {message}, but a move is an int: one card, or PASS"
    else:
        numbas_cause = _shortened(_innermost_cause(message))
        cause = _in_our_words(numbas_cause)
    if not cause.endswith((".", "?")):
        cause += "."

    lines = [f"{strategy.name} ({file}, line {line_number}) does not compile: {cause}"]
    if source_line := _source_line(file, line_number):
        lines.append(f"    {source_line}")
    lines.append(_WHAT_COMPILES)
    return "\n".join(lines)


def _causes_of_drift(compiled: Compiled) -> list[str]:
    """For each thing that keeps results from repeating, the end of a sentence about the strategy, and the way out."""
    causes = []
    if compiled.unseeded:
        causes.append(
            "draws unseeded random numbers, so its results cannot be repeated or verified. "
            "Use view.noise instead, as in view.noise % 6."
        )
    inexact = []
    if compiled.blas:
        inexact.append("BLAS (np.dot, @ or np.linalg)")
    if compiled.fastmath:
        inexact.append("fastmath")
    if inexact:
        causes.append(
            f"uses {' and '.join(inexact)}. BLAS and fastmath round differently from one processor to another, "
            "so its results may not verify elsewhere. Add the numbers up in a plain loop instead."
        )
    return causes


def warn_of_drift(strategy: Strategy, compiled: Compiled) -> None:
    """Warns of whatever keeps a strategy's results from repeating."""
    code = strategy.function.__code__
    for cause in _causes_of_drift(compiled):
        warnings.warn_explicit(f"{strategy.name} {cause}", UserWarning, code.co_filename, code.co_firstlineno)
