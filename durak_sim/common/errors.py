"""What can go wrong, in words that name the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_QUOTE = 60  # characters of a user's value, so that a message stays readable
LONGEST_COMPARED_NAME = 100  # characters, since comparing two names can take quadratic time
LEAST_SIMILARITY = 0.55  # from 0 to 1, of a name that is suggested for a mistyped one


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
    except ValueError:  # Python refuses to write out a huge integer
        return "a number with thousands of digits"
    if len(text) <= LONGEST_QUOTE:
        return text
    dots = "..."
    return text[: LONGEST_QUOTE - len(dots)] + dots


def unknown_with_hint(thing: str, name: object, known: Iterable[str]) -> str:
    """Says that a name is unknown, and suggests the nearest of the `known` ones if any is near."""
    compared = str(name)[:LONGEST_COMPARED_NAME].lower()
    nearest = get_close_matches(compared, list(known), n=1, cutoff=LEAST_SIMILARITY)
    sentence = f"unknown {thing} {quoted(name)}."
    if nearest:
        return f"{sentence} Did you mean {nearest[0]}?"
    return sentence


def unknown(thing: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`. It suggests the nearest one, and lists them all."""
    names = list(known)
    complaint = unknown_with_hint(thing, name, names)
    if not names:
        return InputError(f"{complaint} There are none to choose from.")
    return InputError(f"{complaint} Choose from: {', '.join(names)}.")
