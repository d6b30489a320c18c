"""A comparison sign and a number in English, such as "at least 2 cards" or "a queen or higher"."""

from durak_sim.common.wording import plural
from durak_sim.playbooks.phrases import Phrase, worded
from durak_sim.playbooks.wordings import Voice

AMOUNTS = {
    "<": "fewer than {}",
    "<=": "at most {}",
    "==": "exactly {}",
    "!=": "more or fewer than {}",
    ">=": "at least {}",
    ">": "more than {}",
}
RANK_AMOUNTS = {"<": "below {}", "<=": "{} or lower", "==": "{}", "!=": "not {}", ">=": "{} or higher", ">": "above {}"}
SPOKEN_RANKS = {11: "jack", 12: "queen", 13: "king", 14: "ace"}
RANKS_AFTER_AN = (8, 14)  # "an 8" and "an ace"


def amount_of(sign: str, value: int, unit: str, voice: Voice = Voice.PLAIN) -> Phrase:
    quantity = Phrase(plural(value, unit))
    if sign == "==" and Voice.REPORTING in voice:
        return quantity
    return worded(AMOUNTS[sign], quantity)


def rank_name(rank: int) -> str:
    return SPOKEN_RANKS.get(rank, str(rank))


def rank_amount(sign: str, rank: int) -> Phrase:
    article = "an" if rank in RANKS_AFTER_AN else "a"
    return worded(RANK_AMOUNTS[sign], Phrase(f"{article} {rank_name(rank)}"))
