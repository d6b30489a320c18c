"""Whether a line means what it says, and whether it can ever apply."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from durak_sim.errors import InputError
from durak_sim.game.state import Phase
from durak_sim.playbooks.lines import Comparison, Expression, Line, Name, combined, names_in, parts_of
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.word import LOWEST_RANK, RANK
from durak_sim.playbooks.words import NAMES, PASS_WORD
from durak_sim.rules import Rules

IN_DEFENCE_ONLY = ("attack_rank", "trump_attack", "lost_anyway", "transfer", "show")
WITH_A_PARTNER = ("partner_cards", "partner_has_rank", "partner_points")
IN_A_MATCH = ("my_points", "rival_points", "partner_points", "team_lead")


def _words_of(expression: Expression | None) -> set[str]:
    names = list(names_in(expression))
    compared = (NAMES[one.value][0] for one in names if isinstance(one, Comparison) and isinstance(one.value, str))
    return {word.name for word in (*(one.word for one in names), *compared)}


def _without(expression: Expression | None, words: Collection[str]) -> Expression | None:
    kept = [part for part in parts_of(expression) if _words_of(part).isdisjoint(words)]
    return combined("and", kept) if kept else None


def check_meaning(line: Line) -> None:
    """Refuses a line that would do something else than it says."""
    words, names = (
        _words_of(line.description) | _words_of(line.condition),
        [one.name for one in names_in(line.description)],
    )
    if "top_trump" in names:
        description = combined(
            "and", [Name("trump"), Name("top_of_suit"), *parts_of(_without(line.description, ["top_trump", "trump"]))]
        )
        meant = replace(
            line, description=description, condition=combined("and", [Name("top_trump"), *parts_of(line.condition)])
        )
        raise InputError(f"top_trump is about your whole hand, and not about a card. Did you mean: {meant}")
    if Phase.DEFEND not in line.phases and (idle := [word for word in IN_DEFENCE_ONLY if word in words]):
        meant = replace(line, phases=frozenset([Phase.DEFEND]))
        raise InputError(f"{idle[0]} has a meaning only when you defend. Did you mean: {meant}")
    if line.phases == {Phase.LEAD} and PASS_WORD.name in words:
        meant = replace(line, phases=frozenset([Phase.DEFEND if "take" in names else Phase.THROW]))
        raise InputError(
            f"a lead has no {'take' if 'take' in names else 'pass'}, as it must be made. Did you mean: {meant}"
        )
    if Phase.DEFEND not in line.phases and "take" in names:
        raise InputError(f"only a defender takes. Did you mean: {str(line).replace('take', 'pass')}")


def never_applies(line: Line, always_zero: Collection[str] = ()) -> bool:
    """Whether some word would need a value that it cannot have."""
    demands: dict[str, list[Expression]] = defaultdict(list)
    for part in (*parts_of(line.condition), *parts_of(line.description)):
        if len(words := _words_of(part)) == 1:
            demands[words.pop()].append(part)
    for name, parts in demands.items():
        word = NAMES[name][0]
        least = -1000 if word.below_zero else LOWEST_RANK if word.unit == RANK and word.about_a_card else 0
        most = 0 if name in always_zero else 14 if word.unit == RANK else 10_000 if word.unit else 1
        if not np.any(holds(combined("and", parts), {name: np.arange(0 if name in always_zero else least, most + 1)})):
            return True
    return False


def idle_lines(lines: Sequence[Line], rules: Rules, matches: bool) -> list[int]:
    """The numbers of the lines that can apply, but not under these rules."""
    absent = {Phase.SET: rules.lead != "set", Phase.PILE: not rules.pile_on}
    zero = [
        *([] if rules.transfer else ["transfer"]),
        *([] if rules.transfer and rules.show_trump else ["show"]),
        *([] if rules.teams else WITH_A_PARTNER),
        *([] if matches else IN_A_MATCH),
    ]
    return [
        number
        for number, line in enumerate(lines, 1)
        if not never_applies(line) and (all(map(absent.get, line.phases)) or never_applies(line, zero))
    ]
