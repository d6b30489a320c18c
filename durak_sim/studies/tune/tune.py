"""`tune`: CMA-ES over a strategy's parameters, judged in the end on deals that it never saw.

There are three stages. In the search, each generation plays its centre (the mean of the CMA-ES distribution) and
candidates drawn around it against the pool, which is the opponents of --against. In the choice, the best of three
finalists is picked. In the test, the chosen values and the starting values both play the pool on fresh deals.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.files import digest
from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.common.wording import joined, label, plural
from durak_sim.native.intrinsics import mix
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Value
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Method, Note, Part
from durak_sim.report.text import PERCENT, in_pp, interval, number, rounded_mean
from durak_sim.report.verdicts import EVEN_SCORE, Lead, lead_in
from durak_sim.scheduler.ledger import Ledger, Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, NotStored, Request, stored_ledgers
from durak_sim.stats.estimates import Estimate, Floats
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import TuneOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study
from durak_sim.studies.tune.report import as_toml, curve_chart, curve_table, note_on_edges, parameters_table
from durak_sim.studies.tune.search_space import Space

MAX_CANDIDATES = 100_000  # of all generations together
LEAST_POPULATION = 4
LEAST_USUAL_POPULATION = 10  # this and the next three shape the defaults
BASE_GENERATIONS = 25
GENERATIONS_PER_NUMBER = 2
MOST_USUAL_GENERATIONS = 200
MILESTONES = 10  # at most this many progress reports are marked as milestones
LATE_PART = 5  # the last fifth of the generations count as late
FINALISTS = 3  # the start, the mean of the late centres, and the last centre
TESTED = 2  # the tuned strategy and its start
LONGEST_REPEATED_SPEC = 100  # characters; a longer one is printed only once
HASH_DIGITS = 8  # in the label of a ledger

# The test uses the seed itself, and every other stage mixes the seed with its own stream number.
OPTIMISER_STREAM = 0
CHOICE_STREAM = 1
FIRST_GENERATION_STREAM = 2

Values = dict[str, Value]


@dataclass(repr=False, eq=False)
class TuneResult(Result):
    """The result of `tune`: the tuned `spec`, its `values`, and the `curve` of the score by generation."""

    spec: str
    values: dict[str, Value]
    curve: pd.DataFrame

    def _extra_files(self, root: str) -> dict[str, str]:
        return {"tuned.toml": as_toml(self.values)}


class Generation(NamedTuple):
    """One step of the search. The ledger's label, the values and the score are those of its centre."""

    label: str
    values: Values
    score: float
    next_centre: Floats


class FinalTest(NamedTuple):
    """How the tuned strategy and its start did on fresh deals."""

    tuned: Entrant
    score: Estimate
    start_score: Estimate
    gain: Estimate
    margin: Estimate | None  # how many fewer penalty points a round the tuned strategy takes than its start
    games: int  # played by each of the two


def _usual_generations(numbers: int) -> int:
    return min(BASE_GENERATIONS + GENERATIONS_PER_NUMBER * numbers, MOST_USUAL_GENERATIONS)


def _usual_population(numbers: int) -> int:
    standard = 4 + int(3 * math.log(numbers))  # the default of CMA-ES
    return max(standard, LEAST_USUAL_POPULATION)


def _short_hash(values: Values) -> str:
    return digest(repr(values).encode())[:HASH_DIGITS]


def _mean_scores(ask: Ask, requests: Sequence[Request]) -> list[float]:
    """Asks for the requests, and returns the first entrant's score in each."""
    scores = []
    for request, ledger in zip(requests, ask(requests), strict=True):
        totals = Totals(request.job, ledger.blocks)
        scores.append(totals.scores().mean)
    return scores


class Tune(Study[TuneOptions]):
    """In `found`, "values" has the tuned values, and "curve" has the ledger label of each generation's centre."""

    model = TuneOptions
    growing = ("generations", "test_games")
    made_key = "values"

    @property
    def start(self) -> Entrant:
        """The strategy with the values that the search starts from."""
        return self.entrants[0]

    @cached_property
    def space(self) -> Space:
        return Space(self.start, self.options.only)

    @property
    def subject(self) -> str:
        """What the report calls the strategy: its label, or else its name without values and with any partners."""
        if self.start.label:
            return label(self.start.label)
        _, *partners = self.start.players
        partner_names = [partner.name for partner in partners]
        return label("+".join([self.start.strategy, *partner_names]))

    @property
    def first_side(self) -> str:
        return self.subject

    def check(self) -> None:
        """Checks the options, and fills in the default generations and population from the size of the space."""
        self.check_entrant_count(1, 1, "taker --against thrifty")
        self.check_pool_size(len(self.against))
        self.check_start(self.rules)
        numbers = self.space.size
        generations = self.options.generations
        if not generations:
            generations = _usual_generations(numbers)
        population = self.options.population
        if not population:
            population = _usual_population(numbers)
        if population < LEAST_POPULATION or generations * population > MAX_CANDIDATES:
            raise InputError(
                f"population must be at least {LEAST_POPULATION}, "
                f"and population × generations at most {MAX_CANDIDATES:,}."
            )
        self.options = replace(self.options, generations=generations, population=population)

    @property
    def games(self) -> int:
        options = self.options
        candidates = options.generations * (options.population + 1)  # each generation's centre plays too
        return candidates * options.games + (FINALISTS + TESTED) * options.test_games

    def _trial_requests(self, stage: str, stream: int, candidates: Sequence[Values], games: int) -> list[Request]:
        """A request for each candidate against the whole pool, all on the same deals.

        The labels hold the values' hash, so a resumed run cannot take one candidate's tally for another's.
        """
        seed = mix(self.options.seed, stream)
        requests = []
        for place, values in enumerate(candidates):
            job = self.against_the_pool(seed, [self.start.using(values)], one_block=True)
            requests.append(Request(f"{stage} {place} {_short_hash(values)}", job, job.deals_for(games)))
        return requests

    def _test_request(self, values: Values) -> Request:
        """The request in which the tuned strategy and its start each play the whole pool."""
        tuned = self.start.using(values)
        job = self.against_the_pool(self.options.seed, [tuned, self.start], one_block=False)
        deals = job.deals_for(self.options.test_games * TESTED)
        return Request(f"test {_short_hash(tuned.values)}", job, deals)

    def _search(self, ask: Ask) -> Iterator[Generation]:
        """Asks for the games of one generation after another, and yields each once it is scored."""
        options = self.options
        start_point = self.space.point(self.start.values)
        seed = mix(options.seed, OPTIMISER_STREAM)
        optimiser = self.space.optimiser(start_point, options.step, options.population, seed)
        for generation in range(options.generations):
            points = [optimiser.ask() for _ in range(options.population)]
            centre = self.space.values(optimiser.mean)
            samples = [self.space.values(point) for point in points]
            stream = FIRST_GENERATION_STREAM + generation
            requests = self._trial_requests(f"generation {generation}", stream, [centre, *samples], options.games)
            centre_score, *scores = _mean_scores(ask, requests)
            costs = [-score for score in scores]  # the optimiser seeks the lowest
            optimiser.tell(list(zip(points, costs, strict=True)))
            yield Generation(requests[0].label, centre, centre_score, optimiser.mean.copy())

    def _best_finalist(self, ask: Ask, played: Sequence[Generation]) -> Values:
        """Asks for the finalists' games, and returns the values of the one that scores most."""
        # The centre wanders with the noise of the deals, so the mean of the late centres often beats the last.
        late_count = max(len(played) // LATE_PART, 1)
        late_centres = [generation.next_centre for generation in played[-late_count:]]
        late_mean = np.mean(late_centres, axis=0)
        finalists = [self.start.values, self.space.values(late_mean), self.space.values(late_centres[-1])]
        requests = self._trial_requests("choice", CHOICE_STREAM, finalists, self.options.test_games)
        scores = _mean_scores(ask, requests)
        return finalists[scores.index(max(scores))]

    def play(self, ask: Ask, progress: Progress) -> Json:
        generations = self.options.generations
        milestone_every = math.ceil(generations / MILESTONES)
        played = []
        for generation in self._search(ask):
            played.append(generation)
            news = f"tune: generation {len(played)} of {generations}, {number(generation.score, PERCENT)}"
            progress.say(news, milestone=len(played) % milestone_every == 0)
        tuned = self.start.using(self._best_finalist(ask, played))
        ask([self._test_request(tuned.values)])
        return {"values": tuned.values, "curve": [generation.label for generation in played]}

    def made_player(self, made: Values | None, folder: str) -> Entrant:
        return self.start.players[0].using(made if made else {})

    def _centre_scores(self, labels: Sequence[str], ledgers: Ledgers) -> list[Estimate]:
        """The score of each generation's centre, from the ledgers with these labels."""
        # All trials have the same seatings, so one job serves to read the tallies of all.
        job = self.against_the_pool(seed=0, entrants=[self.start], one_block=True)
        return [Totals(job, ledgers[centre_label].blocks).scores().share() for centre_label in labels]

    def _stored_generations(self, ledgers: Ledgers) -> list[Generation]:
        """Repeats the search as far as the ledgers have its games."""

        def ask(requests: Sequence[Request]) -> list[Ledger]:
            return stored_ledgers(ledgers, requests)

        played = []
        with suppress(NotStored):
            for generation in self._search(ask):
                played.append(generation)
        return played

    def so_far(self, ledgers: Ledgers) -> TuneResult | None:
        played = self._stored_generations(ledgers)
        if not played:
            return None
        latest = self.start.players[0].using(played[-1].values)
        scores = self._centre_scores([generation.label for generation in played], ledgers)
        score = scores[-1]

        size = plural(len(played), "generation")
        finding = (
            f"After {size} of {self.options.generations}, {self.subject} scores "
            f"{interval(score, PERCENT)} {self.scored}."
        )
        table = curve_table(scores)
        chart = curve_chart(f"The first {size} of tuning {self.subject}", self.start.name, scores, table)
        parts: list[Part] = [table, chart, Note("The spec so far:", latest.local_spec)]
        page = self.page(f"Tuning {self.subject}", finding, size, parts)
        data = self.data(unit=self.options.unit, spec=latest.name, values=latest.values, score=score)
        return TuneResult(data, [page], None, latest.name, latest.values, table.frame)

    def _ablate_command(self, tuned: Entrant) -> str:
        _, *opponents_and_rules = self.arguments()
        arguments = ["durak-sim", "ablate", str(tuned.argument), *opponents_and_rules]
        if self.options.only:
            arguments += ["--only", ",".join(self.options.only)]
        if self.matches:
            arguments += ["--unit", "match"]
        if self.starting_points:
            arguments += ["--points", ",".join(map(str, self.starting_points))]
        return join_command(arguments)

    def _advice(self) -> list[Note]:
        """Notes with the tuned spec and the next step, which is to find the tuned values that have any effect."""
        tuned = self.start.using(self.found["values"])
        spec = Note("In any command, give it as:", tuned.players[0].local_spec)
        if not all(entrant.argument for entrant in self.everyone):
            return [spec, Note("See which of these values matter with durak_sim.ablate.")]
        if len(spec.to_copy) > LONGEST_REPEATED_SPEC:
            return [spec, Note("See which of these values matter by giving that to durak-sim ablate.")]
        return [spec, Note("See which of these values matter:", self._ablate_command(tuned))]

    def _final_test(self, ledgers: Ledgers) -> FinalTest:
        request = self._test_request(self.found["values"])
        totals = Totals(request.job, ledgers[request.label].blocks)
        return FinalTest(
            tuned=request.job.entrants[0],
            score=totals.scores().share(),
            start_score=totals.scores("strategy1").share(),
            gain=totals.lead().share().scaled(factor=2, shift=-1),  # the lead is kept as (gain + 1) / 2
            margin=totals.penalty_lead(over=(totals, "strategy1")),
            games=totals.games // TESTED,
        )

    def _verdict(self, test: FinalTest) -> str:
        """A sentence without its full stop."""
        pool = joined([label(name) for name in self.pool_names])
        setting = f"against {pool} {self.scored}"
        score = interval(test.score, PERCENT)
        lead = lead_in(test.gain)
        if test.tuned.values == self.start.values:
            return f"Nothing better than the start was found: {self.subject} scores {score} {setting}"
        if lead == Lead.UNCLEAR:
            return f"Tuning brings no clear gain: {self.subject} then scores {score} {setting}"
        verb = "raises" if lead == Lead.AHEAD else "lowers"
        start_score = rounded_mean(test.start_score, PERCENT)
        return f"Tuning {verb} the score of {self.subject} {setting} from {start_score} to {score}"

    def _finding(self, test: FinalTest) -> Finding:
        verdict = self._verdict(test)
        if test.tuned.values == self.start.values:
            return Finding(f"{verdict}.")
        tuned_side = self.start.using(test.tuned.values)
        claim = Claim(tuned_side.name, self.start.name, against=self.pool_names)
        change = in_pp(test.gain, "more") if test.gain.mean >= 0 else in_pp(test.gain.scaled(-1), "less")
        finding = Finding(f"{verdict}. That is {change} than at the start.", claim.as_shown_by(test.gain))
        if lead_in(test.score, EVEN_SCORE) == Lead.BEHIND and self.starts_level:
            finding = finding.followed_by(Finding("It is still below 50%, so it loses more than it wins."))
        return finding.followed_by(but_in_points("it", claim, test.gain, test.margin))

    def result(self, ledgers: Ledgers) -> TuneResult:
        options = self.options
        test = self._final_test(ledgers)
        tuned = test.tuned
        centre_scores = self._centre_scores(self.found["curve"], ledgers)

        curve = curve_table(centre_scores)
        parameters = parameters_table(self.space, self.start, tuned)
        advice = self._advice()
        search = (
            f"The search had {plural(options.generations, 'generation')} of {options.population} candidates, with "
            f"{self.count(options.games)} each. The headline is from a test on other deals."
        )
        parts: list[Part] = [
            parameters,
            curve,
            curve_chart(self._verdict(test), self.start.name, centre_scores, curve),
            note_on_edges(self.space, tuned),
            self.note_on_seats(),
            *advice,
            Method(search),
        ]
        size = f"Tested on {self.count(test.games)} of fresh deals"
        page = self.page(f"Tuning {self.subject}", self._finding(test), size, parts, [parameters])
        page.in_folder = dict(zip(advice, self.in_its_folder()._advice(), strict=True))

        data = self.data(
            unit=options.unit,
            spec=tuned.name,
            values=tuned.values,
            score=test.score,
            start=test.start_score,
            gain=test.gain,
        )
        headline = self.headline("score", test.score, test.games)
        return TuneResult(data, [page], headline, tuned.name, tuned.values, curve.frame)
