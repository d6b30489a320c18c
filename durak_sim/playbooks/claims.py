"""What an expression claims, in the shape in which it is said: each `not` has been moved down into the words."""

from dataclasses import dataclass

from durak_sim.playbooks.lines import DENIED_SIGNS, Comparison, Expression, Joined, Name, Not
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.words import NAMES

DENIED_LINKS = {"and": "or", "or": "and"}


@dataclass(frozen=True)
class Fact:
    """A word is true, or it is false."""

    word: Word
    is_true: bool


@dataclass(frozen=True)
class Amount:
    """A word's number is compared with a constant, as in `stock > 2`."""

    word: Word
    sign: str
    value: int

    def compares(self, sign: str, value: int) -> bool:
        return self.sign == sign and self.value == value

    @property
    def is_none(self) -> bool:
        """Whether it claims that a number which is never negative is 0."""
        return self.compares("==", 0) or self.compares("<=", 0) or self.compares("<", 1)

    @property
    def is_some(self) -> bool:
        """Whether it claims only that a number which is never negative is not 0."""
        return self.compares("!=", 0) or self.compares(">", 0) or self.compares(">=", 1)


@dataclass(frozen=True)
class Relation:
    """A word's number is compared with the number of another word, as in `my_cards > rival_cards`."""

    word: Word
    sign: str
    other: Word


@dataclass(frozen=True)
class Range:
    """A word's number lies between two limits, both included."""

    word: Word
    least: int
    most: int


@dataclass(frozen=True)
class Group:
    link: str  # "and" or "or"
    parts: tuple["Claim", ...]


SimpleClaim = Fact | Amount | Relation
Claim = SimpleClaim | Range | Group


def _claim_of_a_name(name: Name, denied: bool) -> SimpleClaim:
    if not isinstance(name, Comparison):
        is_true = denied == NAMES[name.name].is_opposite  # two negations cancel: `not plain` claims `trump`
        return Fact(name.word, is_true)
    sign = DENIED_SIGNS[name.sign] if denied else name.sign
    if isinstance(name.value, str):
        return Relation(name.word, sign, NAMES[name.value].word)
    return Amount(name.word, sign, name.value)


def simple_claim(expression: Expression) -> SimpleClaim | None:
    """The claim of one word with at most one `not` before it, or None for an expression of any other shape."""
    if isinstance(expression, Name):
        return _claim_of_a_name(expression, denied=False)
    if isinstance(expression, Not) and isinstance(expression.part, Name):
        return _claim_of_a_name(expression.part, denied=True)
    return None


def _range_of(lower: Expression, upper: Expression) -> Range | None:
    """The range between a lower and an upper limit on one number, or None if the two are not said as a range."""
    if not (isinstance(lower, Comparison) and isinstance(upper, Comparison)):
        return None
    word = lower.word
    if upper.word is not word or word.unit == RANK or word.below_zero or not word.has_ranges:
        return None
    if lower.sign not in (">", ">=") or upper.sign not in ("<", "<="):
        return None
    if isinstance(lower.value, str) or isinstance(upper.value, str):
        return None
    least = lower.value + 1 if lower.sign == ">" else lower.value
    most = upper.value - 1 if upper.sign == "<" else upper.value
    return Range(word, least, most) if least < most else None


def _claims_with_ranges(parts: tuple[Expression, ...]) -> list[Claim]:
    """The claims of parts that all hold. Two limits that stand side by side become one range."""
    claims: list[Claim] = []
    place = 0
    while place < len(parts):
        is_last = place == len(parts) - 1
        limits = None if is_last else _range_of(parts[place], parts[place + 1])
        if limits:
            claims.append(limits)
            place += 2
        else:
            claims.append(claim_of(parts[place]))
            place += 1
    return claims


def _group_of(joined: Joined, denied: bool) -> Group:
    if joined.link == "and" and not denied:
        claims = _claims_with_ranges(joined.parts)
    else:
        claims = [claim_of(part, denied) for part in joined.parts]
    link = DENIED_LINKS[joined.link] if denied else joined.link
    return Group(link, tuple(claims))


def claim_of(expression: Expression, denied: bool = False) -> Claim:
    if isinstance(expression, Not):
        return claim_of(expression.part, not denied)
    if isinstance(expression, Joined):
        return _group_of(expression, denied)
    return _claim_of_a_name(expression, denied)
