"""The jobs of a search for lines. Their first entrant is the base of playbooks that are interpreted."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from durak_sim.common.files import digest
from durak_sim.engine.engine_job import DONE
from durak_sim.engine.tally_layout import TallyLayout, race_layout
from durak_sim.scheduler.builds import NONE_REMAINING, Remaining
from durak_sim.scheduler.chunks import Chunk
from durak_sim.scheduler.engine_call import EngineCall
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block, Tally
from durak_sim.scheduler.played import Played
from durak_sim.studies.discover.choices import Choices
from durak_sim.studies.discover.collecting import PlayoutArrays, collect
from durak_sim.studies.discover.edits import Lines
from durak_sim.studies.discover.merits import Scorer
from durak_sim.studies.discover.outcomes import outcome_unit
from durak_sim.studies.discover.phase_groups import PhaseGroup, bits_of
from durak_sim.studies.discover.prices import Limits
from durak_sim.studies.discover.program import Program, program_with_lines
from durak_sim.studies.discover.proposals import Proposer
from durak_sim.studies.discover.race import race


@dataclass(frozen=True, eq=False, kw_only=True)
class Race(Job):
    """A job in which each of several playbooks plays every deal."""

    uses_a_driver = False
    playbooks: tuple[Lines, ...]

    @cached_property
    def layout(self) -> TallyLayout:
        return race_layout(len(self.playbooks))

    @cached_property
    def program(self) -> Program:
        return program_with_lines(self.playbooks)

    @property
    def hash(self) -> str:
        """A hash for the job's label, so that a resumed run cannot take one playbook's tally for another's."""
        texts = [[str(line) for line in lines] for lines in self.playbooks]
        return digest(repr(texts).encode())[:8]

    def play(self, start: int, stop: int, worker: Worker) -> Played:
        call = EngineCall(self, start, stop)

        def play_deals(first: int, last: int) -> int:
            return race(*call.arguments, self.program, first, last, call.played.sums, worker.watchdog.halt)

        play_deals(first=0, last=0)  # compiles now, so that this does not count towards a strategy's time for a move
        return call.run(lambda: play_deals(start, stop), worker.watchdog)

    def seek_faster_code(self, games: int, seconds: float, remaining: Remaining) -> None:
        """Does nothing: no faster code is built, since the lines change from race to race."""

    def how_to_see(self, deal: int, index: int) -> str:
        return f"Seed {self.seed}, deal {deal + 1:,} of the search, with lines that may have ruled some moves out."


@dataclass(frozen=True, eq=False, kw_only=True)
class Proposing(Race):
    """A job that fills a table of choices for its one playbook, and proposes edits to that playbook.

    Its deals are played in one piece. Its tally holds no counts, but maps the text of each edit to the edit's place in
    the list of proposals, from 1.
    """

    group: PhaseGroup
    limits: Limits
    deals: int

    @property
    def lines(self) -> Lines:
        (lines,) = self.playbooks
        return lines

    def cut_at(self, deal: int) -> int:
        """Play can stop only before the first deal or after the last."""
        return self.deals if deal else 0

    def play_chunk(
        self, start: int, stop: int, seconds: float, worker: Worker, remaining: Remaining = NONE_REMAINING
    ) -> Chunk:
        began = time.perf_counter()
        call = EngineCall(self, 0, self.deals)
        table = Choices.empty(len(self.lines))
        work = PlayoutArrays.of(call.game.array)
        phase_bits = bits_of(self.group.whole)
        halt = worker.watchdog.halt
        decisions = 0

        def fill_table(deals: int) -> int:
            nonlocal decisions
            status, decisions = collect(*call.arguments, self.program, deals, phase_bits, table, work, halt)
            return status

        fill_table(deals=0)  # compiles now, so that this does not count towards a strategy's time for a move
        played = call.run(lambda: fill_table(self.deals), worker.watchdog)
        places = self._places_of_edits(call, table, decisions) if played.status == DONE else Counter()
        piece = Block(0, self.deals, places)
        return Chunk(0, self.deals, [piece], seconds=time.perf_counter() - began, fault=played.fault)

    def _places_of_edits(self, call: EngineCall, table: Choices, decisions: int) -> Tally:
        games = call.engine_job.played + 1
        unit = games * outcome_unit(call.game, call.engine_job)
        scorer = Scorer(table, decisions, unit, self.lines, self.group.whole, self.limits)
        edits = Proposer(scorer, self.group).edits()
        return Counter({str(edit): place for place, edit in enumerate(edits, 1)})
