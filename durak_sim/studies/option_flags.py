"""A study's options, written back as the flags of its command."""

from durak_sim.common.values import typed
from durak_sim.studies.options import Options

ALWAYS_WRITTEN = ("seed", "games", "matches")  # even at their defaults


def flags_of(options: Options) -> list[str]:
    """The command-line arguments that set the stored options. Most options are left out when at their defaults."""
    declared_flags = options.flags()
    defaults = options.defaults()
    arguments = []
    for name, value in options.stored().items():
        if name not in declared_flags:
            continue
        is_repeated = isinstance(value, dict | list)
        if is_repeated or name in ALWAYS_WRITTEN or value != defaults[name]:
            flag = "--" + name.replace("_", "-")
            arguments += _arguments_for(flag, value)
    return arguments


def _arguments_for(flag: str, value: object) -> list[str]:
    """The arguments that set one option. A dict or a list repeats the flag for each item. True is the flag alone."""
    arguments = []
    if isinstance(value, dict):
        for key, item in value.items():
            arguments += [flag, f"{key}={_without_brackets(item)}"]
    elif isinstance(value, list):
        for item in value:
            arguments += [flag, item]
    elif value is True:
        arguments = [flag]
    else:
        arguments = [flag, _without_brackets(value)]
    return arguments


def _without_brackets(value: object) -> str:
    """The value as it is typed. The items of a list have only commas between them."""
    if isinstance(value, list | tuple):
        return ",".join(typed(item) for item in value)
    return typed(value)
