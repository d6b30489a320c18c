"""A job that plays itself. Another kind of job overrides what it does differently, so the scheduler knows no kinds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, TypeVar

from durak_sim.engine.pausable import warm_up_driver
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.scheduler.builds import NONE_REMAINING, Remaining
from durak_sim.scheduler.chunks import Chunk, play_in_steps
from durak_sim.scheduler.description import JobDescription
from durak_sim.scheduler.engine_call import play_fast
from durak_sim.scheduler.host_pool import Worker
from durak_sim.scheduler.line_ups import line_up_of_names, line_ups_of_pairs
from durak_sim.scheduler.played import GameRange, Played
from durak_sim.scheduler.setup import setup_for

# The tallies that a comparison needs.
SCORES = r"strategy\d+\.(score|why|faults|moves)|cross|leak|changes|playbook|side\.of"
Kind = TypeVar("Kind", bound="Job")


@dataclass(frozen=True, eq=False)
class Job(JobDescription):
    """A job of whole games. The fast driver plays them if it can, and else the pausable driver does."""

    uses_a_driver: ClassVar[bool] = True  # False for a kind of job that brings its own compiled code

    @classmethod
    def of_line_up(cls, rules: Rules, seed: int, named: Sequence[Entrant], seating: str, **options: Any) -> "Job":
        """The job of `run` and `match`, in which the names fill the seats in turn."""
        entrants, line_ups = line_up_of_names(rules, named, seating)
        job = cls(rules, seed, entrants, line_ups, seating, **options)
        job.check_countable()
        return job

    @classmethod
    def versus(
        cls, rules: Rules, seed: int, entrants: Sequence[Entrant], pairs: Sequence[tuple[int, int]], **options: Any
    ) -> "Job":
        """A job in which each pair of entrants meets: side against side, or one against a table of the other."""
        players, line_ups = line_ups_of_pairs(rules, entrants, pairs)
        has_partners = len(players) > len(entrants)
        seating = "fair" if has_partners else "rotate"
        job = cls(rules, seed, players, line_ups, seating, tallies=SCORES, **options)
        # A line-up with fewer games on a deal is repeated, so that all line-ups have the same weight.
        games = [len(job.orders_of(line_up, seating)) for line_up in line_ups]
        games_for_each = math.lcm(*games)
        repeated = []
        for line_up, own_games in zip(line_ups, games, strict=True):
            repeated += [line_up] * (games_for_each // own_games)
        return replace(job, line_ups=tuple(repeated))

    def as_kind(self, kind: type[Kind], **changes: Any) -> Kind:
        """The same games in a job of another kind."""
        values = {field.name: getattr(self, field.name) for field in fields(Job)}
        return kind(**(values | changes))

    @property
    def is_fast(self) -> bool:
        """Whether the job plays on the fast driver, which never pauses and logs nothing."""
        must_pause = self.hosted or self.logs_moves or self.recorded or self.has_reference
        return self.uses_a_driver and not must_pause

    def prepare(self) -> None:
        """Compiles or loads the code that the job starts on, so that this is not counted as time of play."""
        if self.is_fast:
            setup_for(self).builds.load_first()
        elif self.uses_a_driver:
            warm_up_driver()

    def make_engine(self) -> None:
        """Waits for the code that a long run of this job would end up on."""
        for entrant in self.entrants:
            entrant.player.compile_now()
        if self.is_fast:
            setup_for(self).builds.make_now()

    def play(self, start: int, stop: int, worker: Worker) -> Played:
        """Plays the deals from `start` up to `stop`, which are at most `most_deals`."""
        if self.is_fast:
            return play_fast(self, start, stop, worker.watchdog)
        games = (stop - start) * self.games_per_deal
        return worker.play_pausably(self, GameRange(deal=start, first=0, stop=games))

    def play_chunk(
        self, start: int, stop: int, seconds: float, worker: Worker, remaining: Remaining = NONE_REMAINING
    ) -> Chunk:
        """Plays from deal `start` towards `stop`, for about `seconds` at most. This is what a worker calls."""
        chunk = play_in_steps(self, start, stop, seconds, lambda first, last: self.play(first, last, worker))
        if not chunk.fault and not worker.watchdog.is_halted:
            games = (chunk.stop - start) * self.games_per_deal
            self.seek_faster_code(games, chunk.seconds, remaining)
        return chunk

    def seek_faster_code(self, games: int, seconds: float, remaining: Remaining) -> None:
        """Starts compiling faster code for the remaining games if that would pay, given that `games` took `seconds`."""
        seconds_to_come = remaining.of_job * seconds / games
        for entrant in self.entrants:
            entrant.player.note_play(seconds, seconds_to_come)
        if self.is_fast:
            setup_for(self).builds.note_play(games, seconds, remaining)
