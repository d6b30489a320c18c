"""The job that counts how often a part of a player changes a move."""

from dataclasses import dataclass

from durak_sim.scheduler.job import Job


@dataclass(frozen=True, eq=False)
class Comparing(Job):
    """A job that counts how often its last entrant, the reference, would have made a different move from the first."""

    has_reference = True
