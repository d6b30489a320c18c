"""How one move differs from another, in the words of playbooks. It describes, and proves nothing."""

from itertools import count

from durak_sim.game.cardsets import ALL, rank_of
from durak_sim.game.notation import SHOW, TRANSFER, Move
from durak_sim.game.state import DEFEND
from durak_sim.playbooks.lines import Comparison, Line, Name, names_in
from durak_sim.playbooks.sentences import in_words
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.words import NAMES
from durak_sim.views.view import View

# The most telling come first. Of those that share a group, only the first that differs is said.
IN_ATTACK = (
    ("trump",),
    ("paired",),
    ("beatable", "surely_beaten", "beatable_in_suit", "known_beater"),
    ("covered", "covered_in_suit"),
    ("partner_has_rank", "live_rank", "rival_has_rank"),
    ("longest_suit",),
)
IN_DEFENCE = (("trump",), ("risky", "inviting", "risky_in_suit", "rival_has_rank"), ("paired",), ("top_of_suit",))
# Of a card that had better been kept, or been played.
BY_ITSELF = {False: ("trump", "paired", "beatable_in_suit"), True: ("trump", "inviting")}


def _phrase(name: str, view: View, move: Move) -> str:
    word = NAMES[name][0]
    return word.says if word.meaning(view) & move & ALL else word.denies


def phrases_for(view: View, worse: Move, better: Move) -> list[str]:
    """What is true of the better card and not of the worse. If one move has no card, they are about the other's."""
    defending = view.phase == DEFEND
    if not (worse and better):
        return [_phrase(name, view, worse or better) for name in BY_ITSELF[defending]]
    found = []
    if passes_on := (better ^ worse) & (TRANSFER | SHOW):
        found.append("it passes the attack on" if better & passes_on else "it beats the card")
    for group in IN_DEFENCE if defending else IN_ATTACK:
        pairs = ((_phrase(name, view, better), _phrase(name, view, worse)) for name in group)
        found += [own for own, other in pairs if own != other][:1]
    if steps := rank_of(better & ALL) - rank_of(worse & ALL):
        found.append("it is higher" if steps > 0 else "it is lower")
    return found


def description(phrases: list[str], worse: Move, better: Move) -> str:
    """A description made of at most two of the phrases."""
    said = ", and ".join(phrases[:2])
    if not said:
        return "the two cards differ only in their suits"
    return said if worse and better else f"it {'plays a' if better else 'keeps the'} card ({said})"


def _value_of(word: Word, view: View, move: Move) -> int:
    if not word.about_a_card:
        return int(word.meaning(view))
    if not word.unit:
        return bool(word.meaning(view) & move & ALL)
    return next(least for least in count() if not word.meaning(view, least + 1) & move & ALL or least > 52)


def facts_for(line: Line, view: View, card: Move) -> list[str]:
    """What each word of a line comes to in a position, and for one card there."""
    names = [*names_in(line.condition), *names_in(line.description)]
    compared = [NAMES[name.value][0] for name in names if isinstance(name, Comparison) and isinstance(name.value, str)]
    facts = []
    for word in dict.fromkeys([*(name.word for name in names), *compared]):
        if not word.names_moves and (card or not word.about_a_card):
            value = _value_of(word, view, card)
            fact = Comparison(word.name, "==", value) if word.unit else Name(word.name)
            told = in_words(fact, denied=not (word.unit or value), attacking=view.phase != DEFEND)
            facts.append(told.replace("exactly ", ""))
    return facts
