"""The job of a review. Its last entrant is a reference, which is asked for its move at the first entrant's turns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from durak_sim.game.state import GameState
from durak_sim.native.structs import Integers
from durak_sim.playbooks.lines import Expression
from durak_sim.playbooks.logic import holds
from durak_sim.scheduler.description import BATCH_DEALS
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import MoveRows
from durak_sim.studies.review.logged import DEAL, KEPT_GAMES, Decisions, count_leaks, decisions_of, values_in


@dataclass(frozen=True, eq=False)
class Reviewing(Job):
    """A job that counts what each move costs where the reference would have made a different move."""

    has_reference = True
    plays_reference_out = True
    where: Expression | None = None  # the condition for a decision to count

    @cached_property
    def most_deals(self) -> int:
        return BATCH_DEALS

    def count_logged(
        self, log: Integers, game: GameState, first_deal: int, rows: Integers, sums: Integers
    ) -> list[MoveRows]:
        """Adds the leaks to the tally, and returns the first games' decisions, from which when.py finds conditions."""
        decisions = decisions_of(log, game, first_deal, self.games_per_deal)
        leak_sums = sums[self.layout.starts["leaks"] :]
        if self.where:
            is_met = holds(self.where, values_in(decisions))
            count_leaks(decisions[is_met], leak_sums)
            return []  # a review under a condition does not look for further ones
        count_leaks(decisions, leak_sums)
        return self._of_the_first_games(decisions)

    def _of_the_first_games(self, decisions: Decisions) -> list[MoveRows]:
        kept = decisions[decisions[:, DEAL] < self.deals_for(KEPT_GAMES)]
        if len(kept) == 0:
            return []
        return [kept.astype(np.int16)]
