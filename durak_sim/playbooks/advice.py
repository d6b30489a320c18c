"""A line as a card player would say it, such as "Don't pile on trumps"."""

import re
from dataclasses import replace

from durak_sim.common.wording import plural
from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import (
    DENIED_SIGNS,
    PHASE_NAMES,
    Comparison,
    Expression,
    Line,
    Name,
    Not,
    names_in,
    parts_of,
)
from durak_sim.playbooks.reach import fits_every_card
from durak_sim.playbooks.sentences import AMOUNTS, IN_AN_ATTACK, RANK_AMOUNTS, RANK_NAMES, in_words
from durak_sim.playbooks.word import RANK
from durak_sim.playbooks.words import NAMES, PASS_WORD

VERBS = {
    Phase.LEAD: "lead",
    Phase.SET: "add",
    Phase.THROW: "throw in",
    Phase.PILE: "pile on",
    Phase.DEFEND: "defend with",
}
PASSES = {Phase.SET: "add nothing to your lead", Phase.THROW: "throw in nothing", Phase.PILE: "pile on nothing"}
# What follows "a card", where the word is true and where it is false. For a number, {} is the amount.
WHICH = {
    "paired": ("from a pair", "that has no pair"),
    "plain_pair": ("from a plain pair", "that is not from a plain pair"),
    "cheapest": ("that is your cheapest card", "other than your cheapest card"),
    "dearest": ("that is your dearest card", "other than your dearest card"),
    "longest_suit": ("from your longest plain suit", "from outside your longest plain suit"),
    "top_of_suit": ("that is your highest of its suit", "that is not your highest of its suit"),
    "on_table": ("of a rank on the table", "of a new rank"),
    "beatable": ("that they could beat", "that they cannot beat"),
    "beatable_in_suit": ("that they could beat in its suit", "that they cannot beat in its suit"),
    "known_beater": ("that you know they can beat in its suit", "with no known answer in its suit"),
    "surely_beaten": ("that you know they can beat", "with no known answer"),
    "hardest": ("that is hardest to beat", "other than the cheap card that is hardest to beat"),
    "covered": ("that has answers, all of which you can match", "with no answer or one that you cannot match"),
    "covered_in_suit": (
        "whose every answer in its suit you can match",
        "with an answer in its suit that you cannot match",
    ),
    "live_rank": ("of a rank that they could hold", "of a rank that they cannot hold"),
    "rival_has_rank": ("of a rank that you know they hold", "of a rank that they are not known to hold"),
    "partner_has_rank": (
        "of a rank that you know your partner holds",
        "of a rank that your partner is not known to hold",
    ),
    "inviting": ("that lets them throw in a new rank", "that lets them throw in nothing new"),
    "quietest": ("that lets them throw in least", "other than the cheap card that lets them throw in least"),
    "risky": ("that invites one you cannot beat", "that invites nothing you cannot beat"),
    "risky_in_suit": (
        "that invites one you cannot beat in its suit",
        "that invites nothing you cannot beat in its suit",
    ),
    "dearer_by": ("{} above your cheapest play", "as cheap as your cheapest play"),
    "copies": ("of a rank in which you hold {}", ""),
    "suit_length": ("from a suit in which you hold {}", ""),
    "beaters": ("that {} of its suit could beat", ""),
    "invites": ("that lets them throw in {}", "that lets them throw in nothing new"),
}
QUIETEST_IN_AN_ATTACK = (
    "that is least likely to bring a new rank of theirs",
    "other than the cheap card that is least likely to bring a new rank of theirs",
)
# What a player says for short.
SHORTER = {
    r"\ba card that is (an? \w+ or (?:higher|lower))": r"\1",
    r"\ba card that is your (cheapest|dearest) card(?=$|;)": r"your \1 card",
    r"(?<!than )(?<!as )\bthe stock has cards": "the stock lasts",
    r"\bthe only cards that you can play are trumps": "you can play only trumps",
    r"\byou hold at most 1 rank of which they could beat every card": "all your ranks but one have an unbeatable card",
    r"\byou hold no ranks of which they could beat every card": "all your ranks have an unbeatable card",
}
# A defender still has a card when you are asked for one, but an attacker may have none.
SHORTER_IN_AN_ATTACK = {r"\byour rival holds at most 1 card": "your rival is down to one card"}
SUPERLATIVES = (("hardest", True), ("quietest", True))
ADJECTIVES = {
    ("cheap", True): "cheap",
    ("cheap", False): "dear",
    ("hardest", True): "cheap",
    ("quietest", True): "cheap",
}


def _reworded(text: str, wordings: dict[str, str]) -> str:
    for form, wording in wordings.items():
        text = re.sub(form, wording, text)
    return text


def _fact(part: Expression) -> tuple[str, bool] | None:
    """A word that is true or false, and which of the two the part claims."""
    name = part.part if isinstance(part, Not) else part
    if type(name) is not Name:
        return None
    word, is_opposite = NAMES[name.name]
    return word.name, is_opposite == isinstance(part, Not)


def _which(part: Expression, attacking: bool) -> str:
    """The words that follow "a card", or nothing if the part has none."""
    name = part.part if isinstance(part, Not) else part
    if attacking and isinstance(name, Name) and name.word.name in IN_AN_ATTACK:
        if name.name == "quietest":
            return QUIETEST_IN_AN_ATTACK[name is not part]
        return f"that {in_words(part, attacking=True).removeprefix('it ')}"
    if fact := _fact(part):
        return WHICH[fact[0]][not fact[1]] if fact[0] in WHICH else ""
    if not (isinstance(name, Comparison) and name.word.about_a_card):
        return ""
    sign = DENIED_SIGNS[name.sign] if name is not part else name.sign
    word = name.word
    if isinstance(name.value, str):
        return {"==": "of the rank of the card to beat"}.get(sign, "") if word.unit == RANK else ""
    if word.unit == RANK:
        return f"that is {RANK_AMOUNTS[sign].format(RANK_NAMES.get(name.value, f'a {name.value}'))}"
    if (sign, name.value) in (("==", 0), ("<=", 0), ("<", 1)):
        return WHICH[word.name][1] or WHICH[word.name][0].format(f"no {word.unit}")
    if (word.name, sign) == ("dearer_by", "<="):
        return f"within {plural(name.value, word.unit)} of your cheapest play"
    return WHICH[word.name][0].format(AMOUNTS[sign].format(plural(name.value, word.unit)))


def _any_cards(line: Line, attacking: bool) -> str:
    """The words for a description of any shape."""
    assert line.description
    said = in_words(line.description, attacking=attacking)
    if line.extreme:
        return f"{_extreme(line)} card, counting a card only if {said}"
    thing = "move" if any(name.word is PASS_WORD for name in names_in(line.description)) else "card"
    said = f"that {said.removeprefix('it ')}" if re.fullmatch(r"it is(?!.* (or|and) (?!is )).*", said) else f"if {said}"
    return f"a {thing} {said}"


def _extreme(line: Line) -> str:
    """It picks among the cards that can be played, which only in a lead are all."""
    return f"your {line.extreme}" if line.phases == {Phase.LEAD} else f"your {line.extreme} playable"


def _joined(clauses: list[str]) -> str:
    """All that follows "a card". Without a comma or `and`, a clause would seem to speak of the noun just before it."""
    relative = [clause for clause in clauses if clause.startswith(("that ", "whose "))]
    parts = [" and ".join(relative), *(clause for clause in clauses if clause not in relative)]
    return ",".join(f" {part}" for part in parts if part)


def _cards(line: Line, attacking: bool) -> str:
    """The cards that the line is about."""
    parts = parts_of(line.description)
    is_the_one = any(_fact(part) in SUPERLATIVES for part in parts)
    if is_the_one and (len(parts) > 1 or line.extreme):  # it would seem to be the best among the others' cards
        return _any_cards(line, attacking)
    noun = "card"
    adjectives = list[str]()
    clauses = list[str]()
    for part in parts:
        fact = _fact(part) or ("", True)
        clause = _which(part, attacking)
        if fact[0] == "trump" and noun == "card":
            noun = "trump" if fact[1] else "plain card"
        elif not (clause or fact in ADJECTIVES):
            return _any_cards(line, attacking)
        adjectives += [ADJECTIVES[fact]] if fact in ADJECTIVES else []
        clauses += [clause] if clause else []
    which = _joined(clauses)
    if noun == "trump" and (rank := re.fullmatch(r" that is an? (\w+)", which)) and not (adjectives or line.extreme):
        return f"the {rank[1]} of trumps"
    words = " ".join([*dict.fromkeys(adjectives), noun])
    if line.extreme:
        return f"{_extreme(line)} {words}{which}"
    return f"{words}s" if not (line.prefers or which) else f"{'the' if is_the_one else 'a'} {words}{which}"


def _doing(line: Line) -> str:
    phases = sorted(line.phases, key=list(VERBS).index)
    *first, last = ["attack with"] if line.phases == PHASE_NAMES["attack"] else [VERBS[phase] for phase in phases]
    verbs = f"{', '.join(first)} or {last}" if first else last
    if fits_every_card(line) and Phase.LEAD not in phases:
        line = replace(line, prefers=not line.prefers, description=Name(PASS_WORD.name))
    move = _fact(line.description) if line.description and not line.extreme else None
    if move in (("transfer", True), ("show", True)):
        verb = "transfer" if move[0] == "transfer" else "show the trump to transfer"
        return f"{verb} if you can" if line.prefers else f"don't {verb}"
    if move == (PASS_WORD.name, True):
        if line.prefers:
            return ", and ".join(PASSES.get(phase, "take the cards") for phase in phases if phase != Phase.LEAD)
        return "don't take unless you must" if phases == [Phase.DEFEND] else f"{verbs} a card whenever you can"
    cards = _cards(line, attacking=Phase.DEFEND not in phases)
    if line.prefers:
        return f"{verbs} {cards}"
    may_take = Phase.DEFEND in phases and not any(name.word is PASS_WORD for name in names_in(line.description))
    return f"don't {verbs} {cards}{'; take if need be' if may_take else ''}"


def _in_each_role(line: Line) -> list[Line]:
    """The line, or one for the attack and one for the defence if a word of it is said otherwise in the two."""
    attack = line.phases - {Phase.DEFEND}
    differs = any(name.word.name in IN_AN_ATTACK for name in names_in(line.description))
    if not (differs and attack and attack != line.phases):
        return [line]
    return [replace(line, phases=attack), replace(line, phases=frozenset([Phase.DEFEND]))]


def sentence_of(line: Line) -> str:
    sentence = "; and ".join(_reworded(_doing(one), SHORTER) for one in _in_each_role(line))
    if line.condition:
        words = {name.word.name for name in names_in(line.condition)}
        condition = _reworded(in_words(line.condition), SHORTER)
        if Phase.DEFEND not in line.phases:
            condition = _reworded(condition, SHORTER_IN_AN_ATTACK)
        is_early = words <= {"stock", "stock_after"} and not any(
            one in condition for one in ("empty", "most", "fewer", "exactly", "will")
        )
        sentence = f"{'while' if is_early else 'if'} {condition}, {sentence}"
    return f"{sentence[0].upper()}{sentence[1:]}."
