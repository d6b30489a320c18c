"""Splitting a typed line into its phases, its verb, its description and its conditions."""

import re
from typing import NamedTuple

from durak_sim.common.errors import InputError, quoted
from durak_sim.playbooks.forms import AVOID, DENIAL, IDLE_ENDS, LINKS, MOVES, PHASE_FORMS, PREFER, STAGE_FORMS
from durak_sim.playbooks.slips import Unreadable

_PHASE = "|".join(PHASE_FORMS.values())
_PHASES = rf"(?:{_PHASE})\b(?:(?:\s*[,/]\s*|\s+)(?:and |or )?(?:{_PHASE})\b)*"
_BEFORE_PHASES = "(?:(?:when|if|while|on|in) (?:you )?)?"
_MOVE = "|".join(MOVES.values())
_ADVICE = re.compile(
    # The phases, before a colon or a comma.
    rf"(?:{_BEFORE_PHASES}(?P<phases>{_PHASES})\s*[:,]\s*)?"
    # A condition in front of the verb.
    r"(?:(?P<before>(?:if|when|while|once|until|unless)\b[^,]+?)(?:,\s*(?:then )?| then | (?=always|never)))?"
    rf"(?:always |(?P<denial>{DENIAL}) )?"
    # The verb, which may also be a phase or a move.
    rf"(?:(?P<prefer>{PREFER})|(?P<avoid>{AVOID})|(?P<verbs>{_PHASES})|(?P<move>{_MOVE}))"
    r"(?P<with> with)?\b\s*(?P<rest>.*)"
)
_LINK = re.compile(rf"\b(?P<only>only )?(?P<link>{LINKS})\b")
_ONLY_THOSE = re.compile(r"^(?:only|just) (?!cards? (?:of|in))|\bonly$")


class Condition(NamedTuple):
    link: str  # one of LINKS
    text: str
    is_in_front: bool  # it stands before the verb
    is_after_only: bool


class Parts(NamedTuple):
    """The parts of a line, with its description and its conditions still as they were typed."""

    phases: list[str]
    prefers: bool
    description: str
    conditions: list[Condition]
    only_then: bool = False  # it says `only if`, and so forbids the move where the condition fails
    only_those: bool = False  # it says `only` before the cards
    unless_forced: bool = False  # it ends on words such as `unless you must`
    keeps_one: bool = False  # it says `keep a` or the like


class _Opening(NamedTuple):
    """What a line has in each of the groups of `_ADVICE`, as it was typed. What it lacks is empty."""

    phases: str
    condition: str
    denial: str
    avoid: str
    verbs: str
    move: str
    has_with: bool
    rest: str


def _name_of_form(typed: str, forms_by_name: dict[str, str]) -> str:
    """The name of the first pattern that matches the whole text, or "" if none does."""
    for name, forms in forms_by_name.items():
        if re.fullmatch(forms, typed):
            return name
    return ""


def _phases_in(text: str) -> list[str]:
    spellings = re.findall(rf"\b(?:{_PHASE})\b", text)
    return [_name_of_form(spelling, PHASE_FORMS) for spelling in spellings]


def _slip_at_the_colon(before: str, after: str) -> InputError:
    if not re.fullmatch(_BEFORE_PHASES + _PHASES, before):
        return Unreadable(
            f"{quoted(before)} is no phase.", "Before the colon stands lead, set, throw, pile, defend or attack."
        )
    cause = "after the colon it needs a verb, such as prefer or avoid"
    if not after:
        return InputError(f"{cause}.")
    first_word = after.split()[0]
    return InputError(f"{cause}, and not {quoted(first_word)}.")


def _slip_without_advice(text: str) -> InputError:
    """The error for a line in which no phase and verb were found."""
    before, colon, after = text.partition(":")
    if colon:
        return _slip_at_the_colon(before.strip(), after.strip())
    verb = re.search(rf"\b(?:(?:{DENIAL}) )?(?:{_PHASE}|{_MOVE}|{PREFER}|{AVOID})\b", text)
    if not verb:
        return InputError("it names no move, as it has no verb such as lead, throw in, pile on or take.")
    if verb.start() > 0:
        start = text[: verb.start()].strip()
        return InputError(f"a line starts with its phase, its verb or an `if`, and not with {quoted(start)}.")
    return Unreadable(
        f"it does not say in which phase `{verb[0]}` is meant.", "Put lead:, throw:, pile: or defend: before it."
    )


def _phases_of(opening: _Opening) -> list[str]:
    """The phases that the verbs name, else those before the colon, else "defend" for a take or a transfer."""
    before_the_colon = _phases_in(opening.phases)
    of_the_verbs = _phases_in(opening.verbs)
    narrows_the_attack = before_the_colon == ["attack"] and "defend" not in of_the_verbs
    differ = set(before_the_colon) != set(of_the_verbs)
    if before_the_colon and of_the_verbs and differ and not narrows_the_attack:
        raise InputError(
            "it names two different phases. Keep the one before the colon, and go on with prefer or avoid."
        )
    if of_the_verbs:
        return of_the_verbs
    if before_the_colon:
        return before_the_colon
    is_a_defenders_move = _name_of_form(opening.move, MOVES) in ("take", "transfer")
    return ["defend"] if is_a_defenders_move else []


def _opening_and_phases(text: str) -> tuple[_Opening, list[str]]:
    match = _ADVICE.fullmatch(text)
    if not match or match["rest"].startswith(":"):
        raise _slip_without_advice(text)
    groups = match.groupdict(default="")
    opening = _Opening(
        phases=groups["phases"],
        condition=groups["before"],
        denial=groups["denial"],
        avoid=groups["avoid"],
        verbs=groups["verbs"],
        move=groups["move"],
        has_with=bool(groups["with"]),
        rest=groups["rest"],
    )
    if phases := _phases_of(opening):
        return opening, phases
    if opening.condition:
        text = text[match.end("before") + 1 :].strip()  # without the condition and the comma after it
    raise _slip_without_advice(text)


def _prefers(opening: _Opening) -> bool:
    if opening.denial and opening.avoid:
        raise Unreadable(
            f"`{opening.denial} {opening.avoid}` has two readings.", "Write prefer, or leave the line out."
        )
    return not (opening.denial or opening.avoid)


def _with_stages_as_conditions(text: str, prefers: bool) -> str:
    """The text with a condition for each stage of the game, such as "if stock == 0" for "in the endgame"."""
    if prefers and re.search(r"\bfor the end", text):
        raise Unreadable("only what you keep can be kept for the endgame.", "Write avoid, or `in the endgame`.")
    for forms, condition in STAGE_FORMS.items():
        text = re.sub(rf"\b(?:{forms})\b", condition, text)
    return text


def _before_any_link(text: str) -> str:
    link = _LINK.search(text)
    end = link.start() if link else len(text)
    return text[:end].strip(" ,")


def _conditions_in(text: str, is_in_front: bool) -> list[Condition]:
    """A condition for each link, such as `if` or `unless`, with all the text up to the next link."""
    conditions = []
    for link in _LINK.finditer(text):
        condition = _before_any_link(text[link.end() :])
        conditions.append(Condition(link["link"], condition, is_in_front, is_after_only=bool(link["only"])))
    return conditions


def _as_advice_on_passing(parts: Parts) -> Parts:
    """Rewrites a line that names no cards as advice on the pass: "never throw in" becomes "throw: prefer pass"."""
    if parts.description == "everything" and (not parts.prefers or parts.only_then):
        raise InputError("to hold back from `everything` may mean from some cards, or from all. Name the cards.")
    passing = "take" if parts.phases == ["defend"] else "pass"
    prefers_passing = not parts.prefers
    return Parts(parts.phases, prefers_passing, passing, parts.conditions, parts.only_then)


def _check_whose_card(opening: _Opening, parts: Parts) -> None:
    """Refuses a line such as "beat trumps", whose cards could be those of the other player."""
    if opening.move:
        verb = opening.move
        is_yours = opening.has_with and _name_of_form(opening.move, MOVES) == "transfer"
    elif opening.verbs and ("defend" in parts.phases or "attack" in parts.phases):
        verb = opening.verbs
        is_yours = opening.has_with
    else:
        return
    if parts.description and not is_yours:
        raise Unreadable(
            f"in `{verb} {parts.description}` the card could be theirs or yours.", "Write prefer or avoid for your own."
        )


def _as_advice_on_cards(opening: _Opening, parts: Parts) -> Parts:
    _check_whose_card(opening, parts)
    cards, times_only = _ONLY_THOSE.subn("", parts.description)
    move = _name_of_form(opening.move, MOVES)
    says_keep = opening.avoid not in ("", "avoid")
    return parts._replace(
        description=f"{move} {cards}".strip(),
        only_those=times_only > 0,
        keeps_one=says_keep and cards.startswith(("a ", "an ")),
    )


def parts_in(text: str) -> Parts:
    """Splits a line, which must already be in lower case, into its parts."""
    opening, phases = _opening_and_phases(text)
    prefers = _prefers(opening)
    rest = _with_stages_as_conditions(opening.rest, prefers)
    rest, idle_ends = re.subn(rf",? ?\b(?:{IDLE_ENDS[prefers]})(?=$|,? (?:{LINKS})\b)", "", rest)

    conditions = _conditions_in(rest, is_in_front=False)
    only_then = any(condition.is_after_only for condition in conditions)
    conditions += _conditions_in(opening.condition, is_in_front=True)
    if only_then and (not prefers or len(conditions) > 1):
        raise InputError("`only` has two readings here. Say what to avoid, and when.")

    unless_forced = idle_ends > 0 and not prefers
    parts = Parts(phases, prefers, _before_any_link(rest), conditions, only_then, unless_forced=unless_forced)
    if opening.verbs and parts.description in ("", "everything", "anything"):
        return _as_advice_on_passing(parts)
    return _as_advice_on_cards(opening, parts)
