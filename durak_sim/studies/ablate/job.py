"""The job that tells how often a part of a player changes a move."""

from dataclasses import dataclass

from durak_sim.scheduler.job import Job


@dataclass(frozen=True, eq=False)
class Comparing(Job):
    """A job whose last entrant is a reference. It counts how often that would have moved otherwise than the first."""

    has_reference = True
