"""Putting a typed description or condition into the words that the grammar reads, by the tables of `forms.py`."""

import re

from durak_sim.common.errors import InputError
from durak_sim.playbooks.forms import (
    CARD_FORMS,
    HOLDERS,
    NUMBERS,
    PIP_RANKS,
    POSITION_FORMS,
    RANK_NAMES,
    RANKS_BY_NAME,
    SIGN_FORMS,
)
from durak_sim.playbooks.slips import Unreadable

_RANK_NAME = "|".join(RANK_NAMES)
_RANK = rf"(?:{_RANK_NAME})(?:e?s)?\b|\d+'?s\b"
_PLURAL = rf"(?:non_?)?trumps|pairs|singles|triples|cards|(?:{_RANK_NAME})e?s|\d+'?s"
_COUNT = "|".join([r"\d+", "one", *PIP_RANKS])
_NUMBER_NAME = "|".join(NUMBERS)
_HAS_SO_MANY = (
    r"(?:ha(?:s|ve)|holds?) (?:(?P<sign>[<>=]=?) )?(?P<number>\d+) "
    r"(?P<things>cards?|trumps?|plain cards?|points?)(?: left)?\b"
)
# By the word after "or", as in "queens or higher" and "2 cards or fewer".
RANK_LIMITS = {"higher|above|better": ">=", "lower|below": "<="}
NUMBER_LIMITS = {"more": ">=", "fewer|less": "<="}


def _rank_of(typed: str) -> int:
    """The value of a rank in a spelling such as "queen", "sixes" or "7's"."""
    for name, rank in RANKS_BY_NAME.items():
        if typed.startswith(name):
            return rank
    return int(typed.rstrip("'s"))


def _with_signs(text: str) -> str:
    for forms, sign in SIGN_FORMS.items():
        text = re.sub(rf"\b(?:is |are )?(?:{forms})\b", sign, text)
    return text


def _joins_two_kinds(text: str) -> bool:
    """Whether `and` stands between nouns, as in "trumps and aces". Between adjectives `and` is unambiguous."""
    nouns = []
    may_have_another_noun = False
    for side in re.split(r"\band\b", text):
        words = re.sub(r"[<>=!]+ ?\w+", "", side).strip("( ")  # a rank after a sign is no noun
        if re.search(rf"\b(?:{_PLURAL}|{_RANK})|^(?:an?|the|your|my|any) ", words):
            nouns.append(words)
        elif re.search(r"\b(?:trump|single|pair|card)$", words):
            may_have_another_noun = True
    has_a_plural = any(re.search(rf"\b(?:{_PLURAL})\b", noun) for noun in nouns)
    return len(nouns) > 1 or (has_a_plural and may_have_another_noun)


def _check_description(text: str) -> None:
    if _joins_two_kinds(text):
        raise Unreadable(
            "`and` between two kinds of card has two readings, as one card must fit all of a line.", "Write or."
        )
    if re.search(rf"(?<![<>=] )(?<![<>=])\b(?:{_COUNT}) (?:plain )?(?:cards?|trumps?|{_PLURAL})\b", text):
        raise Unreadable(
            "a line is about one card at a time, so it cannot count them.", "See the words copies and paired."
        )
    if re.search(r"\bplain pairs\b", text):
        raise InputError("`plain pairs` has two readings, as the other card of the pair may be a trump or not.")


def _with_ranks_compared(text: str, may_be_a_count: bool) -> str:
    """The text with a comparison of `rank` for each rank that it names."""
    for forms, sign in RANK_LIMITS.items():
        text = re.sub(rf"\b({_RANK}|\d+|[jqka]) or (?:{forms})\b", rf"rank {sign} \1", text)
    text = re.sub(rf"\b({_RANK}) of trumps?\b", r"trump \1", text)
    if not may_be_a_count:
        # A sign with no number word before it is about the rank, as in "trumps below a jack".
        text = re.sub(r"(^ *|\b(?:trump|plain) +)(?=[<>]=? )", r"\1rank ", text)
    after_a_sign = rf"(?P<sign>[<>=] ?)(?P<rank>{_RANK})"
    text = re.sub(after_a_sign, lambda match: f"{match['sign']}{_rank_of(match['rank'])}", text)
    by_itself = rf"\b(?:{_RANK})(?! ?[<>=!])"
    return re.sub(by_itself, lambda match: f"rank == {_rank_of(match[0])}", text)


def rephrased_description(text: str) -> str:
    _check_description(text)
    may_be_a_count = bool(re.search(r"[<>=] ?\d", text))  # as in: trump > 2
    for form, word in CARD_FORMS.items():
        text = re.sub(form, word, text)
    text = " ".join(text.split())
    text = _with_signs(text)
    return _with_ranks_compared(text, may_be_a_count)


def _with_digits(text: str) -> str:
    """The text with "2" for "two", and with "<= 2 cards" for "2 cards or fewer"."""
    before_a_noun = rf"\b(?:{_NUMBER_NAME})\b(?= (?:or|plain|cards?|trumps?|points?)\b)"
    text = re.sub(before_a_noun, lambda match: str(NUMBERS[match[0]]), text)
    for forms, sign in NUMBER_LIMITS.items():
        text = re.sub(rf"\b(\d+)((?: \w+)?) or (?:{forms})\b", rf"{sign} \1\2", text)
    return text


def _holders_in(phases: list[str]) -> dict[str, str]:
    """Maps each pattern for a holder of cards to the prefix of its words, as "you|i" to the "my" of `my_cards`."""
    holders = dict(HOLDERS)
    # In a line for only one role, your rival is always the same player.
    if set(phases) == {"defend"}:
        holders["(?:the )?attacker"] = "rival"
    elif phases and "defend" not in phases:
        holders["(?:the )?defender"] = "rival"
    holders["stock"] = "stock"
    holders["table"] = "table"
    return holders


def _comparison_for(holder: str, match: re.Match[str]) -> str:
    """The comparison for a match of `_HAS_SO_MANY`, such as "my_cards == 2" for "you have 2 cards"."""
    number = match["number"]
    singular = match["things"].rstrip("s").replace(" ", "_")
    things = f"{singular}s"
    if holder == "rival" and things != "cards":
        raise Unreadable(f"rival_{things} is not simply what your rival has.", "See: durak-sim words")
    if things in ("trumps", "plain_cards") and not match["sign"] and number != "0":
        raise InputError(f"`{number} {match['things']}` may mean exactly or at least that many.")
    name = "stock" if holder == "stock" and things == "cards" else f"{holder}_{things}"
    sign = match["sign"] if match["sign"] else "=="
    return f"{name} {sign} {number}"


def _with_holdings_compared(text: str, forms: str, holder: str) -> str:
    return re.sub(rf"\b(?:{forms}) {_HAS_SO_MANY}", lambda match: _comparison_for(holder, match), text)


def rephrased_condition(text: str, phases: list[str]) -> str:
    for form, word in POSITION_FORMS.items():
        text = re.sub(form, word, text)
    text = _with_signs(text)
    text = _with_digits(text)
    for forms, holder in _holders_in(phases).items():
        text = _with_holdings_compared(text, forms, holder)
    text = re.sub(r"\b(?:is|are) not (?=-?\d)", "!= ", text)
    return re.sub(r"\b(?:is|are) (?=-?\d)", "== ", text)
