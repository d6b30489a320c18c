"""The job of a review. Its last entrant is a reference, which is asked beside the first."""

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
from durak_sim.studies.review import logged


@dataclass(frozen=True, eq=False)
class Reviewing(Job):
    """It counts what each move costs where the reference would have moved otherwise."""

    has_reference = True
    plays_reference_out = True
    where: Expression | None = None  # the decisions that count

    @cached_property
    def most_deals(self) -> int:
        return BATCH_DEALS

    def count_logged(
        self, log: Integers, game: GameState, first_deal: int, rows: Integers, sums: Integers
    ) -> list[MoveRows]:
        """Counts the leaks, and gives the decisions of the first games."""
        found = logged.decisions_of(log, game, first_deal, self.games_per_deal)
        counted = found[holds(self.where, logged.values_in(found))] if self.where else found
        logged.count_leaks(counted, sums[self.layout.starts["leaks"] :])
        kept = found[found[:, logged.DEAL] < self.deals_for(logged.KEPT_GAMES)]
        return [kept.astype(np.int16)] if len(kept) and not self.where else []
