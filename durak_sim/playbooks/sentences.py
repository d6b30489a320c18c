"""Conditions and descriptions in plain English."""

import re
from collections.abc import Sequence
from dataclasses import replace

from durak_sim.common.wording import plural
from durak_sim.playbooks.lines import (
    DENIED_SIGNS,
    Comparison,
    Expression,
    Joined,
    Not,
)
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.words import NAMES, WORDS

THEY = "They are the defender, or all your opponents when you defend. What they could hold follows from counting cards."
AMOUNTS = {"<": "fewer than {}", "<=": "at most {}", "==": "exactly {}", ">=": "at least {}", ">": "more than {}"}
AMOUNTS["!="] = "more or fewer than {}"
RANK_AMOUNTS = {"<": "below {}", "<=": "{} or lower", "==": "{}", "!=": "not {}", ">=": "{} or higher", ">": "above {}"}
RANK_NAMES = {8: "an 8", 11: "a jack", 12: "a queen", 13: "a king", 14: "an ace"}
# For two numbers: the first one's amount, and the word that leads to the second.
RELATIONS = {"<": ("fewer", "than"), "<=": ("no more", "than"), "==": ("as many", "as"), ">": ("more", "than")}
RELATIONS |= {">=": ("at least as many", "as"), "!=": ("more or fewer", "than")}
# A defender throws nothing in, so in an attack these words tell of the ranks that they could hold.
IN_AN_ATTACK = {
    "inviting": ("it brings a new rank that they could hold", "it brings no new rank that they could hold"),
    "quietest": (
        "it is the cheap card that is least likely to bring a new rank of theirs",
        "it is not the cheap card that is least likely to bring a new rank of theirs",
    ),
    "risky": (
        "it brings a new rank in which they could hold a card that you cannot beat",
        "it brings no new rank in which they could hold a card that you cannot beat",
    ),
    "risky_in_suit": (
        "it brings a new rank in which they could hold a card that you cannot beat in its suit",
        "it brings no new rank in which they could hold a card that you cannot beat in its suit",
    ),
    "invites": ("it brings {} that they could hold", "it brings no new rank that they could hold"),
}
THIRD_PERSON = {"you hold": "it holds", "you have": "it has", "you are": "it is", "you do": "it does", "your": "its"}
THIRD_PERSON["you"] = "it"


def _listed(word: Word) -> dict[str, str]:
    says = word.says.format("of rank N" if word.unit == RANK else f"N {word.unit}s")
    return {
        "name": word.name,
        "about": "a card" if word.about_a_card else "the position",
        "kind": "rank" if word.unit == RANK else "number" if word.unit else "fact",
        "opposite": word.opposite,
        "sentence": f"{says[0].upper()}{says[1:]}. {word.note}".strip(),
    }


def listed_words() -> list[dict[str, str]]:
    """The rows of `durak-sim words` and of the manual's table."""
    return list(map(_listed, WORDS))


def _as_said(word: Word, attacking: bool) -> Word:
    if not (attacking and word.name in IN_AN_ATTACK):
        return word
    says, denies = IN_AN_ATTACK[word.name]
    return replace(word, says=says, denies=denies)


def _new_rank_of_theirs(sign: str, value: int) -> str:
    """`invites` in an attack. It is 0 for a rank on the table, so a claim that allows 0 is said by its denial."""
    allows_none = {"<": value > 0, "<=": True, "==": value == 0, "!=": value != 0, ">=": value == 0, ">": False}[sign]
    amount = AMOUNTS[DENIED_SIGNS[sign] if allows_none else sign].format(plural(value, "card"))
    return f"it brings {'no' if allows_none else 'a'} new rank of which they could hold {amount}"


def _compared(comparison: Comparison, denied: bool, attacking: bool) -> str:
    word = _as_said(comparison.word, attacking)
    value = comparison.value
    sign = DENIED_SIGNS[comparison.sign] if denied else comparison.sign
    if word.unit == RANK:
        if isinstance(value, str) and word.about_a_card and sign in ("==", "!="):
            return f"it {'has' if sign == '==' else 'does not have'} the rank of the card to beat"
        other = NAMES[value][0].says.removesuffix(" is {}") if isinstance(value, str) else RANK_NAMES.get(value)
        return word.says.format(RANK_AMOUNTS[sign].format(other or f"a {value}"))
    if isinstance(value, str):
        (amount, link) = RELATIONS[sign]
        second = NAMES[value][0]
        than = second.says.format(f"{second.unit}s").removesuffix(f" holds {word.unit}s")
        return f"{word.says.format(f'{amount} {word.unit}s')} {link} {than}"
    if word.below_zero:
        return _signed(word, sign, value)
    if (sign, value) in (("==", 0), ("<=", 0), ("<", 1)):
        return word.denies or word.says.format(f"no {word.unit}s")
    is_of_a_new_rank = attacking and word.name == "invites"
    if (sign, value) in (("!=", 0), (">", 0), (">=", 1)):
        if is_of_a_new_rank:
            return IN_AN_ATTACK["inviting"][0]
        if word.name == "dearer_by":
            return word.says.format("at least 1 rank")
        return word.says.format(f"a {word.unit}" if word.name != "stock" else "cards")
    if is_of_a_new_rank:
        return _new_rank_of_theirs(sign, value)
    return word.says.format(AMOUNTS[sign].format(plural(value, word.unit)))


def _signed(word: Word, sign: str, value: int) -> str:
    """The words for a number that may be negative, such as "your side is not behind"."""
    if sign in ("==", "!="):
        said = (
            (word.says if value > 0 else word.below_zero).format(f"exactly {plural(abs(value), word.unit)}")
            if value
            else word.denies
        )
        return said if sign == "==" else re.sub(r" (is|are) ", r" \1 not ", said, count=1)
    least = value + (sign in (">", "<="))  # the claim is that it reaches this, or that it does not
    says, amount = (word.says, least) if least > 0 else (word.below_zero, 1 - least)
    said = says.removesuffix(" by {}") if amount == 1 else says.format(f"at least {plural(amount, word.unit)}")
    return said if (sign[0] == ">") == (least > 0) else said.replace(" is ", " is not ", 1)


def _between(lower: Expression, upper: Expression) -> str:
    """The words for two limits on one number, or nothing if these are no such limits."""
    if not (isinstance(lower, Comparison) and isinstance(upper, Comparison) and lower.word is upper.word):
        return ""
    if lower.sign[0] + upper.sign[0] != "><" or isinstance(lower.value, str) or isinstance(upper.value, str):
        return ""
    least = lower.value + (lower.sign == ">")
    most = upper.value - (upper.sign == "<")
    is_range = least < most and lower.word.unit != RANK and not lower.word.below_zero and lower.name != "invites"
    return lower.word.says.format(f"{least} to {most} {lower.word.unit}s") if is_range else ""


def _parts_in_words(parts: Sequence[Expression], denied: bool, all_hold: bool, attacking: bool) -> list[str]:
    if not parts:
        return []
    both = _between(*parts[:2]) if all_hold and len(parts) > 1 else ""
    first = both or in_words(parts[0], denied, inner=True, attacking=attacking)
    return [first, *_parts_in_words(parts[2 if both else 1 :], denied, all_hold, attacking)]


def in_words(expression: Expression, denied: bool = False, inner: bool = False, attacking: bool = False) -> str:
    """An `inner` part of a longer one has brackets. `attacking` says that the card is not a defender's."""
    if isinstance(expression, Not):
        return in_words(expression.part, not denied, inner, attacking)
    if isinstance(expression, Joined):
        link = {"and": "or", "or": "and"}[expression.link] if denied else expression.link
        parts = _parts_in_words(expression.parts, denied, expression.link == "and" and not denied, attacking)
        first, *rest = parts
        if all(part.startswith("it is ") for part in parts):
            rest = [part.removeprefix("it ") for part in rest]
        text = f" {link} ".join([first, *rest])
        return f"({text})" if inner else text
    if isinstance(expression, Comparison):
        text = _compared(expression, denied, attacking)
    else:
        word, is_opposite = NAMES[expression.name]
        said = _as_said(word, attacking)
        text = said.denies if denied != is_opposite else said.says
    return f"({text})" if inner and ", or " in text else text


def of_another(sentence: str) -> str:
    """The same about a strategy, and not to the reader."""
    return re.sub(rf"\b({'|'.join(THIRD_PERSON)})\b", lambda found: THIRD_PERSON[found[0]], sentence)
