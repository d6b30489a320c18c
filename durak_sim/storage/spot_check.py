"""Replaying a sample of a study's stored blocks before a run builds on them."""

from collections.abc import Sequence
from typing import Any

from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.storage.nondeterminism import is_unseeded, nondeterministic_entrants
from durak_sim.storage.replays import (
    Replay,
    StoredBlock,
    blocks_of,
    first_blocks_of_each_strategy,
    replay_all,
    replay_for,
    retrace,
)
from durak_sim.studies.study import Study

SAMPLE_SECONDS = 0.1  # no further batch of the sample starts after this, so that resuming stays quick


def _is_seeded(stored: StoredBlock) -> bool:
    return not any(is_unseeded(entrant) for entrant in stored.job.entrants)


def _replay_sample(blocks: Sequence[StoredBlock], coordinator: Coordinator) -> list[Replay]:
    """Replays some games of every strategy, and then as many more as there is time for."""
    first = first_blocks_of_each_strategy(blocks)
    taken = {id(stored) for stored in first}
    others = [stored for stored in blocks if id(stored) not in taken]
    replays = replay_all(first, coordinator)
    replays += replay_for(SAMPLE_SECONDS, others, coordinator)
    return replays


class SpotCheck:
    """The replays of a sample of a study's blocks. Only `update_ledgers` changes what is stored.

    If the sample shows that the ledgers lack tallies which have been added since, all blocks are replayed.
    """

    def __init__(self, study: Study[Any], ledgers: Ledgers, coordinator: Coordinator) -> None:
        self._study = study
        self._ledgers = ledgers
        self._coordinator = coordinator
        self._asked = retrace(study, ledgers).asked
        blocks = [stored for stored in blocks_of(self._asked, ledgers) if _is_seeded(stored)]
        blocks.sort(key=lambda stored: stored.block.start)
        self._replays = _replay_sample(blocks, coordinator)
        self._lacks_tallies = any(replay.has_added_tallies for replay in self._replays)
        if self._lacks_tallies:
            self._replays = replay_all(blocks, coordinator)
        # The stored blocks that the strategies no longer play to the same tallies.
        self.mismatches = [replay.stored for replay in self._replays if not replay.agrees]

    def update_ledgers(self) -> None:
        """Gives replayed blocks their new tallies if all replays agree, and drops outdated ledgers without a job."""
        if self._lacks_tallies:
            # The jobs of these ledgers are not known yet, so they are played anew when the study asks for them.
            for label in self._ledgers.keys() - self._asked.keys():
                del self._ledgers[label]
        if not self.mismatches:
            for replay in self._replays:
                replay.stored.block.tally = replay.tally

    def nondeterministic_labels(self, known_names: Sequence[str]) -> set[str]:
        """The labels of the jobs whose mismatches may be due to chance.

        `known_names` are the entrants that did not repeat their play when the blocks were stored.
        """
        labels = set()
        # A job whose two replays differ has randomness that the compiler could not see.
        second_replays = replay_all([replay.stored for replay in self._replays], self._coordinator)
        for first, second in zip(self._replays, second_replays, strict=True):
            if first.blocks != second.blocks:
                labels.add(first.stored.label)

        names = set(nondeterministic_entrants(self._study, self._ledgers, self._coordinator))
        names.update(known_names)
        for stored in self.mismatches:
            if any(entrant.name in names for entrant in stored.job.entrants):
                labels.add(stored.label)
        return labels
