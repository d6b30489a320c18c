"""The ways in which people type a line. Each is declared here once, and is put into the form that the grammar reads.

Only what has one meaning is here. What is merely likely is in `LIKELY`, and is offered in a message.
"""

import re
from functools import partial
from typing import NamedTuple

from durak_sim.errors import InputError

PHASE_FORMS = {
    "lead": "lead|leading|open|opening",
    "set": "set|add to (?:the|your) lead",
    "throw": "(?:throw|throwing|toss|tossing)(?:[ _]in)?",
    "pile": "(?:pile|piling)(?:[ _]on)?",
    "defend": "defend|defending|defence|defense|beat|beating|cover",
    "attack": "attack|attacking",
}
PREFER = "prefer|play|use|choose|spend|waste|give|dump|shed|get rid of"
AVOID, DENIAL = "avoid|keep|save|hold back|hold on to|hold onto|hold|hoard", "never|don'?t|do not"
MOVES = {"take": "take(?: the (?:cards|table|attack))?|pick up(?: the cards)?", "pass": "pass", "transfer": "transfer"}
_PHASE = "|".join(PHASE_FORMS.values())
_PHASES = rf"(?:{_PHASE})\b(?:(?:\s*[,/]\s*|\s+)(?:and |or )?(?:{_PHASE})\b)*"
_MOVE = "|".join(MOVES.values())
_ADVICE = re.compile(
    rf"""(?:(?:(?:when|if|while|on|in)\ (?:you\ )?)?(?P<phases>(?-x:{_PHASES}))\s*[:,]\s*)?
    (?:(?P<before>(?:if|when|while|once|until|unless)\b[^,]+?)(?:,\s*(?:then\ )?|\ then\ |\ (?=always|never)))?
    (?:always\ |(?P<denial>(?-x:{DENIAL}))\ )?
    (?:(?P<prefer>{PREFER})|(?P<avoid>(?-x:{AVOID}))|(?P<verbs>(?-x:{_PHASES}))|(?P<move>(?-x:{_MOVE})))
    (?P<with>\ with)?\b\s*(?P<rest>.*)""",
    re.VERBOSE,
)
# These say only what `prefer` and `avoid` mean anyway.
IDLE_ENDS = {
    True: r"(?:if|when|whenever) (?:(?:you|i) (?:can|have (?:them|one))|possible)|first|straight away",
    False: r"unless (?:(?:you|i) (?:must|have to)|forced|necessary)|if (?:(?:you|i) can|possible)",
}
# The endgame begins when the stock is empty.
STAGE_FORMS = {
    "(?:in|during) the (?:end ?game|end_game)": "if stock == 0",
    "(?:for|until|till) the (?:end ?game|end_game|end)": "until stock == 0",
}
_LINK = re.compile(r"\b(only )?(if|when|while|once|as long as|until|unless)\b")

RANK_NAMES = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
_RANK = rf"(?:{'|'.join(RANK_NAMES)})(?:e?s)?\b|\d+'?s\b"
# In a description. What is not listed, and is no word, is refused.
CARD_FORMS = {
    r"\b(?:breaking|splitting)(?: up)? (?=(?:a )?pairs?\b)": "",
    r"\b(?:three of a kind|triples?)\b": "copies >= 3",
    r"\bfour of a kind\b": "copies == 4",
    r"\b(?:last|only) cards? (?:of|in) (?:a|its) suit\b": "suit_length == 1",
    r"\bcheapest(?: card)? (?:that (?:beats it|works)|(?:you|i) can play)\b": "dearer_by == 0",
    r"\branks?(?: that)? (?:your |my )?partner (?:picked up|took|is known to hold)\b": "partner_has_rank",
    r"\branks?(?: that)? (?:they|(?:your |my |the )?(?:rival|opponent)) (?:picked up|took)\b": "rival_has_rank",
    r"\b(?:that )?(?:they|(?:your |my |the )?(?:rival|opponent)) (?:can'?t|cannot) beat\b": "unbeatable",
    r"\b(?:non|not a)[ _]?trumps?\b": "plain",
    r"\btrumps\b": "trump",
    r"\bpairs?\b": "paired",
    r"\b(?:singles|singletons?|unpaired)\b": "single",
    r"\b(?:from|of|in) (?:your |my |the )?longest(?: plain |_)suit\b": "longest_suit",
    r"\b(?:ranks? )?(?:that (?:is|are) )?(?:already )?on(?: the |_)table\b": "on_table",
    r"(?<![<>=] )(?<![<>=])\b(?:an?|the|your|my|any)\b(?=\s+\w)(?! (?:and|or)\b)": "",
    r"\bcards?\b": "",
}
SIGN_FORMS = {
    "at least|no fewer than|no less than": ">=",
    "at most|no more than|up to": "<=",
    "more than|greater than|higher than|over(?= \\d)|above": ">",
    "fewer than|less than|lower than|under|below": "<",
    "exactly|only|just": "==",
}
_HOLDERS = {"you|i": "my", "(?:your |my )?partner": "partner", "(?:your |my |the )?(?:rival|opponent)": "rival"}
_NUMBERS = {"no": 0, "zero": 0, "one": 1} | {name: value for value, name in enumerate(RANK_NAMES[:9], 2)}
# In a condition.
POSITION_FORMS = {
    r"\b(?:the )?(?:stock|deck|talon) (?:is )?(?:not empty|isn't empty|lasts|remains|has cards)\b": "stock > 0",
    r"\b(?:the )?(?:stock|deck|talon) (?:is )?(?:empty|gone|out|runs out|has run out)\b": "stock == 0",
    r"\b(?:the )?(?:stock|deck|talon)\b": "stock",
    r"\bthe table\b": "table",
    r"\b(?:you|i) (?:only ha(?:ve|s) trumps|have only_trumps)(?: left)?\b": "my_plain_cards == 0",
    r"\b(?:you|i) have a trump\b": "my_trumps > 0",
    r"\bno plain card (?:works|beats it|can be played)\b": "only_trumps",
    r"\b(?:you|i) (?:can'?t|cannot) beat (?:them all|everything|all(?: the)? cards)\b": "lost_anyway",
}
# What was probably meant, by what was typed.
LIKELY = {
    r"\b(?:low|lower|small|smallest|weak|weakest)\b": "lowest",
    r"\b(?:high|higher|big|biggest|strong|strongest)\b": "highest",
    r"(?<!take) (?:over|before|rather than|instead of|to) \w+(?: cards?)?(?=$| if\b| when\b)": "",
    r"\b(?:the )?same suit\b": "plain",
    r"\b(?:early(?: on| in the game)?|in the early game|at the start)\b": "if stock > 0",
    r"\b(?:late(?: in the game)?|at the end)\b": "if stock == 0",
}


class Parts(NamedTuple):
    """A line in the grammar's words."""

    phases: list[str]
    prefers: bool
    description: str
    conditions: list[tuple[bool, str]]  # each with whether it is denied


def _phases_in(text: str) -> list[str]:
    found = re.findall(rf"\b(?:{_PHASE})\b", text)
    return [next(name for name, forms in PHASE_FORMS.items() if re.fullmatch(forms, one)) for one in found]


def looks_like_advice(text: str) -> bool:
    return bool(_ADVICE.fullmatch(text) or re.search(r"\b(prefer|avoid|if)\b|[<>=]", text))


def parts_in(text: str) -> Parts | None:
    """Splits a line in small letters. It gives nothing if the line has no verb."""
    if not (found := _ADVICE.fullmatch(text)):
        return None
    phases, verbs = (_phases_in(found[key] or "") for key in ("phases", "verbs"))
    move = next((name for name, forms in MOVES.items() if re.fullmatch(forms, found["move"] or "")), "")
    if phases and verbs and {*phases} != {*verbs} and phases != ["attack"]:
        raise InputError(
            "it names two different phases. Keep the one before the colon, and go on with prefer or avoid."
        )
    if found["denial"] and found["avoid"]:
        raise InputError(f"`{found['denial']} {found['avoid']}` has two readings. Write prefer, or leave the line out.")
    prefers = not (found["denial"] or found["avoid"])
    rest = found["rest"]
    for forms, condition in STAGE_FORMS.items():
        rest = re.sub(rf"\b(?:{forms})\b", condition, rest)
    rest = re.sub(rf",? ?\b(?:{IDLE_ENDS[prefers]})(?=$|,? (?:if|when|while|until|unless)\b)", "", rest)
    description, *links = _LINK.split(f"{rest} {found['before'] or ''}")
    conditions = [
        (link in ("until", "unless"), part.strip(" ,")) for link, part in zip(links[1::3], links[2::3], strict=True)
    ]
    if any(links[::3]):
        if not prefers or len(conditions) > 1:
            raise InputError("`only` has two readings here. Say what to avoid, and when.")
        prefers, conditions = False, [(not conditions[0][0], conditions[0][1])]
    phases = verbs or phases or (["defend"] if move in ("take", "transfer") else [])
    description = description.strip(" ,")
    if verbs and description in ("", "everything", "anything"):
        return Parts(phases, not prefers, "take" if verbs == ["defend"] else "pass", conditions)
    if (
        description
        and (move or "defend" in verbs or "attack" in verbs)
        and not (found["with"] and move in ("", "transfer"))
    ):
        raise InputError(
            f"in `{found['move'] or found['verbs']} {description}` the card could be "
            "theirs or yours. Write prefer or avoid for your own."
        )
    return Parts(phases, prefers, f"{move} {description}".strip(), conditions)


def _rank_of(name: str) -> int:
    return (
        int(name.rstrip("'s"))
        if name[0].isdecimal()
        else next(n for n, one in enumerate(RANK_NAMES, 2) if name.startswith(one))
    )


def _with_signs(text: str) -> str:
    for forms, sign in SIGN_FORMS.items():
        text = re.sub(rf"\b(?:is |are )?(?:{forms})\b", sign, text)
    return text


def description_in_words(text: str) -> str:
    """A description in the grammar's words. A rank by its name becomes a comparison."""
    noun = rf"(?:{_RANK}|trumps\b|pairs\b|cards\b)"
    if re.search(rf"\b{noun} and (?:\w+ )?{noun}", text) and not re.search("[<>=]", text):
        raise InputError(
            "`and` between two kinds of card has two readings, as one card must fit all of a line. Write or."
        )
    if re.search(rf"\b(?:{'|'.join(RANK_NAMES[:9])}) (?:cards|trumps|pairs|{'s|'.join(RANK_NAMES)}s)\b", text):
        raise InputError(
            "a line is about one card at a time, so it cannot count them. See the words copies and paired."
        )
    may_be_a_count = re.search(r"[<>=] ?\d", text)  # as in: trump > 2
    for form, word in CARD_FORMS.items():
        text = re.sub(form, word, text)
    text = _with_signs(" ".join(text.split()))
    for way, sign in (("higher|above|better", ">="), ("lower|below", "<=")):
        text = re.sub(rf"\b({_RANK}|\d+|[jqka]) or (?:{way})\b", rf"rank {sign} \1", text)
    text = re.sub(rf"\b({_RANK}) of trumps?\b", r"trump \1", text)
    text = text if may_be_a_count else re.sub(r"(^ *|\b(?:trump|plain) +)(?=[<>]=? )", r"\1rank ", text)
    text = re.sub(rf"([<>=] ?)({_RANK})", lambda found: f"{found[1]}{_rank_of(found[2])}", text)
    return re.sub(rf"\b(?:{_RANK})(?! ?[<>=!])", lambda found: f"rank == {_rank_of(found[0])}", text)


def condition_in_words(text: str, phases: list[str]) -> str:
    """A condition in the grammar's words."""
    holders = dict(_HOLDERS)
    if phases and ({*phases} == {"defend"} or "defend" not in phases):  # your rival is then always the same one
        holders["(?:the )?" + ("attacker" if "defend" in phases else "defender")] = "rival"
    for form, word in POSITION_FORMS.items():
        text = re.sub(form, word, text)
    text = _with_signs(text)
    text = re.sub(
        rf"\b({'|'.join(_NUMBERS)})\b(?= (?:or|plain|cards?|trumps?|points?)\b)",
        lambda found: str(_NUMBERS[found[1]]),
        text,
    )
    for way, sign in (("more", ">="), ("fewer|less", "<=")):
        text = re.sub(rf"\b(\d+)((?: \w+)?) or (?:{way})\b", rf"{sign} \1\2", text)
    amount = r"(?:ha(?:s|ve)|holds?) (?:([<>=]=?) )?(\d+) (cards?|trumps?|plain cards?|points?)(?: left)?\b"

    def counted(whose: str, found: re.Match[str]) -> str:
        thing = f"{found[3].rstrip('s')}s".replace(" ", "_")
        if whose == "rival" and thing != "cards":
            raise InputError(f"rival_{thing} is not simply what your rival has. See: durak-sim words")
        return (
            f"{'stock' if (whose, thing) == ('stock', 'cards') else f'{whose}_{thing}'} {found[1] or '=='} {found[2]}"
        )

    for forms, whose in (holders | {"stock": "stock", "table": "table"}).items():
        text = re.sub(rf"\b(?:{forms}) {amount}", partial(counted, whose), text)
    return re.sub(r"\b(?:is|are) (not )?(?=-?\d)", lambda found: "!= " if found[1] else "== ", text)
