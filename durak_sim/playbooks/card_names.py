"""The cards that a line is about, as a card player would name them, such as "a plain card from a pair"."""

from dataclasses import dataclass, field
from typing import NamedTuple

from durak_sim.common.wording import plural
from durak_sim.game.state import Phase
from durak_sim.playbooks.amounts import amount_of, rank_amount, rank_name
from durak_sim.playbooks.claims import Amount, Claim, Fact, Relation, SimpleClaim, claim_of, simple_claim
from durak_sim.playbooks.lines import Line, names_the_pass, parts_of
from durak_sim.playbooks.phrases import Phrase, worded
from durak_sim.playbooks.sentences import phrase_of
from durak_sim.playbooks.word import RANK
from durak_sim.playbooks.wordings import Voice


class Clause(NamedTuple):
    """Words that follow "a card", and the claim that they make."""

    phrase: Phrase
    claim: SimpleClaim


def _which_in_an_attack(claim: SimpleClaim, voice: Voice) -> Phrase:
    declared = claim.word.in_advice.which_in_an_attack
    if declared and isinstance(claim, Fact):
        return worded(declared.choose(claim.is_true))
    return phrase_of(claim, voice).as_relative()


def _which_amount(claim: Amount) -> Phrase:
    advice = claim.word.in_advice
    unit = claim.word.unit
    if unit == RANK:
        return worded(advice.which, rank_amount(claim.sign, claim.value))
    if claim.is_none:
        return worded(advice.which_not) if advice.which_not else worded(advice.which, Phrase(f"no {unit}"))
    if claim.sign == "<=" and advice.which_at_most:
        return worded(advice.which_at_most, Phrase(plural(claim.value, unit)))
    return worded(advice.which, amount_of(claim.sign, claim.value, unit))


def _which(claim: SimpleClaim, voice: Voice) -> Phrase | None:
    """The words that follow "a card" to make this claim, or None if the claim's word declares no such words."""
    advice = claim.word.in_advice
    if not advice.which:
        return None
    if Voice.IN_AN_ATTACK in voice and claim.word.differs_in_an_attack:
        return _which_in_an_attack(claim, voice)
    if isinstance(claim, Fact):
        return worded(advice.which) if claim.is_true else worded(advice.which_not)
    if isinstance(claim, Relation):
        if claim.sign == "==" and advice.which_equals:
            return worded(advice.which_equals, worded(claim.other.wording(voice).subject))
        return None
    return _which_amount(claim)


@dataclass
class CardName:
    """The pieces of a name such as "a cheap trump from a pair"."""

    noun_fact: Fact | None = None  # gives a noun in the place of "card"
    adjectives: list[str] = field(default_factory=list)
    relative_clauses: list[Clause] = field(default_factory=list)
    other_clauses: list[Clause] = field(default_factory=list)

    def add(self, claim: SimpleClaim, voice: Voice) -> bool:
        """Adds the pieces that make this claim, and returns whether there are any."""
        adjective = ""
        if isinstance(claim, Fact):
            advice = claim.word.in_advice
            if advice.noun.choose(claim.is_true) and not self.noun_fact:
                self.noun_fact = claim
                return True
            adjective = advice.adjective.choose(claim.is_true)
        if adjective and adjective not in self.adjectives:
            self.adjectives.append(adjective)

        if which := _which(claim, voice):
            clauses = self.relative_clauses if which.is_relative else self.other_clauses
            clauses.append(Clause(which, claim))
        return bool(adjective or which)

    @property
    def clauses(self) -> list[Clause]:
        """The clauses in the order in which they are said."""
        return self.relative_clauses + self.other_clauses

    @property
    def noun(self) -> str:
        fact = self.noun_fact
        return fact.word.in_advice.noun.choose(fact.is_true) if fact else "card"

    def later_clauses(self) -> str:
        """All clauses after the first, each after a comma or `and`, so that none seems to describe the last noun."""
        text = ""
        for clause in self.clauses[1:]:
            separator = " and" if clause.phrase.is_relative else ","
            text += f"{separator} {clause.phrase.text}"
        return text

    def without_article(self) -> str:
        text = " ".join([*self.adjectives, self.noun])
        if not self.clauses:
            return text
        first = self.clauses[0]
        return f"{text} {first.phrase.text}{self.later_clauses()}"


def _is_superlative(claim: SimpleClaim | None) -> bool:
    return isinstance(claim, Fact) and claim.is_true and claim.word.in_advice.is_superlative


def _card_name(line: Line, voice: Voice) -> CardName | None:
    """The pieces for all parts of the line's description, or None if some part cannot be said as a piece."""
    parts = parts_of(line.description)
    name = CardName()
    for part in parts:
        claim = simple_claim(part)
        if _is_superlative(claim) and (len(parts) > 1 or line.extreme):
            return None  # it would seem to be the best among the cards that the rest describes
        if claim is None or not name.add(claim, voice):
            return None
    return name


def _name_by_itself(claim: Claim) -> str:
    """A name such as "your cheapest card" for a description that is just this claim, or "" if the word has none."""
    if isinstance(claim, Fact) and claim.is_true:
        return claim.word.in_advice.by_itself
    return ""


def _short_name(name: CardName) -> str:
    """What a player says in place of "a card that is ...", such as "a queen or higher". For most names it is empty."""
    if name.adjectives or not name.clauses:
        return ""
    claim = name.clauses[0].claim
    is_alone = len(name.clauses) == 1
    if not (isinstance(claim, Amount) and claim.word.unit == RANK):
        return _name_by_itself(claim) if is_alone and not name.noun_fact else ""
    if not name.noun_fact and claim.sign in ("<=", ">="):
        # The rank has become the noun, so the next clause is the first, and needs no "and".
        return rank_amount(claim.sign, claim.value).text + name.later_clauses().removeprefix(" and")
    if name.noun_fact and name.noun_fact.is_true and is_alone and claim.sign == "==":
        return name.noun_fact.word.in_advice.by_rank.format(rank_name(claim.value))
    return ""


def _your_extreme(line: Line) -> str:
    """Words such as "your lowest playable". A lead needs no "playable", as any card can be led."""
    if line.phases == {Phase.LEAD}:
        return f"your {line.extreme}"
    return f"your {line.extreme} playable"


def _any_cards(line: Line, voice: Voice) -> str:
    """The words for a description of any shape."""
    assert line.description
    claim = claim_of(line.description)
    phrase = phrase_of(claim, voice)
    if line.extreme:
        return f"{_your_extreme(line)} card, counting a card only if {phrase.text}"
    if name := _name_by_itself(claim):
        return name
    noun = "move" if names_the_pass(line.description) else "card"
    if phrase.says_what_it_is and not phrase.has_a_link:
        return f"a {noun} {phrase.as_relative().text}"
    return f"a {noun} if {phrase.text}"


def cards_of(line: Line) -> str:
    """The words for the line's cards: a name built from pieces if possible, and else a form such as "a card if ..."."""
    voice = Voice.FOR_SHORT
    if Phase.DEFEND not in line.phases:
        voice |= Voice.IN_AN_ATTACK
    name = _card_name(line, voice)
    if name is None:
        return _any_cards(line, voice)
    if line.extreme:
        return f"{_your_extreme(line)} {name.without_article()}"
    if short_name := _short_name(name):
        return short_name
    if not (line.prefers or name.clauses):
        return f"{name.without_article()}s"
    is_the_best = any(_is_superlative(clause.claim) for clause in name.clauses)
    article = "the" if is_the_best else "a"
    return f"{article} {name.without_article()}"
