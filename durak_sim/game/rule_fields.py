"""The rules as the engine holds them, and as a strategy sees them. All of it follows from `Rules`.

In the engine an option is one integer: a number, 0 or 1 for a switch, or the place of a choice among its choices.
The only list, the penalties, is a row with an integer for each player.
"""

from collections import namedtuple
from typing import TYPE_CHECKING, Any

from durak_sim.common.values import MAX_PLAYERS
from durak_sim.native.intrinsics import chooser, finder, numbers
from durak_sim.native.jit import dual, written
from durak_sim.native.structs import Fixed, Row, Struct
from durak_sim.rules import READERS, Rules

_KINDS = {name: type(option.default) for name, option in Rules.model_fields.items()}

if TYPE_CHECKING:
    TableRules = Rules
else:
    TableRules = namedtuple("TableRules", _KINDS)
    TableRules.__doc__ = "Every rule option, by name."

RuleFields: Any = type(
    "RuleFields",
    (Struct,),
    {"__module__": __name__} | {name: Row(MAX_PLAYERS) if kind is tuple else Fixed() for name, kind in _KINDS.items()},
)


def code_of(option: str, choice: str) -> int:
    return READERS[option].choices.index(choice)


def _as_seen(name: str) -> str:
    """The source of an option's value in a View."""
    forms = {int: "{}", bool: "{} != 0", str: f"choice_of_{name}({{}})", tuple: "numbers({}, 0, fields.players)"}
    return forms[_KINDS[name]].format(f"fields.{name}")


def _as_stored(name: str) -> str:
    """The source of the statement that stores an option."""
    if _KINDS[name] is tuple:
        return f"for seat in range(rules.players): fields.{name}[seat] = rules.{name}[seat]"
    return f"fields.{name} = code_of_{name}(rules.{name})" if READERS[name].choices else f"fields.{name} = rules.{name}"


_choosers = {f"choice_of_{name}": chooser(reader.choices) for name, reader in READERS.items() if reader.choices}
_finders = {f"code_of_{name}": finder(reader.choices) for name, reader in READERS.items() if reader.choices}
seen_rules = dual(
    written(
        "seen_rules",
        f"def seen_rules(fields): return TableRules({', '.join(map(_as_seen, _KINDS))})",
        {"TableRules": TableRules, "numbers": numbers, **_choosers},
    )
)
# It takes `Rules` or a View's `TableRules`.
store_rules = dual(
    written("store_rules", "\n ".join(["def store_rules(fields, rules):", *map(_as_stored, _KINDS)]), _finders)
)
