"""What a word of the playbooks is, and how one is declared. `position_words.py` and `card_words.py` have them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from durak_sim.native.jit import Function, dual

RANK = "face value"  # the unit of a word that is compared with 6 to 10, J, Q, K and A
LOWEST_RANK = 2  # such a word counts from the two up to 14 for the ace


@dataclass(frozen=True, eq=False)
class Word:
    """A word of playbooks. Its `meaning` is compiled, and takes a View.

    About the position, it gives a number or a truth. About a card, it gives the cards of which the word is true.
    For a card's number it also takes `least`, and gives the cards whose number is at least that.
    """

    name: str
    meaning: Callable[..., Any]
    about_a_card: bool
    says: str  # for a number, with {} for the amount
    denies: str = ""  # for a number, what it says at 0, if that has words of its own
    opposite: str = ""  # the name for `not` this word
    unit: str = ""  # of a number
    steps: tuple[int, ...] = (1,)  # the least values that a search for a line tries
    note: str = ""
    below_zero: str = ""  # for a number that may be negative, what it says then
    names_moves: bool = False  # it gives a set of moves, and not of cards


DECLARED: dict[str, Word] = {}


def _declaring(about_a_card: bool, says: str, denies: str, **more: Any) -> Callable[[Function], Function]:
    def declare(meaning: Function) -> Function:
        name = meaning.__name__.removesuffix("_")
        DECLARED[name] = Word(name, meaning, about_a_card, says, denies, note=meaning.__doc__ or "", **more)
        return dual(meaning)

    return declare


def position_number(
    says: str, unit: str, *steps: int, none: str = "", below_zero: str = ""
) -> Callable[[Function], Function]:
    return _declaring(False, says, none, unit=unit, steps=steps, below_zero=below_zero)


def position_fact(says: str, denies: str, opposite: str = "") -> Callable[[Function], Function]:
    return _declaring(False, says, denies, opposite=opposite)


def card_number(says: str, unit: str, *steps: int, none: str = "") -> Callable[[Function], Function]:
    return _declaring(True, says, none, unit=unit, steps=steps)


def card_fact(says: str, denies: str, opposite: str = "", names_moves: bool = False) -> Callable[[Function], Function]:
    return _declaring(True, says, denies, opposite=opposite, names_moves=names_moves)
