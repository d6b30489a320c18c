"""A course of training: who practises against whom, how fast it learns, and its checkpoints."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from durak_sim.engine.tally import SEAT_COLUMNS, row_width
from durak_sim.errors import DurakError, StrategyError
from durak_sim.jobs.job import BATCH_DEALS, Job
from durak_sim.jobs.ledger import Block
from durak_sim.learn.experience import LearnerPlayer, Notes
from durak_sim.learn.learner import Learner
from durak_sim.learn.network import WORTH, Weights
from durak_sim.native.intrinsics import mix
from durak_sim.players.agent import Resources
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.runner.driver import GameRange, Played, Slots
from durak_sim.runner.host import Host
from durak_sim.runner.setup import setup_for

_COUNTS = ("games", "lessons", "deals", "curve")
WARM_LESSONS = 20
# A player that starts strong waits until its critic has had some lessons, and then learns at a share of its rate.
CRITIC_LESSONS, GENTLY = 60, 0.1
MATCH_ROUNDS = 2  # about; a lesson has fewer matches than it would have rounds
SNAPSHOTS = 8  # past versions, spread over the course
PAST_EVERY = 5  # lessons of self-play; one in so many is against a past version
STYLE_EVERY = 13  # and one in so many of the rest against another style


class Drill(NamedTuple):
    """A kind of game to practise."""

    rules: Rules
    matches: bool = False


@dataclass(frozen=True)
class Course:
    """Each step takes the next of `drills`. The rate and the entropy_bonus fall in a straight line over `games`."""

    drills: Sequence[Drill]
    against: Sequence[Entrant]
    games: int
    seed: int
    rate: float = 0.012
    entropy_bonus: tuple[float, float] = 0.1, 0.015
    lessons: tuple[int, int] = 1, 1  # of a step, at the start and at the end
    lesson_games: int = 96
    move_seconds: float | None = None
    replaces_faults: bool = False
    styles: Sequence[Entrant] = ()  # sparring partners in self-play
    start: Weights | None = None  # by default, random ones


class Training:
    def __init__(self, course: Course) -> None:
        self.course, self.learner = course, Learner(mix(course.seed, 0))
        if course.start is not None:
            self.learner.adopt(course.start)
        self._threads = torch.get_num_threads()
        torch.set_num_threads(1)  # more would gain little, and would change the sums
        torch.set_flush_denormal(True)  # tiny numbers are very slow
        self.games = self.lessons = self.deals = 0
        self.past: list[Weights] = []
        self.curve: list[Any] = []  # for the caller, and saved with the rest
        self._resources, self._slots = Resources(), Slots(BATCH_DEALS)
        self._notes = self._resources.get(Notes)
        self._networks = {name: LearnerPlayer(name, learns=name == "now") for name in ("now", "then")}
        self._now, self._then = (Entrant.of(player, name) for name, player in self._networks.items())
        self._jobs: dict[Any, Job] = {}

    def close(self) -> None:
        torch.set_num_threads(self._threads)
        torch.set_flush_denormal(False)
        self._resources.close()

    @property
    def share_done(self) -> float:
        return min(self.games / self.course.games, 1)

    def _job(self, place: int, opponent: Entrant | None) -> Job:
        """The deals are not those of the course's own seed, which are left for testing."""
        if (key := (place, id(opponent))) not in self._jobs:
            course, (rules, matches) = self.course, self.course.drills[place]
            options = {"matches": matches, "per_game": True, "move_seconds": course.move_seconds}
            entrants = [self._now, opponent] if opponent else [self._now]
            self._jobs[key] = Job.versus(
                rules,
                mix(course.seed, 1),
                entrants,
                [(0, len(entrants) - 1)],
                replaces_faults=course.replaces_faults,
                **options,
            )
        return self._jobs[key]

    def _play(self, job: Job, games: GameRange, networks: dict[str, Weights]) -> Played:
        for name, weights in networks.items():
            self._networks[name].weights = weights
        self._notes.used[:] = 0
        played = Host(job, games, self._slots, self._resources, np.zeros(1, np.int64)).play()
        if played.fault:
            raise StrategyError(played.fault.rpartition("\n")[0])  # no command could show the game
        return played

    def trial(self, opponents: Sequence[Entrant], games: int) -> tuple[Job, Block]:
        """Of its best moves, on deals that it does not learn from."""
        course, weights, pairs = self.course, self.learner.weights(), [(0, 1 + one) for one in range(len(opponents))]
        rules, matches = course.drills[0]
        options = {"matches": matches, "move_seconds": course.move_seconds, "replaces_faults": course.replaces_faults}
        job = Job.versus(rules, mix(course.seed, 0), [self._now, *opponents], pairs, **options)
        weights[WORTH:] *= 2**20  # the worthiest move then has all the chance
        deals = min(job.deals_for(games), BATCH_DEALS)
        played = self._play(job, GameRange(0, 0, deals * job.games_per_deal), {"now": weights})
        return job, Block(0, deals, setup_for(job).named(played.sums))

    def _lesson(self, entropy_bonus: float) -> None:
        course, chance = self.course, mix(self.course.seed, 2 + self.lessons)
        networks, opponent = {"now": self.learner.weights()}, None
        if course.against:
            opponent = course.against[self.lessons % len(course.against)]
        elif self.past and chance % PAST_EVERY == 0:
            networks["then"], opponent = self.past[chance // PAST_EVERY % len(self.past)], self._then
        elif course.styles and chance % STYLE_EVERY == 0:
            opponent = course.styles[chance // STYLE_EVERY % len(course.styles)]
        job = self._job(self.lessons % len(course.drills), opponent)
        deals = job.deals_for(
            min(course.lesson_games // (MATCH_ROUNDS if job.matches else 1), course.games - self.games)
        )
        games = GameRange(self.deals, 0, deals * job.games_per_deal)
        played = self._play(job, games, networks)
        scores = played.rows.reshape(games.last, -1)[:, row_width(0) :: len(SEAT_COLUMNS)] / job.score_unit
        if len((choices := self._notes.taken()).facts):
            self.learner.learn_from(choices, (2 * scores - 1).astype(np.float32), entropy_bonus)
        self.games, self.deals, self.lessons = self.games + games.last, self.deals + deals, self.lessons + 1

    def _players_share(self) -> float:
        if self.course.start is None:
            return 1.0
        return GENTLY if self.lessons > CRITIC_LESSONS else 0.0

    def step(self) -> None:
        course, done = self.course, self.share_done
        for _ in range(round(np.interp(done, (0, 1), course.lessons))):
            if self.share_done < 1:
                self._lesson(float(np.interp(done, (0, 1), course.entropy_bonus)))
        rate = course.rate * max(1 - done, 0.02) * min(self.lessons / WARM_LESSONS, 1)
        self.learner.step(rate, self._players_share())
        if int(self.share_done * SNAPSHOTS) > int(done * SNAPSHOTS):
            self.past = [*self.past, self.learner.weights()][-SNAPSHOTS:]

    def checkpoint(self) -> bytes:
        state = {name: getattr(self, name) for name in _COUNTS} | {"past": list(map(torch.from_numpy, self.past))}
        torch.save(state | {"learner": self.learner.saved()}, buffer := io.BytesIO())
        return buffer.getvalue()

    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, weights_only=True)
        except Exception:
            raise DurakError(f"{path} is damaged. Delete it to start afresh.") from None
        vars(self).update({name: state[name] for name in _COUNTS}, past=[past.numpy() for past in state["past"]])
        self.learner.restore(state["learner"])
