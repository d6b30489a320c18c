"""The jobs of a search for lines. Their first entrant is the base of playbooks that are interpreted."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from durak_sim.common.files import digest
from durak_sim.engine.tally_layout import TallyLayout, race_layout
from durak_sim.scheduler.description import Job

if TYPE_CHECKING:
    from durak_sim.discovery.edits import Lines, Phases
    from durak_sim.discovery.playing import Program


@dataclass(frozen=True, eq=False, kw_only=True)
class Race(Job):
    """Every playbook plays every deal."""

    playbooks: tuple["Lines", ...]

    @cached_property
    def layout(self) -> TallyLayout:
        return race_layout(len(self.playbooks))

    @cached_property
    def program(self) -> "Program":
        from durak_sim.discovery.playing import program_with_lines

        return program_with_lines(self.playbooks)

    @property
    def hash(self) -> str:
        """A hash for the job's label, so that a resumed run cannot take one playbook's tally for another's."""
        return digest(repr([list(map(str, lines)) for lines in self.playbooks]).encode())[:8]

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, deal {deal + 1:,} of the search, with lines that may have ruled some moves out."


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposing(Race):
    """A job that proposes edits. Its deals are played in one piece, and its tally has each edit's place, from 1.

    Its one playbook is that to edit.
    """

    group: tuple["Phases", ...]
    most_words: int  # of a line
    deals: int

    def cut_at(self, deal: int) -> int:
        return deal and self.deals
