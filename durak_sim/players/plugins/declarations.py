"""The players that a file declares, read without running it, so that a broken file does not get in the others' way."""

import ast
import re
import warnings
from pathlib import Path

from durak_sim.players.plugins.scope import source_text

_BOT_BASES = frozenset({"Bot", "BatchBot"})
_DECLARATION = re.compile(
    r"(?:strategy\b.*\n(?:[@#].*\n)*def"  # @strategy, any further decorators or comments, and a def
    r"|\bclass(?= \w+\(.*Bot\b))"  # or a class with a base whose name ends in Bot
    r" (\w+)"
)


def _last_names(expressions: list[ast.expr]) -> set[str]:
    """The last part of each dotted name, such as Bot for durak_sim.Bot."""
    names = set()
    for expression in expressions:
        _, _, last_name = ast.unparse(expression).rpartition(".")
        names.add(last_name)
    return names


def _may_choose(bot_class: ast.ClassDef) -> bool:
    """Whether a bot's class defines `choose`, or has a base other than ours from which it may inherit that."""
    other_bases = _last_names(bot_class.bases) - _BOT_BASES
    if other_bases:
        return True
    return any(getattr(statement, "name", "") == "choose" for statement in bot_class.body)


def _players_in(module: ast.Module) -> list[str]:
    players = []
    bot_classes = set(_BOT_BASES)
    for statement in module.body:
        if isinstance(statement, ast.FunctionDef) and "strategy" in _last_names(statement.decorator_list):
            players.append(statement.name)
        elif isinstance(statement, ast.ClassDef) and _last_names(statement.bases) & bot_classes:
            bot_classes.add(statement.name)
            if _may_choose(statement):
                players.append(statement.name)
    return players


def declared_in(file: Path) -> list[str]:
    """The names of a file's strategies and bots. A file that cannot be read has none."""
    try:
        text = source_text(file.read_bytes())
    except (OSError, SyntaxError, UnicodeError):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            return _players_in(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Naming one of these then gives the file's own error, and not "unknown strategy".
        return _DECLARATION.findall(text)
