"""How one move differs from another, in the words of playbooks. This does not prove why a move is better."""

from collections.abc import Sequence

from durak_sim.game.cardsets import ALL, rank_of
from durak_sim.game.notation import SHOW, TRANSFER, Move
from durak_sim.game.state import DEFEND
from durak_sim.playbooks.claims import Amount, Claim, Fact
from durak_sim.playbooks.lines import Line, words_in
from durak_sim.playbooks.sentences import phrase_of
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.wordings import Voice
from durak_sim.playbooks.words import NAMES
from durak_sim.views.view import View

# Groups of words, the most informative first. In a group, only the first word on which two cards differ is said.
IN_ATTACK = (
    ("trump",),
    ("paired",),
    ("beatable", "surely_beaten", "beatable_in_suit", "known_beater"),
    ("covered", "covered_in_suit"),
    ("partner_has_rank", "live_rank", "rival_has_rank"),
    ("longest_suit",),
)
IN_DEFENCE = (("trump",), ("risky", "inviting", "risky_in_suit", "rival_has_rank"), ("paired",), ("top_of_suit",))
# These words describe a single card, when the other move is the pass.
BY_ITSELF_IN_ATTACK = ("trump", "paired", "beatable_in_suit")
BY_ITSELF_IN_DEFENCE = ("trump", "inviting")
MOST_PHRASES = 2  # in one description
MOST_CARDS = 52  # no number about a card exceeds the largest deck


def _is_true_of(word: Word, view: View, move: Move) -> bool:
    return bool(word.meaning(view) & move & ALL)


def _phrase(name: str, view: View, move: Move) -> str:
    word = NAMES[name].word
    return phrase_of(Fact(word, _is_true_of(word, view, move)), Voice.PLAIN).text


def _first_difference(group: Sequence[str], view: View, worse: Move, better: Move) -> str:
    """The better card's phrase for the first word of the group on which the two cards differ, or "" if none does."""
    for name in group:
        word = NAMES[name].word
        if _is_true_of(word, view, better) != _is_true_of(word, view, worse):
            return _phrase(name, view, better)
    return ""


def _differences_of_cards(view: View, worse: Move, better: Move) -> list[str]:
    phrases = []
    if passes_on := (better ^ worse) & (TRANSFER | SHOW):
        phrase = "it passes the attack on" if better & passes_on else "it beats the card"
        phrases.append(phrase)
    groups = IN_DEFENCE if view.phase == DEFEND else IN_ATTACK
    for group in groups:
        if phrase := _first_difference(group, view, worse, better):
            phrases.append(phrase)
    ranks_above = rank_of(better & ALL) - rank_of(worse & ALL)
    if ranks_above > 0:
        phrases.append("it is higher")
    elif ranks_above < 0:
        phrases.append("it is lower")
    return phrases


def phrases_for(view: View, worse: Move, better: Move) -> list[str]:
    """Phrases true of the better card and not of the worse. If one move is the pass, they describe the other's card."""
    if worse and better:
        return _differences_of_cards(view, worse, better)
    card = worse if worse else better
    names = BY_ITSELF_IN_DEFENCE if view.phase == DEFEND else BY_ITSELF_IN_ATTACK
    return [_phrase(name, view, card) for name in names]


def description(phrases: list[str], worse: Move, better: Move) -> str:
    """A description made of the first few phrases."""
    if not phrases:
        return "the two cards differ only in their suits"
    said = ", and ".join(phrases[:MOST_PHRASES])
    if worse and better:
        return said
    if better:
        return f"it plays a card ({said})"
    return f"it keeps the card ({said})"


def _number_of_card(word: Word, view: View, card: Move) -> int:
    """The word's number for this card, found by raising the threshold until the card no longer fits."""
    number = 0
    while number <= MOST_CARDS and word.meaning(view, number + 1) & card & ALL:
        number += 1
    return number


def _true_claim(word: Word, view: View, card: Move) -> Claim:
    """The claim that gives a word's value in a position, or for one card there."""
    if not word.about_a_card:
        value = int(word.meaning(view))
    elif word.unit:
        value = _number_of_card(word, view, card)
    else:
        value = _is_true_of(word, view, card)
    return Amount(word, "==", value) if word.unit else Fact(word, bool(value))


def facts_for(line: Line, view: View, card: Move) -> list[str]:
    """Phrases that give the value of each word of the line in this position. Words about a card describe `card`."""
    voice = Voice.REPORTING
    if view.phase != DEFEND:
        voice |= Voice.IN_AN_ATTACK
    distinct_words = dict.fromkeys(words_in(line.condition, line.description))
    facts = []
    for word in distinct_words:
        if word.names_moves or (word.about_a_card and not card):
            continue
        facts.append(phrase_of(_true_claim(word, view, card), voice).text)
    return facts
