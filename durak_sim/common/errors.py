"""What can go wrong, in words that name the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class DurakError(Exception):
    """The base of our errors. By itself it is a failure that was not the input's fault, such as a full disk.

    >>> issubclass(InputError, DurakError) and issubclass(StrategyError, DurakError)
    True
    """

    exit_code = 1


class InputError(DurakError, ValueError):
    """The rules, a name, a number or a file cannot be used as given.

    >>> run("thrifty", rules="dual")
    Traceback (most recent call last):
    durak_sim.common.errors.InputError: ...
    """

    exit_code = 2


class StrategyError(DurakError):
    """A strategy does not compile, raised an exception or made an illegal move.

    >>> run(strategy(lambda view: PASS))  # a leader may not pass
    Traceback (most recent call last):
    durak_sim.common.errors.StrategyError: ...
    """


def quoted(value: object) -> str:
    """A user's value for a message, cut short if it is long."""
    try:
        text = repr(value)
    except ValueError:
        return "a number with thousands of digits"
    return text if len(text) <= 60 else f"{text[:57]}..."


def unknown(thing: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = list(known)
    nearest = get_close_matches(str(name)[:100].lower(), names, n=1, cutoff=0.55)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none to choose from."
    return InputError(f"unknown {thing} {quoted(name)}.{hint}{choices}")
