"""What `run` and `match` share: one line-up at the table."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.folder_names import GAMES, MOVES
from durak_sim.common.wording import joined, label, plural
from durak_sim.players.entrant import Entrant
from durak_sim.report.claims import Finding
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, interval
from durak_sim.report.why import why_parts
from durak_sim.rules import Rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.scheduler.seatings import in_turn
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.habits import habits
from durak_sim.stats.series import games_to_lead
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import LineUpOptions
from durak_sim.studies.result import Result
from durak_sim.studies.run_and_match.score_sheet import FIRST_ATTACKER, ScoreSheet, distribution
from durak_sim.studies.run_and_match.side_sheet import SideSheet
from durak_sim.studies.run_and_match.verdict import Rival, on_many, on_rivals, on_tables, tables_verdict
from durak_sim.studies.study import Changes, Study

if TYPE_CHECKING:
    import pandas as pd


def _frame(name: str) -> Any:
    """A property with the frame of the table of this name, made when it is first read; None without such a table."""
    return cached_property(
        lambda result: next((table.frame for table in result._pages[0].tables if table.name == name), None)
    )


class LineUpResult(Result):
    """The result of a line-up. `penalties` has the share of a player's games with each total; matches have no `places`.

    `results` has the shares of matches won outright, level and lost, and is None for rounds. Two teams have `sides`,
    `side_points` and the `ways` in which a game ends. The frames from `habits` on need `why`.
    """

    sides: "pd.DataFrame | None" = _frame("sides")
    side_points: "pd.DataFrame | None" = _frame("side-points")
    ways: "pd.DataFrame | None" = _frame("ways")
    strategies: "pd.DataFrame" = _frame("strategies")
    seats: "pd.DataFrame" = _frame("seats")
    penalties: "pd.DataFrame" = _frame("penalties")
    places: "pd.DataFrame | None" = _frame("places")
    results: "pd.DataFrame | None" = _frame("results")
    lengths: "pd.DataFrame" = _frame("lengths")
    habits: "pd.DataFrame | None" = _frame("habits")
    trumps: "pd.DataFrame | None" = _frame("trumps")
    by_deal: "pd.DataFrame | None" = _frame("by-deal")
    by_score: "pd.DataFrame | None" = _frame("by-score")

    @cached_property
    def games(self) -> "pd.DataFrame | None":
        """A row for each game, if the study had `per_game`."""
        return self._rows[GAMES]() if GAMES in self._rows else None

    @cached_property
    def moves(self) -> "pd.DataFrame | None":
        """A row for each decision, if the study had `per_move`."""
        return self._rows[MOVES]() if MOVES in self._rows else None


def _games_to_lead(score: Estimate, draws: float) -> dict[str, int | None]:
    """The games that the better side needs to lead. Where the interval holds one half, none are known to do."""
    mean, low, high = score if score.mean >= 0.5 else score.scaled(-1, 1)
    return {
        end: games_to_lead(score_there, draws) for end, score_there in (("mean", mean), ("low", high), ("high", low))
    }


class LineUp(Study[Any]):
    length_name: str
    method = 2  # the first sat two strategies in turn only if they were typed so, each under one name
    fool_heading = "fool rate"
    untallied = (*Study.untallied, "seating")  # the orders that it comes to are compared instead

    @classmethod
    def prepare(cls, options: LineUpOptions, given: Collection[str], folder: Path) -> LineUpOptions:
        if options.record and (count := cls.growing[0]) not in given:
            raise InputError(f"a record takes some 5 kB a round, so say how many to play, as in --{count} 100.")
        return replace(options, record=options.record and str(user_path(options.record, folder)))

    @classmethod
    def of(cls, options: Any, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]) -> Self:
        """Two who have half the seats each play the games of `run A B`, in whatever order they were typed."""
        if options.seating != "fair" or rules.teams or not entrants:
            return cls(options, rules, entrants, against)
        order = in_turn([entrant.play_key for entrant in entrants])
        points = getattr(options, "points", ())
        if len(points) == rules.players and rules.players % len(order) == 0:
            starts = range(0, rules.players, len(order))
            options = replace(options, points=tuple(points[start + place] for start in starts for place in order))
        return cls(options, rules, [entrants[place] for place in order], against)

    def refuse_idle_options(self) -> None:
        job = self.requests[0].job
        if job.seating == "neighbours":
            fair = self.of(replace(self.options, seating="fair"), self.rules, self.entrants, self.against)
            if fair.requests[0].job.placings == job.placings and fair.entrants == self.entrants:
                raise InputError("these names play the same orders without --seating neighbours. Leave it out.")
        if job.seating == "separate" and len({entrant.identity for entrant in job.entrants}) == len(job.entrants):
            each_seat = " ".join(label(job.entrants[entrant].name) for entrant in job.line_ups[0])
            way_out = "Leave it out" if len(job.entrants) == self.rules.players else f"Name each seat: {each_seat}"
            raise InputError(
                "--seating separate gives a name that you repeat a row each time, and here none is repeated. "
                f"{way_out}. The same games are those of --seating rotate."
            )

    @cached_property
    def requests(self) -> list[Request]:
        self.needs(1, 100, "thrifty lowest")
        options = self.options
        flags = self.job_options | {"why": options.why, "per_game": options.per_game, "per_move": options.per_move}
        flags["points"] = self.points
        job = Job.of_line_up(self.rules, options.seed, self.entrants, options.seating, **flags)
        return [Request("table", job, job.deals_for(getattr(options, self.growing[0])))]

    @property
    def points(self) -> tuple[int, ...]:
        """The score at which each game starts, if it is not 0."""
        return ()

    @cached_property
    def names(self) -> list[str]:
        typed = [entrant.name for entrant in self.requests[0].job.entrants]
        return [f"{name} #{place + 1}" if typed.count(name) > 1 else name for place, name in enumerate(typed)]

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        labels, found = super().labels_for(old, changes)
        there, here = (study.requests[0].job for study in (old, self))
        are_the_same_names = Counter(one.name for one in old.entrants) == Counter(one.name for one in self.entrants)
        if there.seating != here.seating and there.seatings != here.seatings and (are_the_same_names or not found):
            found = [f"the seats had other orders there, which --seating {there.seating} gives again"]
        elif not found and there.line_ups != here.line_ups:
            found.append(
                f"the seats are shared among {len(there.entrants)} entrants there and {len(here.entrants)} here"
            )
        elif (
            not found
            and self.row_files
            and [entrant.label for entrant in old.entrants] != [entrant.label for entrant in self.entrants]
        ):
            found.append("the rows of its games have other labels")
        return labels, found

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        if for_a_folder:
            self.keep_sample_games(self.requests[0].job, self.games or 0, coordinator)

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        raise NotImplementedError

    def more_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        """What the JSON says of a strategy or seat besides its measures."""
        raise NotImplementedError

    def seat_name(self, steps: int) -> str:
        return (FIRST_ATTACKER, "first defender")[steps] if steps < 2 else f"{steps} to the left"

    def groups(self, totals: Totals) -> dict[str, str]:
        """By the name that is shown. An entrant has a row for each team that it is on, or for each starting score."""
        job = totals.job
        if not (job.members and totals.counts(job.members[0])):
            return {name: f"strategy{place}" for place, name in enumerate(self.names)}
        found: dict[str, str] = {}
        for position in range(self.rules.players):
            shown = self.name_at(job, position)
            group = job.group_at(position)
            is_taken = found.get(shown, group) != group
            found[f"{shown} #2" if is_taken else shown] = group
        return found

    def name_at(self, job: Job, position: int) -> str:
        """The name of a position's entrant, with what sets this seat apart from its others."""
        seated = [self.names[entrant] for entrant in job.line_ups[0]]
        name = seated[position]
        if job.group_at(position) not in job.members:
            return name
        if not job.has_teams:
            return f"{name} on {job.points[position]}"
        partners = [other for other in dict.fromkeys(seated[position % 2 :: 2]) if other != name]
        return f"{name} beside {joined(partners)}" if partners else name

    def side_sheet(self, totals: Totals) -> SideSheet | None:
        if not (totals.job.has_teams and totals.counts_sides):
            return None
        labels = [side.label if side.members else "" for side in (self.entrants[0], self.entrants[-1])]
        return SideSheet(totals, [self.names[entrant] for entrant in totals.job.line_ups[0]], labels)

    def rivals(self, totals: Totals, sides: SideSheet | None, groups: dict[str, str]) -> list[Rival]:
        """The two that a verdict is about, if there are two."""
        if sides:
            return [
                Rival(name, sides.measures[side]["score"], totals.job.groups_of(side))
                for side, name in enumerate([] if sides.are_alike else sides.shown)
            ]
        pair = groups.items() if len(groups) == 2 else ()
        return [Rival(name, totals.scores(group).share(), [group]) for name, group in pair]

    def setting(self, job: Job) -> str:
        """What a verdict is about. At a table of several sides, it holds only for these numbers of each."""
        words = self.scored
        if self.points:
            words += f" from {','.join(map(str, self.points))}"
        if self.rules.teams and not job.has_teams:
            words += " with the partners mixed"
        if not self.rules.two_sided and len(job.entrants) == 2:
            seats = [f"{job.line_ups[0].count(place)} {label(name)}" for place, name in enumerate(self.names)]
            words += f" at a table of {joined(seats)}"
        return words

    def finding(self, totals: Totals, sheet: ScoreSheet, sides: SideSheet | None, rivals: Sequence[Rival]) -> Finding:
        setting = self.setting(totals.job)
        groups = self.groups(totals)
        line_up = tuple(self.names[entrant] for entrant in totals.job.line_ups[0])
        if rivals:
            best = max(rivals, key=lambda rival: rival.score.mean)
            name = next(name for name, group in groups.items() if group == best.groups[0])
            return on_rivals(totals, rivals, line_up, setting, sheet.wins(name))
        if len(groups) == 1:
            score = interval(sheet.seats[FIRST_ATTACKER]["score"], PERCENT)
            return Finding(f"With {label(self.names[0])} in every seat, the first attacker scores {score} {setting}.")
        if sides:
            points = f"{interval(sides.measures[0]['penalty'], NUMBER)} penalty points {sides.one}"
            team = label(sides.names[0])
            return Finding(f"These are two teams of {team}, so each scores 50% {setting}. Each takes {points}.")
        return on_many(totals, groups, sheet, line_up, setting)

    def result(self, ledgers: Ledgers) -> LineUpResult:
        (totals,) = self.totals(ledgers)
        groups = self.groups(totals)
        sides = self.side_sheet(totals)
        seats = {self.seat_name(steps): f"seat{steps}" for steps in range(self.rules.players)}
        whole = {name: totals.rate(name) for name in ("draws", "stalemates")[: 1 if self.matches else 2]}
        sheet = ScoreSheet(
            matches=self.matches,
            strategies={name: totals.measures(group) for name, group in groups.items()},
            seats={name: totals.measures(group) for name, group in seats.items()},
            penalties={name: self.penalty_shares(totals, group) for name, group in groups.items()},
            lengths=totals.length_shares(),
            whole=whole | {self.length_name: totals.length()},
            length_name=self.length_name,
            fool_heading=self.fool_heading,
        )
        data = self.data(
            **{sheet.noun: totals.games, "deals": totals.deals},
            strategies=[
                {"name": name} | sheet.strategies[name] | self.more_keys(totals, groups[name]) for name in groups
            ],
            seats=[sheet.seats[name] | self.more_keys(totals, group) for name, group in seats.items()],
            **sheet.whole,
            **(sides.data() if sides else {}),
        )
        tables = sheet.tables()
        if not self.matches:
            seated = range(self.rules.players)
            shares = {name: {place: totals.outcome_share(groups[name], place) for place in seated} for name in groups}
            differ = self.rules.penalties != tuple(seated)
            tables.insert(2, distribution("places", "The order of going out", "place", shares, in_terminal=differ))
        parts: list[Table | Chart | str] = [*sides.tables(), *sides.charts()] if sides else []
        rivals = self.rivals(totals, sides, groups)
        parts += [*tables, *sheet.charts(), self.on_tables(totals, rivals, data)]
        parts += [sheet.summary(), self.other_orders(totals.job)]
        if self.options.why:
            parts += [*self.why(totals, groups, data), *(sides.why(data) if sides else ())]
        deals = f"{totals.deals:,} series of deals" if self.matches else plural(totals.deals, "deal")
        title = " v ".join(map(label, sides.names if sides and len(groups) > 1 else self.names))
        finding = self.finding(totals, sheet, sides, rivals)
        page = self.page(title, finding, f"{self.count(totals.games)} on {deals}", parts)
        page[0].terms = sheet.terms(self.rules.teams)
        page[0].strategies = list(dict.fromkeys([*(sides.shown if sides else ()), *page[0].strategies, *groups]))
        first = next(iter(sheet.strategies.values())) if len(groups) > 1 else sheet.seats[FIRST_ATTACKER]
        score = rivals[0].score if rivals else first["score"]
        return LineUpResult(data, page, self.headline("score", score, totals.games))

    def on_tables(self, totals: Totals, rivals: Sequence[Rival], data: dict[str, Any]) -> str:
        """Adds to the JSON object whether the table of penalties decides between two rivals, and says it."""
        if self.matches or self.rules.players == 2 or not rivals:
            return ""
        verdict, side = tables_verdict(totals, rivals)
        data["tables"] = {"verdict": verdict, "side": side}
        return on_tables(verdict, label(rivals[side or 0].name))

    def other_orders(self, job: Job) -> str:
        played = job.games_per_deal
        turned = len(job.orders_of(job.line_ups[0], "rotate"))
        if job.seating == "all":
            mixed = ", so partners were mixed" if self.rules.teams and not job.has_teams else ""
            return f"Each deal was played in all {played:,} orders of the seats{mixed}." if played > 1 else ""
        if played > turned:
            return f"Each deal was played in {played:,} orders of the seats, so that nobody gains from its neighbours."
        if len(job.orders_of(job.line_ups[0], "fair")) > played:
            return "The line-up was only moved round the table, so each score holds for those neighbours alone."
        return ""

    def why(self, totals: Totals, groups: dict[str, str], data: dict[str, Any]) -> list[Table | Chart | str]:
        """Adds the habits to the JSON object, and returns their part of the page."""
        found = {name: habits([(totals, group)]) for name, group in groups.items()}
        for entry in data["strategies"]:
            entry["why"] = found[entry["name"]]
        parts = why_parts(found)
        if self.rules.two_sided and totals.job.games_per_deal == len(found) == 2:
            level = sum(data[name].mean for name in ("draws", "stalemates") if name in data)
            needed = data["games_to_lead"] = _games_to_lead(data["strategies"][0]["score"], level)
            if needed["high"] and needed["mean"]:
                parts.append(
                    f"The better side is ahead 95 times in 100 after {self.count(needed['mean'])} "
                    f"({needed['low']:,} to {needed['high']:,})."
                )
        return parts
