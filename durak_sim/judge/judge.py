"""What a move is worth, and what a player's move cost.

A move has one value. It is exact where the solver finishes, and is otherwise the mean score if the policy plays on,
over the first so many samples of the hidden cards. To find mistakes, the moves first race on other samples, and only
those that may be much better than the one played get their value. So the choice among them does not flatter it.

In a match a value is the score in the match. A playout still ends with the round, and the rest is looked up.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from durak_sim.common.files import digest
from durak_sim.common.json_data import Json
from durak_sim.game.notation import Move
from durak_sim.judge.decisions import Decision
from durak_sim.judge.endings import Stakes, ranks_of, stakes_of
from durak_sim.judge.jobs import FinishingOrders, Playouts
from durak_sim.native.intrinsics import mix
from durak_sim.native.structs import Integers
from durak_sim.players.entrant import Entrant
from durak_sim.rules import Rules
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate, Moments, estimate
from durak_sim.stats.totals import Totals

LEAST_MISTAKE = 0.02
HEATS, FIRST_PART, GLANCE = (0.04, 0.07, 0.17), 1 / 3, 0.06  # as shares of the samples of a value
VALUES, GLANCES = len(HEATS), len(HEATS) + 1  # the streams of samples, after one for each heat
WORTH_FINDING = 0.045  # the least gain that a race is kept up for
DOUBT, SURE = 1.4, 3.2  # in standard errors
ORDERS = 2_000  # rounds whose finishing orders stand for the rest of a match
NOTHING = Estimate(0.0, 0.0, 0.0)
Wanted = Iterable[tuple[Decision, Sequence[Move]]]


def is_mistake(cost: Sequence[float]) -> bool:
    mean, low, _ = cost
    return low > 0 and mean >= LEAST_MISTAKE


@dataclass
class Samples:
    """What some moves of a decision came to. A gain is over the first of them, as (gain + 1) / 2."""

    scores: dict[Move, Moments] = field(default_factory=dict)
    gains: dict[Move, Moments] = field(default_factory=dict)

    def add(self, totals: Totals, moves: Sequence[Move]) -> None:
        unit = totals.job.score_unit
        for index, move in enumerate(moves):
            gain = totals.difference(f"move{index}.score", "move0.score", f"move{index}.cross", unit)
            self.scores[move] = totals.moments(f"move{index}.score", unit).plus(self.scores.get(move))
            self.gains[move] = gain.plus(self.gains.get(move))

    def gain(self, move: Move) -> Estimate:
        return self.gains[move].share().scaled(2, -1)

    def bound(self, move: Move, errors: float = 0) -> float:
        """The gain, plus so many standard errors. Those allow for one more sample that differs, since few may have."""
        moments = self.gains[move]
        return 2 * moments.mean - 1 + errors * math.hypot(2 * math.sqrt(moments.variance), 1 / moments.deals)


@dataclass
class Race:
    """The search for a better move than the one that was played."""

    decision: Decision
    left: list[Move]  # the likeliest first
    heats: Samples = field(default_factory=Samples)
    values: Samples = field(default_factory=Samples)

    @property
    def played(self) -> Move:
        return self.decision.moves[0]

    def drop_laggards(self) -> None:
        self.left.sort(key=lambda move: -self.heats.bound(move))
        bar = max(WORTH_FINDING, self.heats.bound(self.left[0]))
        self.left = [move for move in self.left if self.heats.bound(move, DOUBT) >= bar]

    @property
    def is_open(self) -> bool:
        is_settled = len(self.left) == 1 and self.heats.gains and self.heats.bound(self.left[0], -SURE) > 0
        return bool(self.left) and not is_settled

    @property
    def better(self) -> Move:
        return max(self.values.gains.keys() - {self.played} or [self.played], key=self._rank)

    def _rank(self, move: Move) -> tuple[float, int]:
        return self.values.bound(move) if move in self.values.gains else 0, -move

    def scores(self) -> list[Estimate]:
        """A move that dropped out is set beside the one played by their difference in the heats."""
        known = {move: moments.share() for move, moments in self.values.scores.items()}
        played = known.setdefault(self.played, self.heats.scores[self.played].share())
        rough = {move: self.heats.gain(move).scaled(1, played.mean) for move in self.decision.moves}
        return [known.get(move) or estimate(*(min(max(end, 0), 1) for end in rough[move])) for move in rough]


def _gain(worth: Estimate, over: Estimate) -> Estimate:
    """The difference between two solved values."""
    return NOTHING if worth == over else estimate(worth.mean - over.mean, worth.low - over.high, worth.high - over.low)


class Judge:
    """Gives values from `samples` guesses at the hidden cards, each played out by the `policy`."""

    def __init__(self, ask: Ask, policy: Entrant, samples: int, seed: int, move_seconds: float | None = None) -> None:
        self._ask = ask
        self._policy = policy
        self._samples = samples
        self._seed = seed
        self._limit = move_seconds
        self.ranks: dict[str, list[int] | None] = {}  # what the solver found, by a decision's key and its first move
        self._stakes: dict[str, Stakes | None] = {}
        self._orders: dict[Rules, Integers] = {}

    def orders(self, rules: Rules) -> Integers:
        """How the policy's rounds against itself end. Where the last fool sets the lead, no trump comes with it."""
        if rules not in self._orders:
            played = rules if rules.next_lead == "fresh" else rules.model_copy(update={"first": "seat"})
            seats = ((0,) * rules.players,)
            seed = mix(self._seed, GLANCES + 1)
            job = FinishingOrders(
                played, seed, (self._policy,), seats, one_block=True, move_seconds=self._limit, deals=ORDERS
            )
            (ledger,) = self._ask([Request(f"orders {digest(repr(played).encode())[:8]}", job, ORDERS)])
            self._orders[rules] = np.array(sorted(map(int, ledger.blocks[0].tally.elements())))
        return self._orders[rules]

    def stakes(self, decision: Decision) -> Stakes | None:
        if decision.key not in self._stakes:
            self._stakes[decision.key] = stakes_of(decision, lambda: self.orders(decision.rules))
        return self._stakes[decision.key]

    def solved(self, decision: Decision) -> list[Estimate] | None:
        """Each move's value under best play, if the solver can find it."""
        if not (stakes := self.stakes(decision)):
            return None
        if (key := f"{decision.key} {decision.moves[0]}") not in self.ranks:
            self.ranks[key] = ranks_of(decision, stakes)
        ranks = self.ranks[key]
        return [stakes.worths[rank] for rank in ranks] if ranks else None

    def _share(self, part: float) -> int:
        return min(max(round(self._samples * part), 2), self._samples)

    def _job(self, decision: Decision, moves: Sequence[Move], stream: int, first: int, one_block: bool) -> Playouts:
        """The samples follow from what the player could see, so that no hidden card has a say."""
        game = decision.game
        seats = (0,) * decision.rules.players
        seed = mix(mix(mix(mix(self._seed, int(game.hands[game.seat])), game.table), game.bout), stream)
        return Playouts(
            *(decision.rules, seed, (self._policy,), (seats,)),
            one_block=one_block,
            move_seconds=self._limit,
            position=game.array,
            moves=tuple(moves),
            first_sample=first,
            orders=self.orders(decision.rules) if game.in_match else np.zeros(0, np.int64),
        )

    def _add(self, into: Iterable[Samples], wanted: Wanted, stream: int, stop: int, first: int = 0) -> None:
        """Adds the samples from `first` up to `stop`."""
        asked = list(wanted) if first < stop else []
        labels = [f"{one.key} {digest(repr((*moves, stream, first, stop)).encode())[:8]}" for one, moves in asked]
        jobs = dict(zip(labels, (self._job(*pair, stream, first, True) for pair in asked), strict=True))
        ledgers = dict(zip(jobs, self._ask([Request(label, jobs[label], stop - first) for label in jobs]), strict=True))
        for samples, label in zip(into, labels, strict=False):
            samples.add(Totals(jobs[label], ledgers[label].blocks), jobs[label].moves)

    def _sampled(self, wanted: Wanted, stream: int, stop: int) -> list[Samples]:
        asked = list(wanted)
        self._add(found := [Samples() for _ in asked], asked, stream, stop)
        return found

    def values(self, decisions: Sequence[Decision]) -> list[tuple[list[Estimate], list[int]]]:
        """For each decision the value of every move, and the places of those that the best is not shown to beat."""
        jobs = {
            one.key: self._job(one, sorted(one.moves), VALUES, 0, False) for one in decisions if not self.solved(one)
        }
        requests = [Request(f"{key} values", job, self._samples) for key, job in jobs.items()]
        ledgers = dict(zip(jobs, self._ask(requests), strict=True))
        found = []
        for decision in decisions:
            if scores := self.solved(decision):
                level = [place for place, score in enumerate(scores) if score == max(scores)][1:]
            else:
                totals = Totals(jobs[decision.key], ledgers[decision.key].blocks)
                names = [f"move{sorted(decision.moves).index(move)}.score" for move in decision.moves]
                scores = [totals.moments(name, totals.job.score_unit).share() for name in names]
                best, *others = sorted(range(len(names)), key=lambda place: -scores[place].mean)
                # The best is picked by these same samples, so every pair of moves shares the 5%.
                alpha = 0.05 / max(math.comb(len(names), 2), 1)
                level = [place for place in others if totals.paired(names[best], names[place], alpha).low <= 0]
            found.append((scores, level))
        return found

    def gains(self, wanted: Wanted, at_a_glance: bool = False) -> list[list[Estimate]]:
        """Each move's value less that of the first one given. A glance has few samples, and others than the values."""
        asked = list(wanted)
        plan = (GLANCES, self._share(GLANCE)) if at_a_glance else (VALUES, self._samples)
        sampled = iter(
            self._sampled(((one, moves) for one, moves in asked if not self.solved(one) and moves[1:]), *plan)
        )
        found = []
        for decision, moves in asked:
            if exact := dict(zip(decision.moves, self.solved(decision) or (), strict=False)):
                found.append([_gain(exact[move], exact[moves[0]]) for move in moves])
            else:
                found.append(list(map(next(sampled).gain, moves)) if moves[1:] else [NOTHING])
        return found

    def _run(self, races: Sequence[Race]) -> None:
        for stream, part in enumerate(HEATS):
            running = [race for race in races if race.is_open]
            wanted = [(race.decision, [race.played, *race.left]) for race in running]
            self._add([race.heats for race in running], wanted, stream, self._share(part))
            for race in running:
                race.drop_laggards()

    def _value(self, races: Sequence[Race], first: int, stop: int) -> None:
        wanted = [(race.decision, [race.played, race.left[0]]) for race in races]
        self._add([race.values for race in races], wanted, VALUES, stop, first)

    def _value_rivals(self, mistakes: Sequence[Race]) -> None:
        """A move that dropped out, and yet seems to be above the better one, gets its value too."""
        wanted = []
        for race in mistakes:
            rough = (move for move in race.decision.moves if move not in race.values.gains)
            wanted.append([move for move in rough if race.heats.bound(move) > race.values.bound(race.better)])
        doubtful = [(race, [race.played, *moves]) for race, moves in zip(mistakes, wanted, strict=True) if moves]
        found = self._sampled(((race.decision, moves) for race, moves in doubtful), VALUES, self._samples)
        for (race, _), samples in zip(doubtful, found, strict=True):
            race.values = Samples(race.values.scores | samples.scores, race.values.gains | samples.gains)

    def costs(self, decisions: Sequence[Decision]) -> list[Json]:
        """For each move that was played: the `scores` of all, the place of the `better` one, and the `cost`."""
        races = [Race(decision, list(decision.moves[1:])) for decision in decisions if not self.solved(decision)]
        self._run(races)
        hopeful = [race for race in races if race.left and race.heats.bound(race.left[0]) > 0]
        self._value(hopeful, 0, part := self._share(FIRST_PART))
        # A value is left unfinished only where it could not be called a mistake.
        bounds = [(race, race.values.bound(race.better), race.values.bound(race.better, DOUBT)) for race in hopeful]
        hopeful = [race for race, gain, most in bounds if gain >= LEAST_MISTAKE or most >= WORTH_FINDING]
        self._value(hopeful, part, self._samples)
        self._value_rivals([race for race in hopeful if is_mistake(race.values.gain(race.better))])
        sampled = iter(races)
        return [_solved(scores) if (scores := self.solved(one)) else _raced(next(sampled)) for one in decisions]


def _cost(scores: Iterable[Estimate], better: int, cost: Estimate, exact: bool) -> Json:
    return {"scores": list(map(list, scores)), "better": better, "cost": list(cost), "exact": exact}


def _solved(scores: list[Estimate]) -> Json:
    return _cost(scores, scores.index(max(scores)), _gain(max(scores), scores[0]), True)


def _raced(race: Race) -> Json:
    cost = race.values.gain(race.better) if race.values.gains else NOTHING
    return _cost(race.scores(), race.decision.moves.index(race.better), cost, False)
