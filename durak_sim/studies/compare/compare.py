"""`compare`: play until it is known which of two strategies is the better."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.report.claims import Claim, Finding, but_in_points
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, PP, WHOLE, in_pp, interval, number, span
from durak_sim.report.why import whose_habits, why_frames, why_parts
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.ledger import Ledger, Ledgers, block_end
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate, Moments, tidy
from durak_sim.stats.frames import frame_of
from durak_sim.stats.habits import habits
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import CompareOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Changes, Study

FIRST_LOOK = 16  # deals


@dataclass(repr=False, eq=False)
class CompareResult(Result):
    """The result of `compare`. `looks` has the difference at each check, of which the last counts."""

    verdict: str
    looks: pd.DataFrame
    habits: pd.DataFrame | None
    trumps: pd.DataFrame | None


class Look(NamedTuple):
    games: int
    difference: Estimate
    verdict: str


class Compare(Study[CompareOptions]):
    model = CompareOptions
    growing = ("max_games", "min_games")
    untallied = (*Study.untallied, "alone")  # `labels_for` compares it, and names the flag

    @cached_property
    def requests(self) -> list[Request]:
        self.needs(2, 2, "thrifty lowest")
        options = self.options
        if len(self.against) > 1:
            raise InputError(f"compare takes one strategy after --against, not {len(self.against)}.")
        if options.min_games > options.max_games:
            raise InputError(
                f"min_games is {options.min_games:,}, but max_games only {options.max_games:,}. Raise --max-games."
            )
        if self.against:
            seated = self.everyone
            pairs = [(0, 2), (1, 2)]
        elif self.plays_both_ways:
            seated = [*self.entrants, *reversed(self.entrants)]
            pairs = [(0, 2), (1, 3)]
        else:
            seated = self.entrants
            pairs = [(0, 1)]
        job = self.versus(self.rules, options.seed, seated, pairs, why=options.why)
        return [Request("pair", job, max(options.max_games // job.games_per_deal, 1))]

    @property
    def plays_both_ways(self) -> bool:
        """Among more than two sides, each of two strategies may gain from being the odd one out."""
        return not (self.rules.two_sided or self.against or self.options.alone)

    def refuse_idle_options(self) -> None:
        if self.options.alone and self.against:
            raise InputError("with --against the two do not play each other, so --alone has no use. Leave one out.")
        if self.options.alone and self.rules.two_sided:
            raise InputError(f"--alone needs more than two sides, and the rules {self.rules} have two. Leave it out.")

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        labels, found = super().labels_for(old, changes)
        if old.options.alone and not self.options.alone:
            found.append("only the first strategy sat alone there, which --alone gives again")
        elif self.options.alone and not old.options.alone:
            found.append("both strategies sat alone there in turn, which leaving out --alone gives again")
        return labels, found

    @property
    def games(self) -> None:
        return None

    def stops(self) -> Iterator[int]:
        """The looks fall on the blocks' edges, which depend on nothing, least of all on threads."""
        ((_, job, most),) = self.requests
        deals = block_end(max(job.deals_for(self.options.min_games), FIRST_LOOK) - 1)
        while deals < most:
            yield deals
            deals = block_end(deals)
        yield most

    def moments(self, totals: Totals) -> Moments:
        return totals.lead() if self.against or self.plays_both_ways else totals.scores()

    @property
    def scale(self) -> int:
        """The difference is so many times the distance of those moments' mean from one half."""
        return 2 if self.against else 1

    def look(self, totals: Totals) -> Look:
        from durak_sim.stats.sequential import confidence_sequence

        sequence = confidence_sequence(self.moments(totals), self.options.alpha)
        _, low, high = difference = sequence.scaled(self.scale, -self.scale / 2)
        holding = {"equal": max(-low, high) <= self.options.margin, "better": low > 0, "worse": high < 0}
        return Look(totals.games, difference, next((name for name in holding if holding[name]), "undecided"))

    def up_to(self, ledger: Ledger, deals: int) -> Totals:
        return Totals(self.requests[0].job, [block for block in ledger.blocks if block.stop <= deals])

    def play(self, ask: Ask, progress: Progress) -> Json:
        from durak_sim.stats.sequential import unbiased_mean

        looks = []
        for deals in self.stops():
            (ledger,) = ask([self.requests[0]._replace(deals=deals)])
            look = self.look(totals := self.up_to(ledger, deals))
            looks.append(self.moments(totals))
            progress.say(f"compare: {interval(look.difference, PP)} pp")
            if look.verdict != "undecided":
                break
        mean = unbiased_mean(looks, self.options.alpha, self.options.margin / self.scale)
        _, low, high = look.difference
        return {"difference": tidy(min(max((mean - 0.5) * self.scale, low), high))} if looks[1:] else {}

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        if for_a_folder:
            job = self.requests[0].job
            self.keep_sample_games(job, job.games_per_deal // len(job.line_ups) * ledgers["pair"].deals, coordinator)

    def verdict_in_words(self, verdict: str) -> str:
        a, b, *third = (label(entrant.name) for entrant in self.everyone)
        words = {
            "equal": f"{a} and {b} are equal within {self.options.margin * 100:g} percentage points",
            "better": f"{a} is better than {b}",
            "worse": f"{a} is worse than {b}",
            "undecided": f"{a} and {b} cannot be told apart yet",
        }[verdict]
        if third:
            return f"{words} against {third[0]} {self.scored}"
        if self.options.alone:
            return f"{words} {self.scored}, when it sits alone among {self.rules.players - 1} of {b}"
        return f"{words} {self.scored}"

    def finding(self, verdict: str, difference: Estimate, totals: Totals) -> Finding:
        first, second, *third = (entrant.name for entrant in self.everyone)
        line_up = (first, *[second] * (self.rules.players - 1)) if self.options.alone else ()
        claim = Claim(first, second, against=tuple(third), line_up=line_up)
        if third:
            score = in_pp(difference, "more") if difference.mean >= 0 else in_pp(difference.scaled(-1), "less")
        else:
            score = span(difference.scaled(1, 0.5), PERCENT)
        claims = {"better": [claim], "worse": [claim.turned_round()]}.get(verdict, [])
        finding = Finding(f"{self.verdict_in_words(verdict)}: {label(first)} scores {score}.", claims)
        margin = totals.margin(over=(totals, "strategy1") if third or self.plays_both_ways else None)
        if margin and self.plays_both_ways:
            margin = margin.scaled(0.5)
        return finding.followed_by(but_in_points(label(first), claim, difference, margin))

    def note_on_seats(self) -> str:
        if not self.plays_both_ways:
            return super().note_on_seats()
        return (
            f"Each of the two sat alone among {self.rules.players - 1} of the other. The score is 50%, "
            "plus half of what the first scored there above the second."
        )

    def result(self, ledgers: Ledgers) -> CompareResult:
        ledger = ledgers["pair"]
        options = self.options
        edges = [block.stop for block in ledger.blocks if block.stop >= min(FIRST_LOOK, ledger.deals)]
        looks = [self.look(self.up_to(ledger, deals)) for deals in edges]
        games, observed, verdict = looks[-1]
        difference = observed._replace(mean=self.found.get("difference", observed.mean))
        data = self.data(games=games, unit=options.unit, margin=options.margin, alpha=options.alpha)
        data |= {"names": [entrant.name for entrant in self.everyone], "difference": difference, "verdict": verdict}
        data["observed"] = observed.mean

        a, b, *third = (label(entrant.name) for entrant in self.everyone)
        totals = self.up_to(ledger, ledger.deals)
        finding = self.finding(verdict, difference, totals)
        frame = frame_of({"games": look.games, "difference": look.difference} for look in looks)
        shown = [look for look in looks if look.games * 32 >= games]
        factor, shift = (1, 0.5) if not third else (1 if difference.mean >= 0 else -1, 0)  # as the finding has it
        values = [look.difference.scaled(factor, shift) for look in shown]
        lines = {
            "series": {self.entrants[0].name: ([look.games for look in shown], values)},
            "across": "games",
            "up": f"percentage points {'more' if factor > 0 else 'less'}" if third else "score",
            "even": shift,
            "style": PP if third else PERCENT,
        }
        parts: list[Table | Chart | str] = [
            Table(
                "looks",
                "The difference as the games went on",
                frame,
                {"games": WHOLE, "difference": PP},
                in_terminal=False,
            ),
            Chart("difference", self.verdict_in_words(verdict), "lines", lines),
            f"Verdict: {verdict}.",
            self.note_on_seats(),
        ]
        if verdict == "undecided":
            parts.append("Raise --max-games or --margin to reach one.")
        if difference != observed:
            parts.append(
                "A run tends to stop on a lucky streak, so the headline is corrected for stopping. "
                f"The plain mean of the games is a difference of {number(observed.mean, PP, 2)} percentage points."
            )
        if options.why:
            data["why"] = [habits([(totals, f"strategy{place}")]) for place in (0, 1)]
            names = [whose_habits(entrant) for entrant in self.entrants]
            if names[0] == names[1]:
                names = [f"{name} #{place}" for place, name in enumerate(names, 1)]
            parts += why_parts(dict(zip(names, data["why"], strict=True)))
        return CompareResult(
            data,
            self.page(f"{a} v {b}" + "".join(f", against {name}" for name in third), finding, self.count(games), parts),
            self.headline("difference in pp", difference, games),
            verdict=verdict,
            looks=frame,
            **why_frames(parts),
        )

    @property
    def intervals(self) -> str:
        level = number(1 - self.options.alpha, PERCENT, 10).rstrip("%0").rstrip(".")
        return f"The {level}% confidence interval allows for stopping early."
