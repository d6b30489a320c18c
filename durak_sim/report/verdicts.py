"""The one rule by which an estimate says who is ahead, and the words for that."""

from enum import IntEnum

from durak_sim.report.text import Interval

EVEN_SCORE = 0.5


class Lead(IntEnum):
    """How the first of two sides stands. A lead is clear if the whole confidence interval agrees on it."""

    BEHIND = -1
    UNCLEAR = 0
    AHEAD = 1


def lead_in(estimate: Interval, even: float = 0.0) -> Lead:
    """`even` is the value at which neither side is ahead: 0 for a difference, and EVEN_SCORE for a score."""
    _, low, high = estimate
    if low > even:
        return Lead.AHEAD
    return Lead.BEHIND if high < even else Lead.UNCLEAR


_VERBS = {Lead.AHEAD: "beats", Lead.BEHIND: "loses to"}
_VERBS_BY_A_THIRD = {Lead.AHEAD: "does better than", Lead.BEHIND: "does worse than"}
NO_CLEAR_DIFFERENCE = "no clear difference"
ON_PLAYING_ALIKE = "They tied on every single deal: under these rules they play alike, or their play does not matter."


def verdict_on(first: str, lead: Lead, second: str, *, have_met: bool = True) -> str:
    """The start of a sentence, such as "lowest beats thrifty". Two that have not met were measured against a third."""
    if lead == Lead.UNCLEAR:
        return f"There is {NO_CLEAR_DIFFERENCE} between {first} and {second}"
    verbs = _VERBS if have_met else _VERBS_BY_A_THIRD
    return f"{first} {verbs[lead]} {second}"
