"""The ways in which people type a line. Each is declared here once, and is put into the form that the grammar reads.

Only what has one meaning is here, and the manual lists it. What is merely likely is in `LIKELY`, and is offered in a
message. No form is to be added: each new one has brought a misreading with it.
"""

import re
from functools import partial
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted

PHASE_FORMS = {
    "lead": "lead|leading|open",
    "set": "set|add to (?:the|your) lead",
    "throw": "(?:throw|throwing|toss|tossing)(?:[ _]in)?",
    "pile": "(?:pile|piling)(?:[ _]on)?",
    "defend": "defend|defending|defence|defense|beat|beating|cover",
    "attack": "attack|attacking",
}
PREFER = "prefer|play|use|choose|spend|waste|give|dump|shed"
AVOID = "avoid|keep|save|hold back|hold on to|hold onto|hold|hoard"
DENIAL = "never|don'?t|do not"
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
    "(?:for|until|till) the (?:end ?game|end_game)": "until stock == 0",
}
LINKS = "if|when|while|once|as long as|until|unless"
_LINK = re.compile(rf"\b(only )?({LINKS})\b")

RANK_NAMES = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
_RANK = rf"(?:{'|'.join(RANK_NAMES)})(?:e?s)?\b|\d+'?s\b"
_PLURAL = rf"(?:non_?)?trumps|pairs|singles|triples|cards|(?:{'|'.join(RANK_NAMES)})e?s|\d+'?s"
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
    r"\b(?:singles|unpaired)\b": "single",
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
    "exactly|(?:only|just)(?= (?:one|1) card)": "==",
}
HOLDERS = {"you|i": "my", "(?:your |my )?partner": "partner", "(?:your |my |the )?(?:rival|opponent)": "rival"}
NUMBERS = {"no": 0, "zero": 0, "one": 1} | {name: value for value, name in enumerate(RANK_NAMES[:9], 2)}
# In a condition.
POSITION_FORMS = {
    r"\b(?:the )?(?:stock|deck|talon) (?:is )?(?:not empty|isn't empty|lasts|remains|has cards)\b": "stock > 0",
    r"\b(?:the )?(?:stock|deck|talon) (?:is )?(?:empty|gone|out|runs out|has run out)\b": "stock == 0",
    r"\b(?:the )?(?:stock|deck|talon)\b": "stock",
    r"\bthe table\b": "table",
    r"\b(?:you|i) (?:only have trumps|have only[ _]trumps)(?: left)?\b": "my_plain_cards == 0",
    r"\bonly trumps\b": "only_trumps",
    r"\b(?:you|i) have a trump\b": "my_trumps > 0",
    r"\bno plain card (?:works|beats it|can be played)\b": "only_trumps",
}
# What was probably meant, by what was typed.
LIKELY = {
    rf"^only (.+?) (?={LINKS}|in the)": r"\1 only ",
    r"\bnever ever\b": "never",
    r"^opening\b": "lead",
    r"\bcheap(?:est)? (?=(?!(?:and|or|card|that|you|i)\b)\w)": "lowest ",
    r"\bdear(?:est)? (?=(?!(?:and|or|card)\b)\w)": "highest ",
    r"\bplain pairs\b": "plain_pair",
    r"\bsingletons?\b": "suit_length == 1",
    r"\b(for|until|till) the end\b(?! game)": r"\1 the endgame",
    r"\b(?:only|just) (?=\d|one|two|three|four|five|six)": "at most ",
    r"\b(have|hold|has) (?=(?!no\b|a\b|0|only\b)\w+ (?:trump|plain))": r"\1 at least ",
    r"\b(?:you|i) (?:can'?t|cannot) beat (?:them all|everything|all(?: the)? cards)\b": "lost_anyway",
    r"(?<=: )always\b(?= if|$)": "avoid pass",
    r"\b(?:low|lower|small|smallest|weak|weakest)\b": "lowest",
    r"\b(?:high|higher|big|biggest|strong|strongest)\b": "highest",
    r"(?<!take) (?:over|before|rather than|instead of|to) \w+(?: cards?)?(?=$| if\b| when\b)": "",
    r"\b(?:the )?same suit\b": "plain",
    r"\b(?:early(?: on| in the game)?|in the early game|at the start)\b": "if stock > 0",
    r"\b(?:late(?: in the game)?|at the end)\b": "if stock == 0",
}


class Condition(NamedTuple):
    link: str  # one of LINKS
    text: str
    is_in_front: bool  # of the verb


class Parts(NamedTuple):
    """A line in the grammar's words."""

    phases: list[str]
    prefers: bool
    description: str
    conditions: list[Condition]
    only_then: bool = False  # it says `only if`, so it tells what not to do otherwise
    only_those: bool = False  # it says `only` before the cards
    unless_forced: bool = False  # it ends on words such as `unless you must`
    keeps_one: bool = False  # it says `keep a` or the like


def _phases_in(text: str) -> list[str]:
    found = re.findall(rf"\b(?:{_PHASE})\b", text)
    return [next(name for name, forms in PHASE_FORMS.items() if re.fullmatch(forms, one)) for one in found]


def advice_words() -> set[str]:
    """The words with which a line says what to do, or when."""
    forms = [*PHASE_FORMS, "open|toss|beat|cover|defence|defense|take|pick|pass|transfer", PREFER, AVOID, LINKS]
    first_words = {form.split()[0] for group in forms for form in group.split("|")} - {"as"}
    return first_words | {"never", "don't", "dont", "not", "no", "always", "only", "everything", "anything", "endgame"}


def _why_it_has_no_advice(text: str) -> str:
    """The cause for a line in which no phase and verb were found."""
    before, colon, after = (part.strip() for part in text.partition(":"))
    if colon and not re.fullmatch(rf"(?:(?:when|if|while|on|in) (?:you )?)?{_PHASES}", before):
        return f"{quoted(before)} is no phase. Before the colon stands lead, set, throw, pile, defend or attack."
    if colon:
        instead = f", and not {quoted(after.split()[0])}" if after else ""
        return f"after the colon it needs a verb, such as prefer or avoid{instead}."
    verb = re.search(rf"\b(?:(?:{DENIAL}) )?(?:{_PHASE}|{_MOVE}|{PREFER}|{AVOID})\b", text)
    if not verb:
        return "it names no move, as it has no verb such as lead, throw in, pile on or take."
    if verb.start() > 0:
        return (
            f"a line starts with its phase, its verb or an `if`, and not with {quoted(text[: verb.start()].strip())}."
        )
    return f"it does not say in which phase `{verb[0]}` is meant. Put lead:, throw:, pile: or defend: before it."


def _conditions_in(text: str, is_in_front: bool) -> tuple[str, list[Condition], bool]:
    """What stands before the first link, the conditions, and whether one of them has `only`."""
    first, *pieces = _LINK.split(text)
    linked = zip(pieces[1::3], pieces[2::3], strict=True)
    conditions = [Condition(link, part.strip(" ,"), is_in_front) for link, part in linked]
    return first.strip(" ,"), conditions, any(pieces[::3])


def _phases_of(found: re.Match[str], move: str) -> list[str]:
    phases, verbs = (_phases_in(found[key] or "") for key in ("phases", "verbs"))
    narrows_the_attack = phases == ["attack"] and "defend" not in verbs
    if phases and verbs and {*phases} != {*verbs} and not narrows_the_attack:
        raise InputError(
            "it names two different phases. Keep the one before the colon, and go on with prefer or avoid."
        )
    return verbs or phases or (["defend"] if move in ("take", "transfer") else [])


def parts_in(text: str) -> Parts:
    """Splits a line in small letters."""
    found = _ADVICE.fullmatch(text)
    if not found or found["rest"].startswith(":"):
        raise InputError(_why_it_has_no_advice(text))
    move = next((name for name, forms in MOVES.items() if re.fullmatch(forms, found["move"] or "")), "")
    if not (phases := _phases_of(found, move)):
        raise InputError(_why_it_has_no_advice(text[found.end("before") + 1 :].strip() if found["before"] else text))
    if found["denial"] and found["avoid"]:
        raise InputError(f"`{found['denial']} {found['avoid']}` has two readings. Write prefer, or leave the line out.")
    prefers = not (found["denial"] or found["avoid"])
    rest = found["rest"]
    if prefers and re.search(r"\bfor the end", rest):
        raise InputError("only what you keep can be kept for the endgame. Write avoid, or `in the endgame`.")
    for forms, condition in STAGE_FORMS.items():
        rest = re.sub(rf"\b(?:{forms})\b", condition, rest)
    rest, idle_ends = re.subn(rf",? ?\b(?:{IDLE_ENDS[prefers]})(?=$|,? (?:{LINKS})\b)", "", rest)
    description, conditions, only_then = _conditions_in(rest, False)
    conditions += _conditions_in(found["before"] or "", True)[1]
    if only_then and (not prefers or len(conditions) > 1):
        raise InputError("`only` has two readings here. Say what to avoid, and when.")
    parts = Parts(phases, prefers, description, conditions, only_then)

    if found["verbs"] and description in ("", "everything", "anything"):
        if description == "everything" and (not prefers or only_then):
            raise InputError("to hold back from `everything` may mean from some cards, or from all. Name the cards.")
        return parts._replace(description="take" if phases == ["defend"] else "pass", prefers=not prefers)
    could_be_theirs = move or (found["verbs"] and ("defend" in phases or "attack" in phases))
    if description and could_be_theirs and not (found["with"] and move in ("", "transfer")):
        raise InputError(
            f"in `{found['move'] or found['verbs']} {description}` the card could be "
            "theirs or yours. Write prefer or avoid for your own."
        )
    description, only_those = re.subn(r"^(?:only|just) (?!cards? (?:of|in))|\bonly$", "", description)
    return parts._replace(
        description=f"{move} {description}".strip(),
        only_those=bool(only_those),
        unless_forced=bool(idle_ends) and not prefers,
        keeps_one=found["avoid"] not in (None, "avoid") and bool(re.match(r"an? ", description)),
    )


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


def _joins_two_kinds(text: str) -> bool:
    """Whether `and` stands between nouns, as in "trumps and aces". Between adjectives it has one reading."""
    sides = [re.sub(r"[<>=!]+ ?\w+", "", side).strip("( ") for side in re.split(r"\band\b", text)]
    nouns = [side for side in sides if re.search(rf"\b(?:{_PLURAL}|{_RANK})|^(?:an?|the|your|my|any) ", side)]
    has_a_plural = any(re.search(rf"\b(?:{_PLURAL})\b", side) for side in nouns)
    may_be_a_noun = any(re.search(r"\b(?:trump|single|pair|card)$", side) for side in sides if side not in nouns)
    return len(nouns) > 1 or (has_a_plural and may_be_a_noun)


def description_in_words(text: str) -> str:
    """A description in the grammar's words. A rank by its name becomes a comparison."""
    if _joins_two_kinds(text):
        raise InputError(
            "`and` between two kinds of card has two readings, as one card must fit all of a line. Write or."
        )
    count = rf"\d+|one|{'|'.join(RANK_NAMES[:9])}"
    if re.search(rf"(?<![<>=] )(?<![<>=])\b(?:{count}) (?:plain )?(?:cards?|trumps?|{_PLURAL})\b", text):
        raise InputError(
            "a line is about one card at a time, so it cannot count them. See the words copies and paired."
        )
    if re.search(r"\bplain pairs\b", text):
        raise InputError("`plain pairs` has two readings, as the other card of the pair may be a trump or not.")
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
    holders = dict(HOLDERS)
    if phases and ({*phases} == {"defend"} or "defend" not in phases):  # your rival is then always the same one
        holders["(?:the )?" + ("attacker" if "defend" in phases else "defender")] = "rival"
    for form, word in POSITION_FORMS.items():
        text = re.sub(form, word, text)
    text = _with_signs(text)
    text = re.sub(
        rf"\b({'|'.join(NUMBERS)})\b(?= (?:or|plain|cards?|trumps?|points?)\b)",
        lambda found: str(NUMBERS[found[1]]),
        text,
    )
    for way, sign in (("more", ">="), ("fewer|less", "<=")):
        text = re.sub(rf"\b(\d+)((?: \w+)?) or (?:{way})\b", rf"{sign} \1\2", text)
    amount = r"(?:ha(?:s|ve)|holds?) (?:([<>=]=?) )?(\d+) (cards?|trumps?|plain cards?|points?)(?: left)?\b"

    def counted(whose: str, found: re.Match[str]) -> str:
        thing = f"{found[3].rstrip('s')}s".replace(" ", "_")
        if whose == "rival" and thing != "cards":
            raise InputError(f"rival_{thing} is not simply what your rival has. See: durak-sim words")
        if thing in ("trumps", "plain_cards") and not found[1] and found[2] != "0":
            raise InputError(f"`{found[2]} {found[3]}` may mean exactly or at least that many.")
        return (
            f"{'stock' if (whose, thing) == ('stock', 'cards') else f'{whose}_{thing}'} {found[1] or '=='} {found[2]}"
        )

    for forms, whose in (holders | {"stock": "stock", "table": "table"}).items():
        text = re.sub(rf"\b(?:{forms}) {amount}", partial(counted, whose), text)
    return re.sub(r"\b(?:is|are) (not )?(?=-?\d)", lambda found: "!= " if found[1] else "== ", text)
