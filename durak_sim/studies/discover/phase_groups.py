"""The groups of phases for which lines are searched separately."""

from collections.abc import Iterable
from typing import NamedTuple

from durak_sim.game.state import Phase
from durak_sim.rules import Rules

Phases = frozenset[Phase]


class PhaseGroup(NamedTuple):
    parts: tuple[Phases, ...]  # a new line has the phases of one part

    @property
    def whole(self) -> Phases:
        return frozenset().union(*self.parts)

    @property
    def phase_sets(self) -> tuple[Phases, ...]:
        """The phases that a line of the group may come to have: those of one part, or those of the whole group."""
        if len(self.parts) == 1:
            return self.parts
        return (*self.parts, self.whole)


def phase_groups(rules: Rules) -> list[PhaseGroup]:
    """The three groups: leading, defending, and adding cards to an attack."""
    leading = frozenset([Phase.LEAD])
    defending = frozenset([Phase.DEFEND])
    throwing = frozenset([Phase.THROW])
    if rules.lead == "set":
        throwing |= {Phase.SET}
    piling = frozenset([Phase.PILE])
    parts_of_adding = (throwing, piling) if rules.pile_on else (throwing,)
    return [PhaseGroup((leading,)), PhaseGroup((defending,)), PhaseGroup(parts_of_adding)]


def bits_of(phases: Iterable[Phase]) -> int:
    """The phases as a bit mask, with bit p for phase p."""
    return sum(1 << phase for phase in phases)
