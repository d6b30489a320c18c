"""A course of training: who practises against whom, how fast it learns, and its checkpoints.

A step adds up the gradients of some lessons, in their order. Each lesson is one thread's work, so the weights do not
depend on the number of threads.
"""

import io
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from durak_sim.common.errors import DurakError, StrategyError
from durak_sim.engine.tally import GAME_COLUMNS, SEAT_COLUMNS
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
from durak_sim.training.experience import Experience, Floats32, Notes
from durak_sim.training.learner import Gradient, Learner
from durak_sim.training.player import LearnerPlayer

WARM_GAMES = 2_000  # over which the rate rises at first
LEAST_RATE_SHARE = 0.02  # the rate falls no lower than this share of the course's
CRITIC_GAMES = 6_000  # a player that starts strong waits so long for its critic
MATCH_ROUNDS = 2  # about; a lesson has fewer matches than it would have rounds
SNAPSHOTS = 8  # past versions, spread over the course
PAST_EVERY = 5  # lessons of self-play; one in so many is against a past version
STYLE_EVERY = 13  # and one in so many of the rest against another style
TRIAL_BLOCKS = 16  # at least, for the threads and for the interval of a difference
SHARPENING = 2**20  # with its worths so many times as large, the worthiest move has all the chance

# The course's seed is mixed with one of these numbers. Its own deals are left for testing.
FIRST_WEIGHTS_STREAM = 0
LESSONS_STREAM = 1
FIRST_OPPONENT_STREAM = 2  # each later lesson picks its opponent by the next number


class Variant(NamedTuple):
    """A kind of game to practise."""

    rules: Rules
    matches: bool = False
    points: tuple[int, ...] = ()  # from which a match starts, with the learner first


@dataclass(frozen=True)
class Course:
    """Each lesson takes the next of `variants`. The rate and the entropy bonus fall in a straight line over `games`."""

    variants: Sequence[Variant]
    against: Sequence[Entrant]
    games: int
    seed: int
    widths: Widths = SMALL
    rate: float = 0.012
    entropy_bonus: tuple[float, float] = 0.1, 0.015  # at the start and at the end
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


def _between(start_and_end: tuple[float, float], share_done: float) -> float:
    """The value on the straight line from that at the start of a course to that at its end."""
    return float(np.interp(share_done, (0, 1), start_and_end))


def _are_all_compiled(sides: Sequence[Entrant]) -> bool:
    members: list[Entrant] = []
    for side in sides:
        members += side.players
    return all(member.player.is_compiled for member in members)


def _prepare_thread() -> None:
    torch.set_num_threads(1)  # more would change the sums
    torch.set_flush_denormal(True)  # tiny numbers are very slow


class _PerThread(threading.local):
    """What a thread plays with. Each thread adds its resources to the same list, so that all can be closed."""

    def __init__(self, to_close: list[Resources]) -> None:
        self.slots = Slots(BATCH_DEALS)
        self.resources = Resources()
        to_close.append(self.resources)

    @property
    def notes(self) -> Notes:
        return self.resources.get(Notes)


class Training:
    """A course in progress."""

    def __init__(self, course: Course, threads: int = 1) -> None:
        self.course = course
        self.learner = Learner(mix(course.seed, FIRST_WEIGHTS_STREAM), course.widths, course.bfloat16)
        self.learner.critic_shapes_context = course.players_share == 1
        self.past: list[Weights] = []  # earlier versions of the network
        if course.start is not None:
            self.learner.adopt(course.start)
            self.past.append(course.start)
        self.games = 0
        self.lessons = 0
        self.deals = 0
        # courses.py keeps these two, and they are saved with the rest.
        self.curve: list[Any] = []  # each point is a list of the games so far, the score and its interval's ends
        self.best: Weights | None = None

        self._torch_threads = torch.get_num_threads()
        _prepare_thread()
        self._pool = ThreadPoolExecutor(threads, initializer=_prepare_thread)
        self._to_close: list[Resources] = []
        self._this_thread = _PerThread(self._to_close)

        self._present_player = LearnerPlayer("now", learns=True)
        self._past_player = LearnerPlayer("then", learns=False)
        self._present_entrant = Entrant.of(self._present_player, self._present_player.name)
        self._past_entrant = Entrant.of(self._past_player, self._past_player.name)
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
        """The job in which the network plays these opponents, or itself if there are none. Each is made only once."""
        opponent_ids = tuple(id(opponent) for opponent in opponents)
        key = (variant, stream, opponent_ids)
        if key not in self._jobs:
            pairs = [(0, 0)]
            if opponents:
                pairs = [(0, 1 + place) for place in range(len(opponents))]
            self._jobs[key] = Job.versus(
                variant.rules,
                mix(self.course.seed, stream),
                [self._present_entrant, *opponents],
                pairs,
                per_game=per_game,
                matches=variant.matches,
                points=variant.points,
                move_seconds=self.course.move_seconds,
                replaces_faults=self.course.replaces_faults,
            )
        return self._jobs[key]

    def _play(self, lesson: Lesson) -> Played:
        """Plays a lesson on this thread, whose notes then hold the learner's choices."""
        this_thread = self._this_thread
        this_thread.notes.clear()
        never_halt = np.zeros(1, np.int64)
        played = Host(lesson.job, lesson.games, this_thread.slots, this_thread.resources, never_halt).play()
        if played.fault:
            # The fault's last line says how to see the game, which no command could show.
            what_happened, _, _ = played.fault.rpartition("\n")
            raise StrategyError(what_happened)
        return played

    def _map_for(self, opponents: Sequence[Entrant]) -> Callable[..., Iterator[Any]]:
        """A `map` for playing lessons. A bot or a program plays one at a time, on the caller's thread."""
        if _are_all_compiled(opponents):
            return self._pool.map
        return map

    def trial(self, weights: Weights, opponents: Sequence[Entrant], games: int, stream: int = 0) -> Totals:
        """How a network's best moves do on deals that it does not learn from. Each `stream` up to 0 has its own."""
        job = self._job(self.course.variants[0], stream, opponents, per_game=False)
        sharpened = weights.copy()
        matrices_of(sharpened)["worth"] *= SHARPENING
        self._present_player.weights = sharpened

        deals = job.deals_for(games)
        block_deals = min(BATCH_DEALS, 1 + deals // TRIAL_BLOCKS)

        def play_block(start: int) -> Block:
            stop = min(start + block_deals, deals)
            block_games = GameRange(start, 0, (stop - start) * job.games_per_deal)
            played = self._play(Lesson(job, block_games))
            return Block(start, stop, setup_for(job).named(played.sums))

        spread = self._map_for(opponents)
        blocks = spread(play_block, range(0, deals, block_deals))
        return Totals(job, list(blocks))

    def _next_opponents(self) -> list[Entrant]:
        """The opponent of the next lesson, or none if the network plays itself."""
        course = self.course
        if course.against:
            return [course.against[self.lessons % len(course.against)]]
        chance = mix(course.seed, FIRST_OPPONENT_STREAM + self.lessons)
        if self.past and chance % PAST_EVERY == 0:
            return [self._past_entrant]
        if course.styles and chance % STYLE_EVERY == 0:
            style = chance // STYLE_EVERY % len(course.styles)
            return [course.styles[style]]
        return []

    def _take_lesson(self) -> Lesson:
        """Returns the next lesson, and counts its games as played."""
        course = self.course
        variant = course.variants[self.lessons % len(course.variants)]
        job = self._job(variant, LESSONS_STREAM, self._next_opponents())
        usual_games = course.lesson_games // MATCH_ROUNDS if job.matches else course.lesson_games
        games_left = course.games - self.games
        deals = job.deals_for(min(usual_games, games_left))
        games = deals * job.games_per_deal
        lesson = Lesson(job, GameRange(self.deals, 0, games))
        self.games += games
        self.deals += deals
        self.lessons += 1
        return lesson

    def _experience(self, lesson: Lesson) -> tuple[Experience, Floats32]:
        """Plays a lesson. Returns the learner's choices, and each seat's result in each game, from -1 to 1."""
        game_rows = self._play(lesson).rows.reshape(lesson.games.stop, -1)
        first_score_column = len(GAME_COLUMNS) + SEAT_COLUMNS.index("score")
        scores = game_rows[:, first_score_column :: len(SEAT_COLUMNS)] / lesson.job.score_unit
        results = (2 * scores - 1).astype(np.float32)
        return self._this_thread.notes.noted(), results

    def practise(self) -> Experience:
        """Plays the next lesson without learning from it, and returns its choices."""
        weights = self.learner.weights()
        self._present_player.weights = weights
        self._past_player.weights = weights
        choices, _ = self._experience(self._take_lesson())
        return choices

    def _update_players(self) -> None:
        """Gives the present player the learner's weights, and the past player those of a random earlier version."""
        self._present_player.weights = self.learner.weights()
        if self.past:
            version = mix(self.course.seed, self.games) % len(self.past)
            self._past_player.weights = self.past[version]

    def _take_lessons_of_a_step(self) -> list[Lesson]:
        wanted = round(_between(self.course.lessons, self.share_done))
        lessons: list[Lesson] = []
        while len(lessons) < wanted and self.share_done < 1:
            lessons.append(self._take_lesson())
        return lessons

    def _gradients_of(self, lessons: list[Lesson], entropy_bonus: float) -> list[Gradient]:
        """Plays the lessons, and returns the gradient of each in which a choice was noted."""
        course = self.course
        spread = self._map_for([*course.against, *course.styles])
        futures = []
        for choices, results in spread(self._experience, lessons):
            if len(choices.facts):
                future = self._pool.submit(self.learner.gradient, choices, results, entropy_bonus, course.gae_lambda)
                futures.append(future)
        return [future.result() for future in futures]

    def step(self) -> None:
        """Plays some lessons, and learns from them together."""
        course = self.course
        done_before = self.share_done
        waits_for_critic = course.start is not None and self.games < CRITIC_GAMES
        self._update_players()
        lessons = self._take_lessons_of_a_step()
        gradients = self._gradients_of(lessons, _between(course.entropy_bonus, done_before))
        if gradients:
            falling = max(1 - done_before, LEAST_RATE_SHARE)
            warming = min(self.games / WARM_GAMES, 1)
            players_share = 0 if waits_for_critic else course.players_share
            self.learner.step(gradients, course.rate * falling * warming, players_share, self._pool.map)
        if self.has_passed_a_mark(done_before, SNAPSHOTS):
            self.past.append(self.learner.weights())
            self.past = self.past[-SNAPSHOTS:]

    def has_passed_a_mark(self, done_before: float, marks: int) -> bool:
        """Whether the course has passed one of so many evenly spread marks, since this share of it was done."""
        return int(self.share_done * marks) > int(done_before * marks)

    def checkpoint(self) -> bytes:
        """The content of a file from which `restore` carries on."""
        state: dict[str, Any] = {
            "games": self.games,
            "lessons": self.lessons,
            "deals": self.deals,
            "curve": self.curve,
            "past": [torch.tensor(weights) for weights in self.past],
        }
        if self.best is not None:
            state["best"] = torch.tensor(self.best)
        state["learner"] = self.learner.saved()
        buffer = io.BytesIO()
        torch.save(state, buffer)
        return buffer.getvalue()

    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, weights_only=True)
        except Exception:
            raise DurakError(f"{path} is damaged. Delete it to start afresh.") from None
        self.games = state["games"]
        self.lessons = state["lessons"]
        self.deals = state["deals"]
        self.curve = state["curve"]
        self.past = [weights.numpy() for weights in state["past"]]
        self.best = state["best"].numpy() if "best" in state else None
        self.learner.restore(state["learner"])
