"""Conditions and descriptions in plain English, put together from the wordings that their words declare."""

from typing import NamedTuple

from durak_sim.playbooks.amounts import RANK_AMOUNTS, amount_of, rank_amount
from durak_sim.playbooks.claims import Amount, Claim, Fact, Group, Range, Relation, claim_of
from durak_sim.playbooks.lines import DENIED_SIGNS, Expression
from durak_sim.playbooks.phrases import Phrase, capitalised, worded
from durak_sim.playbooks.word import RANK, Word
from durak_sim.playbooks.wordings import Counted, SignedWordings, Voice
from durak_sim.playbooks.words import WORDS


class Comparative(NamedTuple):
    """The words that compare two numbers, as in "you hold fewer cards than your rival"."""

    amount: str  # its gap is for the first number's unit
    link: str  # leads to the second number


THEY = "They are the defender, or all your opponents when you defend. What they could hold follows from counting cards."
COMPARATIVES = {
    "<": Comparative("fewer {}", "than"),
    "<=": Comparative("no more {}", "than"),
    "==": Comparative("as many {}", "as"),
    "!=": Comparative("more or fewer {}", "than"),
    ">=": Comparative("at least as many {}", "as"),
    ">": Comparative("more {}", "than"),
}


def _listed(word: Word) -> dict[str, str]:
    if word.unit == RANK:
        kind = "rank"
        amount = "of rank N"
    elif word.unit:
        kind = "number"
        amount = f"N {word.unit}s"
    else:
        kind = "fact"
        amount = ""
    sentence = f"{capitalised(word.plain_wording.says.format(amount))}."
    if word.note:
        sentence += f" {word.note}"
    return {
        "name": word.name,
        "about": "a card" if word.about_a_card else "the position",
        "kind": kind,
        "opposite": word.opposite,
        "memory": word.needs.typed,
        "sentence": sentence,
    }


def listed_words() -> list[dict[str, str]]:
    """The rows of `durak-sim words` and of the manual's table."""
    return [_listed(word) for word in WORDS]


def _fact(fact: Fact, voice: Voice) -> Phrase:
    wording = fact.word.wording(voice)
    return worded(wording.says) if fact.is_true else worded(wording.denies)


def _exact_signed_amount(claim: Amount, signs: SignedWordings, voice: Voice) -> Phrase:
    """The phrase for `==` or `!=` on a number that may be negative, such as "the points are not level"."""
    is_true = claim.sign == "=="
    if claim.value == 0:
        return worded(signs.zero.choose(is_true))
    side = signs.above_zero if claim.value > 0 else signs.below_zero
    amount = amount_of("==", abs(claim.value), claim.word.unit, voice)
    return Phrase(f"{side.choose(is_true)} by {amount.text}")


def _signed_limit(claim: Amount, signs: SignedWordings) -> Phrase:
    """The phrase for a limit on a number that may be negative, such as "your side is not behind"."""
    # Every limit claims that the number reaches `least`, or that it does not.
    least = claim.value + 1 if claim.sign in (">", "<=") else claim.value
    reaches = claim.sign in (">", ">=")
    if least > 0:
        side = signs.above_zero.choose(reaches)
        distance = least
    else:
        side = signs.below_zero.choose(not reaches)
        distance = 1 - least
    if distance == 1:
        return worded(side)
    amount = amount_of(">=", distance, claim.word.unit)
    return Phrase(f"{side} by {amount.text}")


def _allows_zero(claim: Amount) -> bool:
    if claim.sign in ("==", ">="):
        return claim.value == 0
    if claim.sign in ("!=", "<"):
        return claim.value != 0
    return claim.sign == "<="


def _counted_amount(claim: Amount, counted: Counted, voice: Voice) -> Phrase:
    """The phrase for a number with a `Counted` wording. A claim that allows 0 is said by denying all other amounts."""
    if _allows_zero(claim):
        other_amounts = amount_of(DENIED_SIGNS[claim.sign], claim.value, counted.unit, voice)
        return worded(counted.there_is.no, other_amounts)
    return worded(counted.there_is.yes, amount_of(claim.sign, claim.value, counted.unit, voice))


def _unsigned_amount(claim: Amount, voice: Voice) -> Phrase:
    """The phrase for a number that is never negative. Special wordings, as for 0, come before the general one."""
    wording = claim.word.wording(voice)
    unit = claim.word.unit
    if claim.is_none:
        return worded(wording.denies) if wording.denies else worded(wording.says, Phrase(f"no {unit}s"))
    if claim.is_some:
        return worded(wording.some) if wording.some else worded(wording.says, Phrase(f"a {unit}"))
    if wording.at_most_one and claim.compares("<=", 1):
        return worded(wording.at_most_one)
    if wording.counted:
        return _counted_amount(claim, wording.counted, voice)
    return worded(wording.says, amount_of(claim.sign, claim.value, unit, voice))


def _amount(claim: Amount, voice: Voice) -> Phrase:
    wording = claim.word.wording(voice)
    if claim.word.unit == RANK:
        return worded(wording.says, rank_amount(claim.sign, claim.value))
    if wording.signs is None:
        return _unsigned_amount(claim, voice)
    if claim.sign in ("==", "!="):
        return _exact_signed_amount(claim, wording.signs, voice)
    return _signed_limit(claim, wording.signs)


def _relation_of_ranks(claim: Relation, voice: Voice) -> Phrase:
    wording = claim.word.wording(voice)
    other = worded(claim.other.wording(voice).subject)
    if wording.equals and claim.sign in ("==", "!="):
        return worded(wording.equals.choose(claim.sign == "=="), other)
    return worded(wording.says, worded(RANK_AMOUNTS[claim.sign], other))


def _relation_of_numbers(claim: Relation, voice: Voice) -> Phrase:
    comparative = COMPARATIVES[claim.sign]
    amount = worded(comparative.amount, Phrase(f"{claim.word.unit}s"))
    other_wording = claim.other.wording(voice)
    if other_wording.subject and claim.other.unit == claim.word.unit:
        other = worded(other_wording.subject)
    else:
        other = worded(other_wording.says, Phrase(f"{claim.other.unit}s"))
    return worded(claim.word.wording(voice).says, amount).followed_by(comparative.link, other)


def _range(claim: Range, voice: Voice) -> Phrase:
    amount = Phrase(f"{claim.least} to {claim.most} {claim.word.unit}s")
    return worded(claim.word.wording(voice).says, amount)


def _group(group: Group, voice: Voice) -> Phrase:
    """The parts joined by `and` or `or`. Parts that all start with "it is" share one "it": "it is ... and is ..."."""
    link = f" {group.link} "
    parts = [phrase_of(part, voice) for part in group.parts]
    all_start_alike = all(part.says_what_it_is and not part.needs_brackets for part in parts)
    if all_start_alike and Voice.OF_ANOTHER not in voice:  # in that voice "it" is the strategy
        predicate = link.join(part.predicate for part in parts)
        has_a_link = any(part.has_a_link for part in parts)
        return Phrase(f"it {predicate}", predicate, says_what_it_is=True, has_a_link=has_a_link, needs_brackets=True)
    text = link.join(part.beside_others() for part in parts)
    return Phrase(text, has_a_link=True, needs_brackets=True)


def phrase_of(claim: Claim, voice: Voice) -> Phrase:
    if isinstance(claim, Group):
        return _group(claim, voice)
    if isinstance(claim, Fact):
        return _fact(claim, voice)
    if isinstance(claim, Amount):
        return _amount(claim, voice)
    if isinstance(claim, Range):
        return _range(claim, voice)
    if claim.word.unit == RANK:
        return _relation_of_ranks(claim, voice)
    return _relation_of_numbers(claim, voice)


def in_words(expression: Expression, voice: Voice = Voice.PLAIN) -> str:
    return phrase_of(claim_of(expression), voice).text
