"""The kinds of wording that a word declares. In a wording, {} is the gap for an amount, such as "at least 2 cards"."""

from enum import Flag, auto
from typing import NamedTuple


class Voice(Flag):
    """How a word is said. Voices can be combined with `|`."""

    PLAIN = 0
    IN_AN_ATTACK = auto()  # the card is not a defender's, so nobody will throw in on it against you
    FOR_SHORT = auto()  # as a card player gives advice
    FOR_SHORT_IN_AN_ATTACK = auto()  # as advice too, in the condition of a line that never applies to a defender
    OF_ANOTHER = auto()  # about a strategy, and not to the reader
    REPORTING = auto()  # a number is reported as a fact, not as a condition, so it goes without "exactly"


class YesOrNo(NamedTuple):
    """The wording for what is true, and the one for what is false."""

    yes: str = ""
    no: str = ""

    def choose(self, is_true: bool) -> str:
        return self.yes if is_true else self.no


class SignedWordings(NamedTuple):
    """The wordings of a number that may be negative. An amount follows after "by"."""

    above_zero: YesOrNo
    zero: YesOrNo
    below_zero: YesOrNo


class Counted(NamedTuple):
    """The wordings of a number that counts the parts of a thing, and is 0 where there is no such thing.

    A claim that allows 0 is said as a negation. So `invites <= 1` in an attack is
    "it brings no new rank of which they could hold more than 1 card".
    """

    there_is: YesOrNo
    unit: str


class Wording(NamedTuple):
    """How a word is said as a clause. For any voice but the plain one, a word gives only the fields that differ."""

    says: str = ""
    denies: str = ""  # the clause for false; for a number, the clause for 0, if 0 has words of its own
    # The other fields are for numbers. Without them, the amount goes into the gap of `says`.
    some: str = ""  # the clause for "above 0"
    at_most_one: str = ""
    subject: str = ""  # stands for the whole clause where a number of the same unit is compared with this one
    equals: YesOrNo | None = None  # for a rank, with the gap for the `subject` of another rank
    signs: SignedWordings | None = None
    counted: Counted | None = None

    def changed_by(self, changes: "Wording") -> "Wording":
        given = {field: value for field, value in changes._asdict().items() if value}
        return self._replace(**given)


class InAdvice(NamedTuple):
    """How a card player names the cards of a word, as in "lead a cheap trump from a pair"."""

    which: str = ""  # follows "a card" where the word is true
    which_not: str = ""  # follows "a card" where the word is false, or where its number is 0
    which_at_most: str = ""  # takes the place of `which` for `<=`, with the gap for the bare amount
    which_equals: str = ""  # for a rank, with the gap for the `subject` of another rank
    which_in_an_attack: YesOrNo | None = None  # if None, the word's own wording for an attack follows "that"
    adjective: YesOrNo = YesOrNo()  # stands before the noun
    noun: YesOrNo = YesOrNo()  # takes the place of "card"
    by_rank: str = ""  # names the one such card of a rank, as in "the {} of trumps"
    by_itself: str = ""  # names the card, if nothing else is said of it
    is_superlative: bool = False  # it picks the best of all cards, and so takes "the"
    verb: str = ""  # for a word that names a kind of move


UNCHANGED = Wording()
NOT_IN_ADVICE = InAdvice()
