"""Whether a line that can be read also means what it says."""

from collections.abc import Collection
from dataclasses import replace

from durak_sim.common.errors import InputError
from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import Comparison, Expression, Joined, Line, Name, Not, combined, names_in, parts_of
from durak_sim.playbooks.words import NAMES, PASS_WORD

IN_DEFENCE_ONLY = ("attack_rank", "trump_attack", "lost_anyway", "transfer", "show")


class Misread(InputError):
    """A line that would do something else than it seems to say, with the line that was probably `meant`."""

    def __init__(self, cause: str, meant: object) -> None:
        super().__init__(f"{cause} Did you mean: {meant}")
        self.meant = meant


def words_of(expression: Expression | None) -> set[str]:
    names = list(names_in(expression))
    compared = (NAMES[one.value][0] for one in names if isinstance(one, Comparison) and isinstance(one.value, str))
    return {word.name for word in (*(one.word for one in names), *compared)}


def _without(expression: Expression | None, words: Collection[str]) -> Expression | None:
    kept = [part for part in parts_of(expression) if words_of(part).isdisjoint(words)]
    return combined("and", kept) if kept else None


def _denies_a_mixture(expression: Expression | None) -> bool:
    """Whether one `not` covers a word about a card together with the pass or with a word about the position."""
    if isinstance(expression, Joined):
        return any(map(_denies_a_mixture, expression.parts))
    if not isinstance(expression, Not) or isinstance(expression.part, Name):
        return False
    words = [name.word for name in names_in(expression)]
    return PASS_WORD in words or len({word.about_a_card for word in words}) > 1


def _check_phases(line: Line) -> None:
    words = words_of(line.description) | words_of(line.condition)
    names = [one.name for one in names_in(line.description)]
    in_defence = replace(line, phases=frozenset([Phase.DEFEND]))
    # The others are false in an attack, as they say. But there a rank of 0 would count as a low one.
    idle = IN_DEFENCE_ONLY if Phase.DEFEND not in line.phases else ["attack_rank"] if line != in_defence else []
    if found := [word for word in idle if word in words]:
        raise Misread(f"{found[0]} has a meaning only when you defend.", in_defence)
    if line.phases == {Phase.LEAD} and "take" in names:
        raise Misread("a lead has no take, as it must be made.", in_defence)
    if line.phases == {Phase.LEAD} and PASS_WORD.name in words:
        raise Misread("a lead has no pass, as it must be made.", replace(line, phases=frozenset([Phase.THROW])))
    if Phase.DEFEND not in line.phases and "take" in names:
        raise Misread("only a defender takes.", str(line).replace("take", "pass"))


def check_meaning(line: Line) -> None:
    """Refuses a line that would do something else than it says."""
    names = list(names_in(line.description))
    if Name("top_trump") in names:
        others = parts_of(_without(line.description, ["top_trump", "trump"]))
        description = combined("and", [Name("trump"), Name("top_of_suit"), *others])
        condition = combined("and", [Name("top_trump"), *parts_of(line.condition)])
        meant = replace(line, description=description, condition=condition)
        raise Misread("top_trump is about your whole hand, and not about a card.", meant)
    _check_phases(line)
    if line.phases == {Phase.LEAD} and not line.extreme and not any(name.word.about_a_card for name in names):
        raise InputError(
            f"{names[0].name} is about the position, so this line would change no lead. "
            "Name a kind of card, and put the rest after `if`."
        )
    if PASS_WORD.name in words_of(line.description) and _denies_a_mixture(line.description):
        raise InputError("what is denied of a card is never true of the pass. Give the pass a line of its own.")
