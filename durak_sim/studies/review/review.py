"""`review`: where a player loses its score, beside a reference. engine/leaks.py has the method."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.values import listed
from durak_sim.common.wording import label
from durak_sim.engine.tally_layout import LEAK_KEYS, LEAKS, STAGES
from durak_sim.game.notation import Move
from durak_sim.game.state import GameState
from durak_sim.judge.examples import clear_examples, exhibits_of, frames_in, game_of
from durak_sim.playbooks.logic import holds
from durak_sim.playbooks.reading import read_condition
from durak_sim.playbooks.sentences import in_words, of_another
from durak_sim.playbooks.words import POSITION_WORDS
from durak_sim.players.compiled import ask_compiled
from durak_sim.report.claims import Claim, Finding
from durak_sim.report.leak_words import STAGE_WORDS, choice_in_words, leak_in_words
from durak_sim.report.page import Chart, Position, Table
from durak_sim.report.text import PERCENT, PP, in_pp, interval, span
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate, tidy
from durak_sim.stats.frames import frame_of
from durak_sim.stats.totals import Totals
from durak_sim.studies.judged import usual_judge
from durak_sim.studies.options import ReviewOptions, read_specs
from durak_sim.studies.result import Result
from durak_sim.studies.review.job import Reviewing
from durak_sim.studies.review.logged import leak_of
from durak_sim.studies.review.when import When, kept_decisions, when
from durak_sim.studies.study import Changes, Study
from durak_sim.views.view import snapshot

MOST_LEAKS_SHOWN = 10
LEAKS_WITH_EXAMPLES = 5
EXAMPLES = 2


@dataclass(repr=False, eq=False)
class ReviewResult(Result):
    """The `leaks` come largest first, and add up to the gap. So do the `stages`."""

    leaks: pd.DataFrame
    stages: pd.DataFrame
    examples: pd.DataFrame


def _name(leak: Sequence[str], measure: str) -> str:
    return f"leak.{'.'.join(leak)}.{measure}"


def _cost(totals: Totals, leaks: Iterable[Sequence[str]]) -> Estimate:
    lost, gained = zip(*((_name(leak, "lost"), _name(leak, "gained")) for leak in [(), *leaks]), strict=True)
    return totals.net(lost, gained, totals.job.games_per_deal * totals.job.score_unit)


def _size(value: float) -> str:
    return f"{abs(value) * 100:.1f}"


def _leak_at(job: Any, game: GameState, move: Move) -> Iterator[tuple[int, Move, Move]]:
    if (better := ask_compiled(job.entrants[-1], game)) != move:
        view = snapshot(game)
        if not job.where or holds(job.where, {word.name: word.meaning(view) for word in POSITION_WORDS}):
            yield leak_of(view, move, better), move, better


def _told(happens: When) -> dict[str, Any]:
    words = {"when": str(happens.condition), "when_sentence": of_another(in_words(happens.condition))}
    return words | {"when_share": list(happens.share), "when_usual": happens.usual}


def _leak_with_a_condition(leak: Json) -> str:
    """The condition of a leak in the endgame names its stage."""
    stage, *choice = (leak[key] for key in LEAK_KEYS)
    return (
        choice_in_words(*choice).format("its", "its").capitalize()
        if stage == STAGES[-1]
        else leak_in_words(stage, *choice)
    )


def _when_table(leaks: Sequence[Json]) -> list[Table]:
    rows = [
        {
            "leak": f"{_leak_with_a_condition(leak)}, "
            f"{'mostly' if leak['when_share'].mean > 0.5 else 'often'} when {leak['when_sentence']}",
            "condition": leak["when"],
            "of_its_cost": Estimate(*(min(end, 1) for end in leak["when_share"])),
            "of_its_chances": leak["when_usual"],
        }
        for leak in leaks
        if "when" in leak and leak["when_share"].low > leak["when_usual"]  # or else the share says nothing
    ]
    styles = {"of_its_cost": PERCENT, "of_its_chances": PERCENT}
    return [Table("when", "When they happen", rows, styles, prose=True, up_front=True)] if rows else []


class Review(Study[ReviewOptions]):
    """The study. Its `against` is the opponent and then the reference."""

    model = ReviewOptions

    @classmethod
    def opponents(cls, options: ReviewOptions) -> list[Any]:
        specs = read_specs([*listed(options.against), *listed(options.by)])
        if len(listed(options.against)) != 1 or len(specs) != 2:
            raise InputError("review takes one strategy after --against, and one after --by.")
        return specs

    @classmethod
    def prepare(cls, options: ReviewOptions, given: Collection[str], folder: Path) -> ReviewOptions:
        try:
            return replace(options, where=str(read_condition(options.where))) if options.where else options
        except InputError as error:
            raise InputError(f"where: {error}") from None

    @cached_property
    def requests(self) -> list[Request]:
        self.needs(1, 1, "thrifty --against champion --by master2")
        for entrant, flag in zip(self.against, ("--against", "--by"), strict=True):
            entrant.must_compile(f"play the games out as {flag}. The player that is reviewed may be of any kind")
        where = read_condition(self.options.where) if self.options.where else None
        (reference := self.against[-1]).must_be_one("the reference after --by")
        job = self.versus(self.rules, self.options.seed, self.everyone[:-1], [(0, 1)])
        job = job.as_kind(Reviewing, entrants=(*job.entrants, reference), where=where)
        return [Request("review", job, job.deals_for(self.options.games))]

    def play(self, ask: Ask, progress: Progress) -> Json:
        for entrant in self.against:
            if entrant.loaded and entrant.loaded.compiled.unseeded:
                raise InputError(
                    f"{entrant.name} draws unseeded random numbers, so the costs would not add up. Use view.noise."
                )
        return super().play(ask, progress)

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        there = old.against[-1].spec
        here = self.against[-1].spec
        return (
            ({}, [f"the reference was another, which --by {there} gives again"])
            if there != here
            else super().labels_for(old, changes)
        )

    def arguments(self) -> list[str]:
        player, opponent, reference = (str(entrant.argument) for entrant in self.everyone)
        return [player, "--against", opponent, "--by", reference, *self.rules.flags()]

    def when(self, leak: Sequence[str]) -> dict[str, Any]:
        """A leak's condition, which only the largest have."""
        found = self.exhibits.get("when", {}).get(".".join(leak))
        return found | {"when_share": Estimate(*found["when_share"])} if found else {}

    def leaks(self, totals: Totals) -> list[dict[str, Any]]:
        found = [leak for leak in LEAKS if totals.tally[_name(leak, "times")]]
        rows: list[dict[str, Any]] = [
            dict(zip(LEAK_KEYS, leak, strict=True))
            | {"per_game": tidy(totals.tally[_name(leak, "times")] / totals.games), "cost": _cost(totals, [leak])}
            | self.when(leak)
            for leak in found
        ]
        return sorted(rows, key=lambda row: -row["cost"].mean)

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        (totals,) = self.totals(ledgers)
        largest = [row for row in self.leaks(totals) if row["cost"].low > 0][:LEAKS_WITH_EXAMPLES]
        places = [LEAKS.index(tuple(row[key] for key in LEAK_KEYS)) for row in largest]
        judge = usual_judge(coordinator, self.options.seed)
        wanted = dict.fromkeys(places, EXAMPLES)
        found = clear_examples(judge, totals.job, totals.games, wanted, partial(_leak_at, totals.job), coordinator)
        leaks = {place: dict(zip(LEAK_KEYS, LEAKS[place], strict=True)) for place in places}
        self.exhibits = exhibits_of(
            [
                (one, {"leak": leaks[one.topic]} | one.told("played", "better") | {"cost": list(cost)})
                for one, cost in found
            ]
        )
        if places and not self.options.where:
            decisions = kept_decisions(totals.job, ledgers["review"], coordinator)
            conditions = {".".join(LEAKS[place]): when(decisions, place) for place in places}
            self.exhibits["when"] = {leak: _told(happens) for leak, happens in conditions.items() if happens}

    @property
    def names_shown(self) -> list[str]:
        """Those of the player, the opponent and the reference. The reference has the player's partners."""
        player, opponent, reference = self.everyone
        return [label(side.name) for side in (player, opponent, player.led_by(reference))]

    def finding(self, gap: Estimate, stages: dict[str, Estimate], leaks: Sequence[Any]) -> Finding:
        """Under --where the gap is only a part of the whole, so it does not say who is better."""
        player, opponent, reference = self.everyone
        claim = Claim(player.led_by(reference).name, player.name, against=(opponent.name,))
        return Finding(self.gap_in_words(gap, stages, leaks), [] if self.options.where else claim.as_shown_by(gap))

    def gap_in_words(self, gap: Estimate, stages: dict[str, Estimate], leaks: Sequence[Any]) -> str:
        player, _, reference = self.names_shown
        worst = max(stages, key=lambda stage: stages[stage].mean)
        there = _size(stages[worst].mean)
        if self.options.where:
            where = of_another(in_words(read_condition(self.options.where)))
            if not leaks:
                return f"In these games, {player} never moved otherwise than {reference} when {where}."
            change = f"loses {in_pp(gap)}" if gap.mean >= 0 else f"gains {in_pp(gap.scaled(-1))}"
            return f"When {where}, {player} {change} beside {reference} {self.scored}."
        if not leaks:
            return f"{player} made the same move as {reference} at every decision."
        if gap.low > 0 and stages[worst].mean <= gap.mean:
            behind = f"{player} is {_size(gap.mean)} percentage points behind {reference} {self.scored}"
            return f"{behind}, and {there} of them go {STAGE_WORDS[worst]}."
        standing = "behind" if gap.low > 0 else "ahead of"
        first = f"{player} is {_size(gap.mean)} percentage points {standing} {reference} {self.scored}."
        if gap.low <= 0 <= gap.high:
            first = f"No clear difference between {player} and {reference} {self.scored}: the gap is {in_pp(gap)}."
        return f"{first} It loses {there} percentage points {STAGE_WORDS[worst]}." if stages[worst].low > 0 else first

    def positions(self, found: Sequence[dict[str, Any]]) -> list[Position]:
        frames = frames_in(self.exhibits)
        return [
            Position(
                leak_in_words(**example["leak"]),
                f"In {game_of(example)} it chose {example['played']}, but {example['better']} scores "
                f"{in_pp(example['cost'], 'more')}.",
                frames[place],
                place,
                example["step"],
                worse=example["played"],
                better=example["better"],
                in_terminal=place == 0 or example["leak"] != found[place - 1]["leak"],
            )
            for place, example in enumerate(found)
        ]

    def result(self, ledgers: Ledgers) -> ReviewResult:
        (totals,) = self.totals(ledgers)
        player, opponent, reference = self.names_shown
        leaks = self.leaks(totals)
        score = totals.scores().share()
        in_its_place = totals.moments(
            f"strategy{len(totals.job.entrants) - 1}.score", totals.hands("strategy0") * totals.job.score_unit
        ).share()
        arisen = [tuple(row[key] for key in LEAK_KEYS) for row in leaks]
        gap = _cost(totals, arisen)
        stages = {stage: _cost(totals, (leak for leak in arisen if leak[0] == stage)) for stage in STAGES}
        found = [example | {"cost": Estimate(*example["cost"])} for example in self.exhibits.get("examples", ())]
        data = self.data(
            games=totals.games, unit=self.options.unit, names=[entrant.name for entrant in self.everyone], score=score
        )
        data |= {"reference": in_its_place, "gap": gap, "stages": stages, "leaks": leaks, "examples": found}
        data |= {"where": self.options.where} if self.options.where else {}

        words = [leak_in_words(*leak) for leak in arisen]
        largest = leaks[:MOST_LEAKS_SHOWN]
        rows = [
            [text, interval(row["cost"], PP), f"{row['per_game']:.2f}"] for text, row in zip(words, leaks, strict=True)
        ]
        headings = ["leak", "cost in pp", "times a game"]
        columns = [*LEAK_KEYS, "per_game", "cost", "cost_low", "cost_high", "when"]
        every = frame_of(leaks).reindex(columns=columns)
        by_stage = frame_of({"stage": stage, "cost": cost} for stage, cost in stages.items())
        dots = {"names": words[:MOST_LEAKS_SHOWN], "values": [row["cost"] for row in largest]}
        title = (
            f"The largest leak of {player} costs {_size(leaks[0]['cost'].mean)} percentage points"
            if leaks
            else f"{player} has no leak"
        )
        parts: list[Table | Chart | Position | str] = [
            Table(
                "largest-leaks",
                "The largest leaks",
                every.head(MOST_LEAKS_SHOWN),
                shown=(headings, rows[:MOST_LEAKS_SHOWN]),
            ),
            *_when_table(leaks),
            Table("stages", "By the stage of the round, in pp", by_stage, {"cost": PP}, up_front=True),
            Table("leaks", "Every leak", every, in_terminal=False, shown=(headings, rows)),
            Chart("leaks", title, "dots", dots | {"axis": "cost, in percentage points", "style": PP, "even": 0})
            if leaks
            else "",
            f"Against {opponent}, {player} scores {span(score, PERCENT)}, and {reference} would score "
            f"{span(in_its_place, PERCENT)} on the same deals.",
            f"The leaks add up to {'the part of ' if self.options.where else ''}that gap"
            f"{' which arises under the condition' if self.options.where else ''}. "
            "Each interval is for its leak alone, so a few small leaks will be mere luck.",
            self.note_on_seats(),
            *self.positions(found),
        ]
        pages = self.page(f"A review of {player}", self.finding(gap, stages, leaks), self.count(totals.games), parts)
        pages[0].about_cards = True
        flat = frame_of(
            {**example["leak"], **{key: example[key] for key in ("game", "step", "cost", "position")}}
            for example in found
        )
        return ReviewResult(data, pages, self.headline("gap in pp", gap, totals.games), every, by_stage, flat)
