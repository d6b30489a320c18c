"""The terms of our sentences that a player may not know, or may know in another sense, with what they mean."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from durak_sim.rules import Rules


class Term(NamedTuple):
    name: str
    pattern: str  # finds it in a sentence, whatever the case
    meaning: str
    in_a_duel: str = ""  # its meaning between two players, if that is simpler


TERMS = (
    Term("Add", r"\badd\b", "is to lead more cards of that rank at once, before the defender answers."),
    Term(
        "Throw in",
        r"\bthrow in\b",
        "is to give the defender another card, of a rank that is on the table, while they are still beating cards.",
    ),
    Term(
        "Pile on",
        r"\bpile on\b",
        "is to give the defender more cards after they have given up and will take the table. It is not throwing in.",
    ),
    Term("Attack with", r"\battack with\b", "is to lead, to throw in, or to give more cards to a defender who takes."),
    Term(
        "They",
        r"\b(they|them|their|theirs)\b",
        "are the defender when you attack, and all your opponents when you defend.",
        "are your opponent.",
    ),
    Term(
        "Your rival",
        r"\brival\b",
        "is the defender when you attack, and the player who led when you defend.",
        "is your opponent.",
    ),
    Term("The attacker", r"\battacker\b", "is the player who led, and not one who only throws in."),
    # The meanings of the other terms in this pattern speak of plain cards.
    Term("A plain card", r"\b(plain|cheap|dear|cheapest|dearest|wastes)\b", "is one that is not a trump."),
    Term("A pair", r"\bpair\b", "is two or more cards of one rank in your hand."),
    Term("A high card", r"\bhigh cards?\b", "is a trump, a jack, a queen, a king or an ace."),
    Term(
        "Cheap",
        r"\b(cheap|dear)\b",
        "cards are all the plain cards that you can play. If there is none, your lowest trump that works is cheap.",
    ),
    Term("Cheapest", r"\b(cheapest|dearest)\b", "is the lowest in rank, with every plain card below every trump."),
    Term("Ranks", r"\bcheapest play\b", "are counted upwards, with the lowest trump one above a plain ace."),
    Term("To waste", r"\bwastes\b", "a trump is to play one when you could play a plain card."),
    Term(
        "What they took",
        r"\bthey (took|did not take)\b",
        "is every card that you saw go into their hand, and that they have not played since.",
    ),
    Term(
        "Known",
        r"\bknown?\b",
        "cards are those that you saw go into somebody's hand, and that they have not played since.",
    ),
    Term(
        "By counting",
        r"\bknow (of|they)\b|\bthey are (not )?known\b|\bknown to be\b",
        "you also know all their cards once no unseen card can be anywhere else.",
    ),
    Term(
        "Could and cannot",
        r"\bcould\b|\bthey cannot\b(?! beat with)|\blets them\b"
        r"|\bunbeatable\b|\banswers?\b|\binvites\b|\bhardest\b|\blikely\b",
        "go by counting. They could hold any card, unless you have seen that it is somewhere else.",
    ),
    Term("An answer", r"\banswers?\b", "to your card is a card that beats it and that they could hold."),
    Term("To match", r"\bcan(not)? match\b", "an answer is to hold its rank, so that you could throw in on it."),
    Term(
        "New",
        r"\bnew\b|\bthrow in least\b|\binvites\b",
        "means of a rank that is not yet on the table. If you defend with such a rank, they may throw in the cards of "
        "it that they could hold.",
    ),
    Term("The stock", r"\bstock\b", "is the pile from which you draw, with the face-up trump."),
    Term("A bout", r"\bbout\b", "is one attack and its defence. After it, everyone draws."),
)


def terms_in(sentences: Iterable[str], rules: Rules) -> dict[str, str]:
    """The meaning of each term that these sentences use. A meaning follows its term to make a sentence."""
    text = " ".join(sentences)
    meanings = {}
    for term in TERMS:
        if re.search(term.pattern, text, re.IGNORECASE):
            is_simpler = rules.players == 2 and term.in_a_duel
            meanings[term.name] = term.in_a_duel if is_simpler else term.meaning
    return meanings
