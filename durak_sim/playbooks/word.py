"""What a word of the playbooks is, and how one is declared. `position_words.py` and `card_words.py` have them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from durak_sim.native.jit import Function, dual
from durak_sim.playbooks.memory import Memory
from durak_sim.playbooks.wordings import NOT_IN_ADVICE, UNCHANGED, InAdvice, SignedWordings, Voice, Wording, YesOrNo

RANK = "face value"  # the unit of a word that is compared with 6 to 10, J, Q, K and A
LOWEST_RANK = 2  # the value of such a word for a two
HIGHEST_RANK = 14  # and for an ace


@dataclass(frozen=True, eq=False)
class Word:
    """A word of playbooks. Its `meaning` is compiled, and takes a View.

    For a word about the position, such as `stock`, the function returns a number or a bool. For a word about a card,
    such as `trump`, it returns the cards of which the word is true. For a card's number, such as `rank`, it also takes
    a threshold, `least`, and returns the cards whose number is at least `least`.
    """

    name: str
    meaning: Callable[..., Any]
    note: str  # for the manual
    about_a_card: bool
    plain_wording: Wording
    other_wordings: Mapping[Voice, Wording]
    needs: Memory  # what a player must remember in order to use it
    is_hard_to_say: bool = False  # its wording is long, or has to be read twice. A search for lines avoids it
    in_advice: InAdvice = NOT_IN_ADVICE
    opposite: str = ""  # the name for `not` this word
    unit: str = ""  # what a number counts, such as "card"; empty for a word that is true or false
    thresholds: tuple[int, ...] = (1,)  # the thresholds that a search for a line tries
    names_moves: bool = False  # `meaning` returns a set of moves, and not of cards
    has_ranges: bool = True  # a lower and an upper limit are said as one range, such as "1 to 3 cards"
    follows_while: bool = False  # advice says "while" and not "if" before a lower limit, as in "while the stock lasts"

    @property
    def below_zero(self) -> bool:
        """Whether the word is a number that may be negative."""
        return self.plain_wording.signs is not None

    @property
    def differs_in_an_attack(self) -> bool:
        return self.other_wordings.get(Voice.IN_AN_ATTACK, UNCHANGED) != UNCHANGED

    def wording(self, voice: Voice) -> Wording:
        """The plain wording, with the changes that the word declares for each flag in `voice`."""
        wording = self.plain_wording
        for its_voice, changes in self.other_wordings.items():
            if its_voice in voice:
                wording = wording.changed_by(changes)
        return wording


DECLARED: dict[str, Word] = {}


def _declaring(**fields: Any) -> Callable[[Function], Function]:
    """A decorator that declares a function as the meaning of a word. The function gives the word its name and note."""

    def declare(meaning: Function) -> Function:
        name = meaning.__name__.removesuffix("_")  # `pass` cannot name a function
        DECLARED[name] = Word(name, meaning, note=meaning.__doc__ or "", **fields)
        return dual(meaning)

    return declare


def position_number(
    says: str,
    unit: str,
    *,
    needs: Memory,
    thresholds: tuple[int, ...],
    none: str = "",
    some: str = "",
    subject: str = "",
    signs: SignedWordings | None = None,
    for_short: Wording = UNCHANGED,
    for_short_in_an_attack: Wording = UNCHANGED,
    of_another: Wording = UNCHANGED,
    follows_while: bool = False,
    is_hard_to_say: bool = False,
) -> Callable[[Function], Function]:
    return _declaring(
        about_a_card=False,
        plain_wording=Wording(says, none, some=some, subject=subject, signs=signs),
        other_wordings={
            Voice.FOR_SHORT: for_short,
            Voice.FOR_SHORT_IN_AN_ATTACK: for_short_in_an_attack,
            Voice.OF_ANOTHER: of_another,
        },
        unit=unit,
        thresholds=thresholds,
        follows_while=follows_while,
        needs=needs,
        is_hard_to_say=is_hard_to_say,
    )


def position_fact(
    says: str,
    denies: str,
    opposite: str = "",
    *,
    needs: Memory,
    for_short: Wording = UNCHANGED,
    of_another: Wording = UNCHANGED,
    is_hard_to_say: bool = False,
) -> Callable[[Function], Function]:
    return _declaring(
        about_a_card=False,
        plain_wording=Wording(says, denies),
        other_wordings={Voice.FOR_SHORT: for_short, Voice.OF_ANOTHER: of_another},
        opposite=opposite,
        needs=needs,
        is_hard_to_say=is_hard_to_say,
    )


def card_number(
    says: str,
    unit: str,
    *,
    needs: Memory,
    thresholds: tuple[int, ...],
    some: str = "",
    equals: YesOrNo | None = None,
    in_an_attack: Wording = UNCHANGED,
    in_advice: InAdvice,
    has_ranges: bool = True,
    is_hard_to_say: bool = False,
) -> Callable[[Function], Function]:
    return _declaring(
        about_a_card=True,
        plain_wording=Wording(says, some=some, equals=equals),
        other_wordings={Voice.IN_AN_ATTACK: in_an_attack},
        in_advice=in_advice,
        unit=unit,
        thresholds=thresholds,
        has_ranges=has_ranges,
        needs=needs,
        is_hard_to_say=is_hard_to_say,
    )


def card_fact(
    says: str,
    denies: str,
    opposite: str = "",
    *,
    needs: Memory,
    in_an_attack: Wording = UNCHANGED,
    in_advice: InAdvice = NOT_IN_ADVICE,
    names_moves: bool = False,
    is_hard_to_say: bool = False,
) -> Callable[[Function], Function]:
    return _declaring(
        about_a_card=True,
        plain_wording=Wording(says, denies),
        other_wordings={Voice.IN_AN_ATTACK: in_an_attack},
        in_advice=in_advice,
        opposite=opposite,
        names_moves=names_moves,
        needs=needs,
        is_hard_to_say=is_hard_to_say,
    )
