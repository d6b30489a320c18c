"""Whether a line that can be read also means what it says."""

from dataclasses import replace

from durak_sim.common.errors import InputError
from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import (
    DEFENCE,
    Expression,
    Joined,
    Line,
    Name,
    Not,
    combined,
    names_in,
    names_the_pass,
    parts_of,
    word_names_in,
)
from durak_sim.playbooks.slips import Misread
from durak_sim.playbooks.words import PASS_WORD, TAKE

IN_DEFENCE_ONLY = ("attack_rank", "trump_attack", "lost_anyway", "transfer", "show")


def _check_top_trump(line: Line) -> None:
    if Name("top_trump") not in names_in(line.description):
        return
    others = [part for part in parts_of(line.description) if word_names_in(part).isdisjoint(["top_trump", "trump"])]
    description = combined("and", [Name("trump"), Name("top_of_suit"), *others])
    condition = combined("and", [Name("top_trump"), *parts_of(line.condition)])
    meant = replace(line, description=description, condition=condition)
    raise Misread("top_trump is about your whole hand, and not about a card.", meant)


def _words_without_meaning(phases: frozenset[Phase]) -> tuple[str, ...]:
    """The words of the defence that a line for these phases must not use."""
    if phases == DEFENCE:
        return ()
    if Phase.DEFEND in phases:
        # The other words are simply false in an attack. But `attack_rank` is 0 there, which would count as a low rank.
        return ("attack_rank",)
    return IN_DEFENCE_ONLY


def _check_words_of_the_defence(line: Line) -> None:
    used = word_names_in(line.description, line.condition)
    for name in _words_without_meaning(line.phases):
        if name in used:
            raise Misread(f"{name} has a meaning only when you defend.", replace(line, phases=DEFENCE))


def _with_pass_for_take(expression: Expression) -> Expression:
    if isinstance(expression, Not):
        return Not(_with_pass_for_take(expression.part))
    if isinstance(expression, Joined):
        parts = tuple(_with_pass_for_take(part) for part in expression.parts)
        return Joined(expression.link, parts)
    return Name(PASS_WORD.name) if expression.name == TAKE else expression


def _check_passing(line: Line) -> None:
    if line.description is None or not names_the_pass(line.description):
        return
    says_take = Name(TAKE) in names_in(line.description)
    if line.phases == {Phase.LEAD}:
        if says_take:
            raise Misread("a lead has no take, as it must be made.", replace(line, phases=DEFENCE))
        raise Misread("a lead has no pass, as it must be made.", replace(line, phases=frozenset([Phase.THROW])))
    if says_take and Phase.DEFEND not in line.phases:
        raise Misread("only a defender takes.", replace(line, description=_with_pass_for_take(line.description)))


def _check_lead_names_a_card(line: Line) -> None:
    if line.phases != {Phase.LEAD} or line.extreme:
        return
    names = list(names_in(line.description))
    if not any(name.word.about_a_card for name in names):
        raise InputError(
            f"{names[0].name} is about the position, so this line would change no lead. "
            "Name a kind of card, and put the rest after `if`."
        )


def _denies_a_mixture(expression: Expression | None) -> bool:
    """Whether one `not` covers a word about a card together with the pass or with a word about the position."""
    if isinstance(expression, Joined):
        return any(_denies_a_mixture(part) for part in expression.parts)
    if not isinstance(expression, Not) or isinstance(expression.part, Name):
        return False
    kinds = {name.word.about_a_card for name in names_in(expression)}
    return names_the_pass(expression) or len(kinds) > 1


def check_meaning(line: Line) -> None:
    """Refuses a line that would not do what it says."""
    _check_top_trump(line)
    _check_words_of_the_defence(line)
    _check_passing(line)
    _check_lead_names_a_card(line)
    if names_the_pass(line.description) and _denies_a_mixture(line.description):
        raise InputError("what is denied of a card is never true of the pass. Give the pass a line of its own.")
