"""What each of a player's decisions cost.

The moves race in heats, and those that cannot be much better than the one played drop out. The winner's gain is then
measured on other samples, whose number is fixed beforehand. So neither the choice nor the stopping flatters it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from durak_sim.jobs.job import Job
from durak_sim.native.intrinsics import mix
from durak_sim.notation import Move
from durak_sim.rules import Rules
from durak_sim.stats.estimates import Estimate, Moments, estimate, tidy
from durak_sim.stats.totals import Totals
from durak_sim.studies.decisions import Decision
from durak_sim.studies.study import Ask, Request

HEATS, FOR_SCALE, FEWEST = (0.04, 0.06, 0.14), 0.06, 0.1  # as shares of the most samples for one move
WORTH_FINDING = 0.04  # the least gain that a race is kept up for
DOUBT, SURE = 1.2, 3.2  # in standard errors
NOTHING = Estimate(0.0, 0.0, 0.0)


@dataclass
class Trial:
    """The judging of one decision. Its moves go by their places, and the one that was played is at 0."""

    decision: Decision
    rules: Rules
    key: str  # of the game up to here
    seed: int
    exact: list[float] | None
    others: list[Move]  # those that the players for scale would make
    gains: dict[int, Moments] = field(default_factory=dict)  # of (gain + 1) / 2, over the heats
    played: Moments | None = None
    racing: list[int] = field(default_factory=list)

    def gain(self, place: int) -> float:
        return 2 * self.gains[place].mean - 1

    def error(self, place: int) -> float:
        """The error of a move's gain. It allows for one more sample that differs, since few may have come up."""
        return math.hypot(2 * math.sqrt(self.gains[place].variance), 1 / self.gains[place].deals)

    def weed(self) -> None:
        self.racing.sort(key=lambda place: -self.gain(place))
        bar = max(WORTH_FINDING, self.gain(self.racing[0]))
        self.racing = [place for place in self.racing if self.gain(place) + DOUBT * self.error(place) >= bar]

    @property
    def is_open(self) -> bool:
        settled = len(self.racing) == 1 and self.gains and self.gain(self.racing[0]) > SURE * self.error(self.racing[0])
        return bool(self.racing) and not settled

    def samples_needed(self, most: int) -> int:
        """The samples that would show the winner's gain, if that is a little smaller than it seems."""
        best = self.racing[0]
        spread, gain = self.error(best) * math.sqrt(self.gains[best].deals), self.gain(best) - self.error(best)
        return min(max(math.ceil((SURE * spread / max(gain, WORTH_FINDING)) ** 2), _share(most, FEWEST)), most)


def _share(samples: int, part: float) -> int:
    return max(round(samples * part), 2)


def _gains(totals: Totals, index: int) -> Moments:
    return totals.difference(f"move{index}.score", "move0.score", f"move{index}.cross", totals.job.score_unit)


def _scores(totals: Totals, index: int) -> Moments:
    return totals.moments(f"move{index}.score", totals.job.score_unit)


class Judge:
    """Weighs decisions. `job_of` makes the playouts of some moves of a decision, with a seed."""

    def __init__(self, ask: Ask, job_of: Callable[[Trial, tuple[Move, ...], int], Job], most_samples: int) -> None:
        self._ask, self._job_of, self._most = ask, job_of, most_samples

    def _played_out(self, stage: int, wanted: Iterable[tuple[Trial, Sequence[int], int]]) -> list[Totals]:
        """Each trial with the places of some moves beside the one played, and a number of samples."""
        requests = []
        for trial, places, samples in wanted:
            moves = tuple(trial.decision.moves[place] for place in (0, *places))
            job = self._job_of(trial, moves, mix(trial.seed, stage))
            requests.append(Request(f"{trial.key} stage {stage}", job, samples))
        distinct = {request.label: request for request in requests}  # a game may have been given twice
        ledgers = dict(zip(distinct, self._ask(list(distinct.values())), strict=True))
        return [Totals(job, ledgers[label].blocks) for label, job, _ in requests]

    def _race(self, trials: list[Trial]) -> None:
        for trial in trials:
            trial.racing = list(range(1, len(trial.decision.moves)))
        for stage, part in enumerate(HEATS):
            running = [trial for trial in trials if trial.is_open]
            played = self._played_out(stage, ((one, one.racing, _share(self._most, part)) for one in running))
            for trial, totals in zip(running, played, strict=True):
                trial.played = _scores(totals, 0).plus(trial.played)
                for index, place in enumerate(trial.racing, 1):
                    trial.gains[place] = _gains(totals, index).plus(trial.gains.get(place))
                trial.weed()

    def _of_the_others(self, trials: list[Trial]) -> dict[str, dict[Move, float]]:
        """What their moves gain over the one played."""
        places = {one.key: sorted({one.decision.moves.index(move) for move in one.others} - {0}) for one in trials}
        differing, samples = [one for one in trials if places[one.key]], _share(self._most, FOR_SCALE)
        played = self._played_out(len(HEATS) + 1, ((one, places[one.key], samples) for one in differing))
        return {
            one.key: {one.decision.moves[at]: 2 * _gains(totals, n).mean - 1 for n, at in enumerate(places[one.key], 1)}
            for one, totals in zip(differing, played, strict=True)
        }

    def verdicts(self, trials: list[Trial]) -> list[dict[str, Any]]:
        """Each has every move's score, the place of the better one, its gain, and what the others would lose."""
        sampled = [trial for trial in trials if trial.exact is None]
        self._race(sampled)
        hopeful = [trial for trial in sampled if trial.racing and trial.gain(trial.racing[0]) > 0]
        finals = self._played_out(
            len(HEATS), ((one, one.racing[:1], one.samples_needed(self._most)) for one in hopeful)
        )
        measured = dict(zip((trial.key for trial in hopeful), finals, strict=True))
        others = self._of_the_others(sampled)
        return [
            _solved(one, one.exact) if one.exact else _sampled(one, measured.get(one.key), others.get(one.key, {}))
            for one in trials
        ]


def _verdict(scores: Iterable[Estimate], better: int, cost: Estimate, others: Iterable[float]) -> dict[str, Any]:
    losses = [tidy(cost.mean - gain) for gain in others]
    return {"scores": list(map(list, scores)), "better": better, "cost": list(cost), "others": losses}


def _solved(trial: Trial, scores: list[float]) -> dict[str, Any]:
    better, moves = scores.index(max(scores)), trial.decision.moves
    others = (scores[moves.index(move)] - scores[0] for move in trial.others)
    cost = estimate(*[scores[better] - scores[0]] * 3)
    return _verdict((estimate(*[score] * 3) for score in scores), better, cost, others) | {"exact": True}


def _sampled(trial: Trial, final: Totals | None, others: dict[Move, float]) -> dict[str, Any]:
    """A move that dropped out is set beside the one played by their difference on the same samples."""
    assert trial.played
    played = (_scores(final, 0) if final else trial.played).share()
    gains = (trial.gains[place].share().scaled(2, played.mean - 1) for place in sorted(trial.gains))
    scores = [played, *(estimate(*(min(max(end, 0), 1) for end in gain)) for gain in gains)]
    better, cost = (trial.racing[0], _gains(final, 1).share().scaled(2, -1)) if final else (0, NOTHING)
    if final:
        scores[better] = _scores(final, 1).share()
    return _verdict(scores, better, cost, (others.get(move, 0.0) for move in trial.others)) | {"exact": False}
