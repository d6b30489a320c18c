"""What to tell the author of a strategy that does not compile, or that cannot repeat its play."""

import dis
import linecache
import os
import re
import warnings
from typing import Any

from durak_sim.common.errors import unknown
from durak_sim.game.rule_fields import TableRules
from durak_sim.native.calls import Compiled, NoMove
from durak_sim.native.jit import WRITTEN
from durak_sim.players.plugins.origins import is_users_file
from durak_sim.players.plugins.strategy import Strategy
from durak_sim.views.view import View


def compile_error(strategy: Strategy, error: Exception) -> str:
    """numba's pages of context, cut down to the innermost cause and the user's own line."""
    code = strategy.function.__code__
    file = code.co_filename
    line = code.co_firstlineno
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = re.findall(r'File "(.+?)", line (\d+):', text)
    users = [place for place in places if place[0] != WRITTEN and is_users_file(place[0])]
    if users:
        file, line = users[0]
    if missing := re.search(r"name '(\w+)' is not defined", text):  # numba gives no line for this
        uses = (instruction for instruction in dis.get_instructions(code) if instruction.argval == missing[1])
        line = next((use.positions.lineno for use in uses if use.positions and use.positions.lineno), line)
    source = linecache.getline(os.path.abspath(file), int(line)) or linecache.getline(file, int(line))
    if isinstance(error, NoMove):
        cause = f"it returns {text}, but a move is an int: one card, or PASS"
    else:
        noise = ("Failed in ", "During: ", "File ", "Use of unsupported")
        lines = [part.strip() for part in text.splitlines() if part.strip() and not part.strip().startswith(noise)]
        cause = lines[0] if lines else text
        if len(lines) > 1 and cause.endswith(":"):
            cause = f"{cause} {lines[1].lstrip('> ')}"
        cause = re.sub(r"Function\(<(?:built-in )?function (\w+).*?>\)", r"\1", cause)
        cause = re.sub(r"\b(View|TableRules)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)", r"\1", cause)[:300]
        if field := re.match(r"Unknown attribute '(\w+)' of type (View|TableRules)", cause):
            kind: Any = View if field[2] == "View" else TableRules
            cause = str(unknown("field", field[1], kind._fields)).split(" Choose")[0]
        elif plain := re.match(r"Untyped global name '(\w+)'.*<class 'function'>", cause):
            cause = f"{plain[1]} is a plain Python function. Put @helper above it (from durak_sim import helper)"
        elif "setitem(readonly" in cause:
            cause = "it changes the View or a constant, which are read-only. Change a .copy() instead"
    cause += "" if cause.endswith((".", "?")) else "."
    shown = f"\n    {source.strip()}" if source.strip() else ""
    return (
        f"{strategy.name} ({file}, line {line}) does not compile: {cause}{shown}\n"
        "A strategy may use numbers, tuples, NumPy arrays, durak_sim.cards, other strategies, "
        "and functions marked @helper or @numba.njit. For any other Python, write a Bot class instead: "
        "durak-sim new NAME --kind bot"
    )


def warn_of_drift(strategy: Strategy, compiled: Compiled) -> None:
    """Warns of whatever keeps a strategy's results from repeating."""
    causes = []
    if compiled.unseeded:
        causes.append(
            "draws unseeded random numbers, so its results cannot be repeated or verified. "
            "Use view.noise instead, as in view.noise % 6."
        )
    inexact = {"BLAS (np.dot, @ or np.linalg)": compiled.blas, "fastmath": compiled.fastmath}
    if used := [name for name, found in inexact.items() if found]:
        causes.append(
            f"uses {' and '.join(used)}. BLAS and fastmath round differently from one processor to another, "
            "so its results may not verify elsewhere. Add the numbers up in a plain loop instead."
        )
    place = strategy.function.__code__
    for cause in causes:
        warnings.warn_explicit(f"{strategy.name} {cause}", UserWarning, place.co_filename, place.co_firstlineno)
