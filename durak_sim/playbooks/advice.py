"""A line as a card player would say it, such as "Don't pile on trumps"."""

import re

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
from durak_sim.playbooks.sentences import AMOUNTS, RANK_AMOUNTS, RANK_NAMES, in_words
from durak_sim.playbooks.word import RANK
from durak_sim.playbooks.words import NAMES, PASS_WORD
from durak_sim.wording import plural

VERBS = {
    Phase.LEAD: "lead",
    Phase.SET: "add",
    Phase.THROW: "throw in",
    Phase.PILE: "pile on",
    Phase.DEFEND: "beat with",
}
PASSES = {Phase.SET: "add nothing to your lead", Phase.THROW: "throw in nothing", Phase.PILE: "pile on nothing"}
# What follows "a card", where the word is true and where it is false. For a number, {} is the amount.
WHICH = {
    "paired": ("from a pair", "that has no pair"),
    "plain_pair": ("from a plain pair", "that is not from a plain pair"),
    "cheapest": ("that is your cheapest", "other than your cheapest"),
    "dearest": ("that is your dearest", "other than your dearest"),
    "longest_suit": ("from your longest plain suit", "from outside your longest plain suit"),
    "top_of_suit": ("that is your highest of its suit", "with a higher one of yours in its suit"),
    "on_table": ("of a rank on the table", "of a new rank"),
    "beatable": ("that they could beat", "that they cannot beat"),
    "beatable_in_suit": ("that they could beat in its suit", "that they cannot beat in its suit"),
    "known_beater": ("that you know they can beat in its suit", "with no known answer in its suit"),
    "surely_beaten": ("that you know they can beat", "with no known answer"),
    "hardest": ("that is hardest to beat", "other than the cheap one that is hardest to beat"),
    "covered": ("whose every answer you can match", "with an answer that you cannot match"),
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
    "quietest": ("that lets them throw in least", "other than the cheap one that lets them throw in least"),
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
# A defender throws nothing in, so in an attack these words tell of the ranks that they could hold.
IN_AN_ATTACK = {
    "that lets them throw in a new rank": "of a new rank that they could hold",
    "that lets them throw in nothing new": "that brings no new rank that they could hold",
    "that lets them throw in least": "whose rank they are least likely to hold",
    r"that lets them throw in at most (\d+) new cards?": r"that brings no rank of which they could hold more than \1",
    r"that lets them throw in (.*) new (cards?)": r"of a new rank of which they could hold \1 \2",
}
# What a player says for short.
SHORTER = {
    r"\ba card that is (an? \w+ or (?:higher|lower))": r"\1",
    r"\ba card that is your (cheapest|dearest)(?=$|;)": r"your \1 card",
    r"\bthe stock has cards": "the stock lasts",
    r"\byour rival holds at most 1 card": "your rival is down to one card",
    r"\bthe only cards that you can play are trumps": "you can play only trumps",
    r"\byou hold at most 1 rank of which they could beat every card": "all your ranks but one have an unbeatable card",
    r"\byou hold no ranks of which they could beat every card": "all your ranks have an unbeatable card",
}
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


def _which(part: Expression) -> str:
    """The words that follow "a card", or nothing if the part has none."""
    if fact := _fact(part):
        return WHICH[fact[0]][not fact[1]] if fact[0] in WHICH else ""
    name = part.part if isinstance(part, Not) else part
    if not (isinstance(name, Comparison) and name.word.about_a_card):
        return ""
    sign, word = DENIED_SIGNS[name.sign] if name is not part else name.sign, name.word
    if isinstance(name.value, str):
        return {"==": "of the rank of the card to beat"}.get(sign, "") if word.unit == RANK else ""
    if word.unit == RANK:
        return f"that is {RANK_AMOUNTS[sign].format(RANK_NAMES.get(name.value, f'a {name.value}'))}"
    if (sign, name.value) in (("==", 0), ("<=", 0), ("<", 1)):
        return WHICH[word.name][1] or WHICH[word.name][0].format(f"no {word.unit}")
    if (word.name, sign) == ("dearer_by", "<="):
        return f"within {plural(name.value, word.unit)} of your cheapest play"
    return WHICH[word.name][0].format(AMOUNTS[sign].format(plural(name.value, word.unit)))


def _any_cards(line: Line) -> str:
    """The words for a description of any shape."""
    assert line.description
    thing = "move" if any(name.word is PASS_WORD for name in names_in(line.description)) else "card"
    said = in_words(line.description)
    said = f"that {said.removeprefix('it ')}" if re.fullmatch(r"it is(?!.* (or|and) (?!is )).*", said) else f"if {said}"
    return f"{f'your {line.extreme}' if line.extreme else 'a'} {thing} {said}"


def _joined(clauses: list[str]) -> str:
    """All that follows "a card". Without a comma or `and`, a clause would seem to speak of the noun just before it."""
    relative = [clause for clause in clauses if clause.startswith(("that ", "whose "))]
    parts = [" and ".join(relative), *(clause for clause in clauses if clause not in relative)]
    return ",".join(f" {part}" for part in parts if part)


def _cards(line: Line) -> str:
    """The cards that the line is about."""
    noun, adjectives, clauses, is_the_one = "card", list[str](), list[str](), False
    for part in parts_of(line.description):
        fact = _fact(part) or ("", True)
        if fact[0] == "trump" and noun == "card":
            noun = "trump" if fact[1] else "plain card"
        elif not (_which(part) or fact in ADJECTIVES):
            return _any_cards(line)
        adjectives += [ADJECTIVES[fact]] if fact in ADJECTIVES else []
        if clause := _which(part):
            clauses.append(clause if Phase.DEFEND in line.phases else _reworded(clause, IN_AN_ATTACK))
        is_the_one |= fact in (("hardest", True), ("quietest", True))
    which = _joined(clauses)
    if noun == "trump" and (rank := re.fullmatch(r" that is an? (\w+)", which)) and not (adjectives or line.extreme):
        return f"the {rank[1]} of trumps"
    words = " ".join([*dict.fromkeys(adjectives), noun])
    if line.extreme:
        return f"your {line.extreme} {words}{which}"
    return f"{words}s" if not (line.prefers or which) else f"{'the' if is_the_one else 'a'} {words}{which}"


def _doing(line: Line) -> str:
    phases = sorted(line.phases, key=list(VERBS).index)
    *first, last = ["attack with"] if line.phases == PHASE_NAMES["attack"] else [VERBS[phase] for phase in phases]
    verbs = f"{', '.join(first)} or {last}" if first else last
    move = _fact(line.description) if line.description and not line.extreme else None
    if move in (("transfer", True), ("show", True)):
        verb = "transfer" if move[0] == "transfer" else "show the trump to transfer"
        return f"{verb} if you can" if line.prefers else f"don't {verb}"
    if move == (PASS_WORD.name, True):
        if line.prefers:
            return ", and ".join(PASSES.get(phase, "take the cards") for phase in phases if phase != Phase.LEAD)
        return "don't take unless you must" if phases == [Phase.DEFEND] else f"{verbs} a card whenever you can"
    ending = "" if phases != [Phase.DEFEND] else "; take instead" if move == ("trump", True) else "; take if need be"
    return f"{verbs} {_cards(line)}" if line.prefers else f"don't {verbs} {_cards(line)}{ending}"


def sentence_of(line: Line) -> str:
    sentence = _reworded(_doing(line), SHORTER)
    if line.condition:
        words = {name.word.name for name in names_in(line.condition)}
        condition = _reworded(in_words(line.condition), SHORTER)
        is_early = words <= {"stock", "stock_after"} and not any(
            one in condition for one in ("empty", "most", "fewer", "exactly", "will")
        )
        sentence = f"{'while' if is_early else 'if'} {condition}, {sentence}"
    return f"{sentence[0].upper()}{sentence[1:]}."
