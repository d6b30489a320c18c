"""`tune`: CMA-ES over a strategy's parameters, judged in the end on deals that it never saw."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.files import digest
from durak_sim.common.json_data import Json
from durak_sim.common.shell import join_command
from durak_sim.common.values import typed
from durak_sim.common.wording import label, plural
from durak_sim.native.intrinsics import mix
from durak_sim.players.entrant import Entrant
from durak_sim.players.plugins.parameters import Value
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, interval, number
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, NotStored, Request, stored_ledgers
from durak_sim.stats.estimates import Floats
from durak_sim.stats.frames import estimates_in, frame_of
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import TuneOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study
from durak_sim.studies.tune.search_space import Space

MAX_CANDIDATES = 100_000
LONGEST_SHOWN = 8  # numbers of a tuple


@dataclass(repr=False, eq=False)
class TuneResult(Result):
    """The result of `tune`: the tuned `spec`, its `values`, and the `curve` of the score by generation."""

    spec: str
    values: dict[str, Value]
    curve: pd.DataFrame

    def _extra_files(self, root: str) -> dict[str, str]:
        quote = partial(json.dumps, ensure_ascii=False)
        texts = {name: quote(value) if isinstance(value, str) else typed(value) for name, value in self.values.items()}
        return {"tuned.toml": "".join(f"{quote(name)} = {text}\n" for name, text in texts.items())}


class Generation(NamedTuple):
    """The label, the values and the score are those of its centre."""

    label: str
    values: dict[str, Value]
    score: float
    next_centre: Floats


def _scores(ask: Ask, requests: Sequence[Request]) -> list[float]:
    played = zip(requests, ask(requests), strict=True)
    return [Totals(request.job, ledger.blocks).scores().mean for request, ledger in played]


class Tune(Study[TuneOptions]):
    model = TuneOptions
    growing = ("generations", "test_games")

    @cached_property
    def space(self) -> Space:
        return Space(self.entrants[0], self.options.only)

    @property
    def subject(self) -> str:
        start = self.entrants[0]
        return label(start.label or "+".join([start.strategy, *(one.name for one in start.members[1:])]))

    def check(self) -> None:
        self.needs(1, 1, "taker --against thrifty")
        self.needs_a_pool(len(self.against))
        options = self.options
        size = self.space.size
        generations = options.generations or min(25 + 2 * size, 200)
        population = options.population or max(4 + int(3 * math.log(size)), 10)
        if population < 4 or generations * population > MAX_CANDIDATES:
            raise InputError(f"population must be at least 4, and population × generations at most {MAX_CANDIDATES:,}.")
        self.options = replace(options, generations=generations, population=population)

    def request(self, name: str, seed: int, entrants: Sequence[Entrant], games: int, one_block: bool = True) -> Request:
        """Each of `entrants` against the whole pool."""
        job = self.against_the_pool(seed, entrants, one_block=one_block)
        return Request(name, job, job.deals_for(games * len(entrants)))

    def trial(self, stage: str, seed: int, candidates: Sequence[dict[str, Value]], games: int) -> list[Request]:
        """The labels hold the values' hash, so a resumed run cannot take one candidate's tally for another's."""
        return [
            self.request(
                f"{stage} {place} {digest(repr(values).encode())[:8]}", seed, [self.entrants[0].using(values)], games
            )
            for place, values in enumerate(candidates)
        ]

    def final(self, values: dict[str, Value]) -> Request:
        start = self.entrants[0]
        pair = [start.using(values), start]
        name = f"test {digest(repr(pair[0].values).encode())[:8]}"
        return self.request(name, self.options.seed, pair, self.options.test_games, one_block=False)

    @property
    def games(self) -> int:
        options = self.options
        return options.generations * (options.population + 1) * options.games + 5 * options.test_games

    def generations(self, ask: Ask) -> Iterator[Generation]:
        options = self.options
        space = self.space
        # The test uses the seed itself, so every other stage gets one of its own.
        start = space.point(self.entrants[0].values)
        optimiser = space.optimiser(start, options.step, options.population, mix(options.seed, 0))
        for generation in range(options.generations):
            points = [optimiser.ask() for _ in range(options.population)]
            candidates = [space.values(point) for point in (optimiser.mean, *points)]
            requests = self.trial(
                f"generation {generation}", mix(options.seed, 2 + generation), candidates, options.games
            )
            centre, *others = _scores(ask, requests)
            optimiser.tell([(point, -score) for point, score in zip(points, others, strict=True)])
            yield Generation(requests[0].label, candidates[0], centre, optimiser.mean.copy())

    def play(self, ask: Ask, progress: Progress) -> Json:
        options = self.options
        space = self.space
        played = []
        for count, generation in enumerate(self.generations(ask), 1):
            played.append(generation)
            news = f"tune: generation {count} of {options.generations}, {number(generation.score, PERCENT)}"
            progress.say(news, milestone=count % -(-options.generations // 10) == 0)
        # The centre wanders with the noise of the deals, so the mean of its last places is often better than the last.
        late = np.mean([generation.next_centre for generation in played[-max(len(played) // 5, 1) :]], axis=0)
        finalists = [self.entrants[0].values, space.values(late), space.values(played[-1].next_centre)]
        scores = _scores(ask, self.trial("choice", mix(options.seed, 1), finalists, options.test_games))
        values = self.entrants[0].using(finalists[int(np.argmax(scores))]).values
        ask([self.final(values)])
        return {"values": values, "curve": [generation.label for generation in played]}

    def curve(self, labels: Sequence[str], ledgers: Ledgers, title: str) -> tuple[Table, Chart]:
        """The score of each generation's centre."""
        start = self.entrants[0]
        trial = self.request("", 0, [start], self.options.games).job
        path = [Totals(trial, ledgers[name].blocks).scores().share() for name in labels]
        frame = frame_of({"generation": generation, "score": value} for generation, value in enumerate(path))
        lines = {
            "series": {start.name: (range(len(path)), path)},
            "across": "generations done",
            "up": "score of the centre",
        }
        table = Table("curve", "The score after so many generations", frame, {"score": PERCENT}, in_terminal=False)
        return table, Chart("curve", title, "lines", lines)

    def so_far(self, ledgers: Ledgers) -> TuneResult | None:
        played: list[Generation] = []
        with suppress(NotStored):
            played += self.generations(partial(stored_ledgers, ledgers))
        if not played:
            return None
        labels = [generation.label for generation in played]
        values = played[-1].values
        start = self.entrants[0]
        generations = plural(len(labels), "generation")
        name = self.subject
        latest = start.players[0].using(values)
        table, chart = self.curve(labels, ledgers, f"The first {generations} of tuning {name}")
        score = estimates_in(table.frame, "score")[-1]
        finding = (
            f"After {generations} of {self.options.generations}, {name} scores "
            f"{interval(score, PERCENT)} {self.scored}."
        )
        page = self.page(f"Tuning {name}", finding, generations, [table, chart, "The spec so far:", latest.local_spec])
        data = self.data(unit=self.options.unit, spec=latest.name, values=latest.values, score=score)
        return TuneResult(data, page, None, latest.name, latest.values, table.frame)

    def advice(self) -> list[str]:
        """The tuned spec, and what to do next: a search gives a value even to a parameter that has no effect."""
        tuned = self.entrants[0].using(self.found["values"])
        first = ["The tuned spec:", tuned.players[0].local_spec]
        if not all(entrant.argument for entrant in self.everyone):
            return [*first, "See which of these values matter with durak_sim.ablate."]
        words = ["durak-sim", "ablate", str(tuned.argument), *self.arguments()[1:]]
        words += ["--only", ",".join(self.options.only)] if self.options.only else []
        words += ["--unit", "match"] if self.matches else []
        return [*first, "See which of these values matter:", join_command(words)]

    def result(self, ledgers: Ledgers) -> TuneResult:
        options = self.options
        start = self.entrants[0]
        final = self.final(self.found["values"])
        tuned = final.job.entrants[0]
        totals = Totals(final.job, ledgers[final.label].blocks)
        score = totals.scores().share()
        before = totals.scores("strategy1").share()
        gain = totals.lead().share().scaled(2, -1)
        data = self.data(unit=options.unit, spec=tuned.name, values=tuned.values, score=score, start=before, gain=gain)

        name = self.subject
        pool = ", ".join(label(entrant.name) for entrant in self.against)
        outcome = f"scores {interval(score, PERCENT)} against {pool} {self.scored}, on fresh deals"
        claim = Claim(start.using(tuned.values).name, start.name, against=self.pool_names)
        text = f"Tuned, {name} {outcome}: {interval(gain, PP)} percentage points from its start."
        finding = Finding(text, claim.as_shown_by(gain))
        finding = finding.followed_by(but_in_points("it", claim, gain, totals.margin(over=(totals, "strategy1"))))
        if tuned.values == start.values:
            finding = Finding(f"Nothing better than the start was found: {name} {outcome}.")
        rows = [
            {"parameter": key, "start": start.values[key], "tuned": value}
            for key, value in tuned.values.items()
            if key in [parameter.name for parameter in self.space.parameters]
        ]
        title = (
            f"Tuning takes {name} from {number(before.mean, PERCENT)} to {number(score.mean, PERCENT)} on fresh deals"
        )
        curve, chart = self.curve(self.found["curve"], ledgers, title)
        parts: list[Table | Chart | str] = [
            Table(
                "parameters",
                "Parameters",
                pd.DataFrame(rows, dtype=object),
                in_terminal=self.space.size <= LONGEST_SHOWN,
            ),
            curve,
            chart,
            self.note_on_seats(),
            *self.advice(),
        ]
        size = (
            f"{plural(options.generations, 'generation')} of {options.population} candidates, "
            f"{self.count(options.games)} each; "
            f"tested on {self.count(totals.games // 2)}"
        )
        page = self.page(f"Tuning {name}", finding, size, parts)
        page[0].in_folder = dict(zip(self.advice(), self.in_its_folder().advice(), strict=True))
        return TuneResult(
            data, page, self.headline("score", score, totals.games // 2), tuned.name, tuned.values, curve.frame
        )
