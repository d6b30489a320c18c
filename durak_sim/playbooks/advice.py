"""A line as a card player would say it, such as "Don't pile on trumps"."""

from dataclasses import replace

from durak_sim.game.state import Phase
from durak_sim.playbooks.card_names import cards_of
from durak_sim.playbooks.claims import Amount, Claim, Fact, Group, Relation, claim_of, simple_claim
from durak_sim.playbooks.lines import ATTACK, DEFENCE, Expression, Line, Name, names_in, names_the_pass
from durak_sim.playbooks.phrases import capitalised
from durak_sim.playbooks.reach import fits_every_card
from durak_sim.playbooks.sentences import phrase_of
from durak_sim.playbooks.word import Word
from durak_sim.playbooks.wordings import Voice
from durak_sim.playbooks.words import PASS_WORD

# A line's phases are said in this order.
VERBS = {
    Phase.LEAD: "lead",
    Phase.SET: "add",
    Phase.THROW: "throw in",
    Phase.PILE: "pile on",
    Phase.DEFEND: "defend with",
}
# A lead has no pass.
PASSES = {
    Phase.SET: "add nothing to your lead",
    Phase.THROW: "throw in nothing",
    Phase.PILE: "pile on nothing",
    Phase.DEFEND: "take the cards",
}


def _verbs_of(line: Line) -> str:
    if line.phases == ATTACK:
        return "attack with"
    *others, last = [verb for phase, verb in VERBS.items() if phase in line.phases]
    if not others:
        return last
    return f"{', '.join(others)} or {last}"


def _move_named_by(line: Line) -> Word | None:
    """The word for a kind of move, such as `transfer`, if the line's description says that and nothing else."""
    if line.description is None or line.extreme:
        return None
    claim = simple_claim(line.description)
    if isinstance(claim, Fact) and claim.is_true and claim.word.names_moves:
        return claim.word
    return None


def _advice_on_passing(line: Line) -> str:
    if line.prefers:
        passes = [words for phase, words in PASSES.items() if phase in line.phases]
        return ", and ".join(passes)
    if line.phases == DEFENCE:
        return "don't take unless you must"
    return f"{_verbs_of(line)} a card whenever you can"


def _advice_on_cards(line: Line) -> str:
    playing = f"{_verbs_of(line)} {cards_of(line)}"
    if line.prefers:
        return playing
    if Phase.DEFEND in line.phases and not names_the_pass(line.description):
        return f"don't {playing}; take if need be"
    return f"don't {playing}"


def _what_to_do(line: Line) -> str:
    """The advice without its condition. It is about cards, about the pass, or about a move such as a transfer."""
    if fits_every_card(line) and Phase.LEAD not in line.phases:
        # To prefer every card is to avoid the pass, and the other way round.
        line = replace(line, prefers=not line.prefers, description=Name(PASS_WORD.name))
    move = _move_named_by(line)
    if move is None:
        return _advice_on_cards(line)
    if move is PASS_WORD:
        return _advice_on_passing(line)
    verb = move.in_advice.verb
    return f"{verb} if you can" if line.prefers else f"don't {verb}"


def _in_each_role(line: Line) -> list[Line]:
    """The line, split into an attack line and a defence line if one of its words has different wordings in the two."""
    attack = line.phases & ATTACK
    has_both_roles = bool(attack) and Phase.DEFEND in line.phases
    if has_both_roles and any(name.word.differs_in_an_attack for name in names_in(line.description)):
        return [replace(line, phases=attack), replace(line, phases=DEFENCE)]
    return [line]


def _follows_while(claim: Claim) -> bool:
    """Whether a condition is said after "while" and not after "if", as in "while the stock lasts"."""
    if isinstance(claim, Group):
        return all(_follows_while(part) for part in claim.parts)
    if not claim.word.follows_while:
        return False
    if isinstance(claim, Amount):
        return claim.is_some or claim.sign in (">", ">=")
    if isinstance(claim, Relation):
        return claim.sign not in ("<", "!=")
    return True


def _when(condition: Expression, phases: frozenset[Phase]) -> str:
    voice = Voice.FOR_SHORT
    if Phase.DEFEND not in phases:
        voice |= Voice.FOR_SHORT_IN_AN_ATTACK
    claim = claim_of(condition)
    link = "while" if _follows_while(claim) else "if"
    return f"{link} {phrase_of(claim, voice).text}"


def sentence_of(line: Line) -> str:
    sentence = "; and ".join(_what_to_do(role) for role in _in_each_role(line))
    if line.condition:
        sentence = f"{_when(line.condition, line.phases)}, {sentence}"
    return f"{capitalised(sentence)}."
