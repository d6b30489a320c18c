"""A course of training: who practises against whom, how fast it learns, and its checkpoints.

A step adds up the gradients of some lessons, in their order. Each lesson is one thread's work, so the weights do not
depend on the number of threads.
"""

import io
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from durak_sim.common.errors import DurakError, StrategyError
from durak_sim.engine.tally import SEAT_COLUMNS, row_width
from durak_sim.native.intrinsics import mix
from durak_sim.networks.weights import SMALL, Weights, Widths, matrices_of
from durak_sim.players.agent import Resources
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.scheduler.description import BATCH_DEALS
from durak_sim.scheduler.driver import Slots
from durak_sim.scheduler.host import Host
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Block
from durak_sim.scheduler.played import GameRange, Played
from durak_sim.scheduler.setup import setup_for
from durak_sim.stats.totals import Totals
from durak_sim.training.experience import Experience, Floats32, LearnerPlayer, Notes
from durak_sim.training.learner import Learner

_COUNTS = ("games", "lessons", "deals", "curve")
WARM_GAMES = 2_000  # over which the rate rises at first
CRITIC_GAMES = 6_000  # a player that starts strong waits so long for its critic
MATCH_ROUNDS = 2  # about; a lesson has fewer matches than it would have rounds
SNAPSHOTS = 8  # past versions, spread over the course
PAST_EVERY = 5  # lessons of self-play; one in so many is against a past version
STYLE_EVERY = 13  # and one in so many of the rest against another style
TRIAL_BLOCKS = 16  # at least, for the threads and for the interval of a difference


class Variant(NamedTuple):
    """A kind of game to practise."""

    rules: Rules
    matches: bool = False


@dataclass(frozen=True)
class Course:
    """Each lesson takes the next of `variants`. The rate and the entropy bonus fall in a straight line over `games`."""

    variants: Sequence[Variant]
    against: Sequence[Entrant]
    games: int
    seed: int
    widths: Widths = SMALL
    rate: float = 0.012
    entropy_bonus: tuple[float, float] = 0.1, 0.015
    gae_lambda: float = 0.7  # of generalised advantages: at 0 the critic judges a move, and at 1 the game's result
    lessons: tuple[int, int] = 1, 1  # of a step, at the start and at the end
    lesson_games: int = 96
    move_seconds: float | None = None
    replaces_faults: bool = False
    styles: Sequence[Entrant] = ()  # sparring partners in self-play
    start: Weights | None = None  # by default, random ones
    players_share: float = 1.0  # of the rate. Below 1, the critic may not reshape the player's context either
    bfloat16: bool = False


class Lesson(NamedTuple):
    job: Job
    games: GameRange


def _prepare_thread() -> None:
    torch.set_num_threads(1)  # more would change the sums
    torch.set_flush_denormal(True)  # tiny numbers are very slow


class _PerThread(threading.local):
    def __init__(self, to_close: list[Resources]) -> None:
        self.slots = Slots(BATCH_DEALS)
        self.resources = Resources()
        to_close.append(self.resources)


class Training:
    def __init__(self, course: Course, threads: int = 1) -> None:
        self.course = course
        self.learner = Learner(mix(course.seed, 0), course.widths, course.bfloat16)
        self.learner.critic_shapes_context = course.players_share == 1
        if course.start is not None:
            self.learner.adopt(course.start)
        self.games = self.lessons = self.deals = 0
        self.past: list[Weights] = [] if course.start is None else [course.start]
        self.curve: list[Any] = []  # courses.py keeps this and `best`, which are saved with the rest
        self.best: Weights | None = None
        self._torch_threads = torch.get_num_threads()
        _prepare_thread()
        self._pool = ThreadPoolExecutor(threads, initializer=_prepare_thread)
        self._to_close = list[Resources]()
        self._own = _PerThread(self._to_close)
        self._now = LearnerPlayer("now", learns=True)
        self._then = LearnerPlayer("then", learns=False)
        self._entrants = {player: Entrant.of(player, player.name) for player in (self._now, self._then)}
        self._jobs: dict[Any, Job] = {}

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self._torch_threads)
        torch.set_flush_denormal(False)
        for resources in self._to_close:
            resources.close()

    @property
    def share_done(self) -> float:
        return min(self.games / self.course.games, 1)

    def _job(self, variant: Variant, stream: int, opponents: Sequence[Entrant], per_game: bool = True) -> Job:
        """The job of a variant. No `stream` has the deals of the course's own seed, which are left for testing."""
        if (key := (variant, stream, *map(id, opponents))) not in self._jobs:
            course = self.course
            pairs = [(0, 1 + place) for place in range(len(opponents))] or [(0, 0)]
            limits = {"move_seconds": course.move_seconds, "replaces_faults": course.replaces_faults}
            entrants = [self._entrants[self._now], *opponents]
            options = {"matches": variant.matches} | limits
            job = Job.versus(variant.rules, mix(course.seed, stream), entrants, pairs, per_game=per_game, **options)
            self._jobs[key] = job
        return self._jobs[key]

    def _play(self, lesson: Lesson) -> Played:
        self._own.resources.get(Notes).used[:] = 0
        played = Host(*lesson, self._own.slots, self._own.resources, np.zeros(1, np.int64)).play()
        if played.fault:
            raise StrategyError(played.fault.rpartition("\n")[0])  # no command could show the game
        return played

    def _spread(self, opponents: Sequence[Entrant]) -> Any:
        """A `map` for playing lessons. A bot or a program plays one at a time, on the caller's thread."""
        return self._pool.map if all(one.player.is_compiled for side in opponents for one in side.players) else map

    def trial(self, weights: Weights, opponents: Sequence[Entrant], games: int, stream: int = 0) -> Totals:
        """How a network's best moves do on deals that it does not learn from. Each `stream` up to 0 has its own."""
        job, self._now.weights = self._job(self.course.variants[0], stream, opponents, per_game=False), weights.copy()
        matrices_of(self._now.weights)["worth"] *= 2**20  # the worthiest move then has all the chance
        deals = job.deals_for(games)
        edges = [*range(0, deals, min(BATCH_DEALS, 1 + deals // TRIAL_BLOCKS)), deals]

        def block(start: int, stop: int) -> Block:
            played = self._play(Lesson(job, GameRange(start, 0, (stop - start) * job.games_per_deal)))
            return Block(start, stop, setup_for(job).named(played.sums))

        return Totals(job, list(self._spread(opponents)(block, edges[:-1], edges[1:])))

    def _next_lesson(self) -> Lesson:
        course = self.course
        chance = mix(self.course.seed, 2 + self.lessons)
        opponents = []
        if course.against:
            opponents = [course.against[self.lessons % len(course.against)]]
        elif self.past and chance % PAST_EVERY == 0:
            opponents = [self._entrants[self._then]]
        elif course.styles and chance % STYLE_EVERY == 0:
            opponents = [course.styles[chance // STYLE_EVERY % len(course.styles)]]
        job = self._job(course.variants[self.lessons % len(course.variants)], 1, opponents)
        deals = job.deals_for(
            min(course.lesson_games // (MATCH_ROUNDS if job.matches else 1), course.games - self.games)
        )
        games = GameRange(self.deals, 0, deals * job.games_per_deal)
        self.games, self.deals, self.lessons = self.games + games.last, self.deals + deals, self.lessons + 1
        return Lesson(job, games)

    def _experience(self, lesson: Lesson) -> tuple[Experience, Floats32]:
        """The learner's choices, and each seat's result in each game, from -1 to 1."""
        rows = self._play(lesson).rows.reshape(lesson.games.last, -1)
        scores = rows[:, row_width(0) :: len(SEAT_COLUMNS)] / lesson.job.score_unit
        return self._own.resources.get(Notes).taken(), (2 * scores - 1).astype(np.float32)

    def practise(self) -> Experience:
        """The choices of the next lesson, which is not learned from."""
        self._now.weights = self._then.weights = self.learner.weights()
        return self._experience(self._next_lesson())[0]

    def step(self) -> None:
        course = self.course
        done = self.share_done
        began = self.games
        self._now.weights = self.learner.weights()
        if self.past:
            self._then.weights = self.past[mix(course.seed, self.games) % len(self.past)]
        count, bonus = (float(np.interp(done, (0, 1), ends)) for ends in (course.lessons, course.entropy_bonus))
        lessons = [self._next_lesson() for _ in range(round(count)) if self.share_done < 1]
        played = self._spread([*course.against, *course.styles])(self._experience, lessons)
        learn = partial(self.learner.gradient, entropy_bonus=bonus, gae_lambda=course.gae_lambda)
        learning = [self._pool.submit(learn, choices, results) for choices, results in played if len(choices.facts)]
        is_waiting = course.start is not None and began < CRITIC_GAMES
        rate = course.rate * max(1 - done, 0.02) * min(self.games / WARM_GAMES, 1)
        if gradients := [future.result() for future in learning]:
            self.learner.step(gradients, rate, 0 if is_waiting else course.players_share, self._pool.map)
        if int(self.share_done * SNAPSHOTS) > int(done * SNAPSHOTS):
            self.past = [*self.past, self.learner.weights()][-SNAPSHOTS:]

    def checkpoint(self) -> bytes:
        state = {name: getattr(self, name) for name in _COUNTS} | {"past": list(map(torch.tensor, self.past))}
        state |= {} if self.best is None else {"best": torch.tensor(self.best)}
        torch.save(state | {"learner": self.learner.saved()}, buffer := io.BytesIO())
        return buffer.getvalue()

    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, weights_only=True)
        except Exception:
            raise DurakError(f"{path} is damaged. Delete it to start afresh.") from None
        vars(self).update({name: state[name] for name in _COUNTS}, past=[past.numpy() for past in state["past"]])
        self.best = state["best"].numpy() if "best" in state else None
        self.learner.restore(state["learner"])
