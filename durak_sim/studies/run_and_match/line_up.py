"""The study that `run` and `match` share: one line-up at the table."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from durak_sim.common.errors import InputError
from durak_sim.common.files import user_path
from durak_sim.common.folder_names import GAMES, MOVES
from durak_sim.common.wording import label, plural
from durak_sim.players.entrant import Entrant
from durak_sim.report.page import Method
from durak_sim.rules import Rules
from durak_sim.scheduler.coordinator import Coordinator
from durak_sim.scheduler.job import Job
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.scheduler.seatings import in_turn
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import LineUpOptions
from durak_sim.studies.result import Result
from durak_sim.studies.run_and_match.names import strategy_groups
from durak_sim.studies.run_and_match.report import LineUpReport
from durak_sim.studies.run_and_match.score_sheet import ScoreSheet
from durak_sim.studies.study import MAX_ENTRANTS, Changes, Study

if TYPE_CHECKING:
    import pandas as pd


def _frame_property(table_name: str) -> Any:
    """A property with the frame of this table, or None if there is no such table. The frame is made lazily."""

    def frame(result: Result) -> "pd.DataFrame | None":
        for table in result._pages[0].tables:
            if table.name == table_name:
                return table.frame
        return None

    return cached_property(frame)


class LineUpResult(Result):
    """The result of a line-up. `penalties` has the share of a player's games with each total; matches have no `places`.

    `results` has the shares of matches won outright, level and lost, and is None for rounds. Two teams have `sides`,
    `side_points` and the `ways` in which a game ends. The frames from `habits` on need `why`.
    """

    sides: "pd.DataFrame | None" = _frame_property("sides")
    side_points: "pd.DataFrame | None" = _frame_property("side-points")
    ways: "pd.DataFrame | None" = _frame_property("ways")
    strategies: "pd.DataFrame" = _frame_property("strategies")
    seats: "pd.DataFrame" = _frame_property("seats")
    penalties: "pd.DataFrame" = _frame_property("penalties")
    places: "pd.DataFrame | None" = _frame_property("places")
    results: "pd.DataFrame | None" = _frame_property("results")
    lengths: "pd.DataFrame" = _frame_property("lengths")
    habits: "pd.DataFrame | None" = _frame_property("habits")
    trumps: "pd.DataFrame | None" = _frame_property("trumps")
    by_deal: "pd.DataFrame | None" = _frame_property("by-deal")
    by_score: "pd.DataFrame | None" = _frame_property("by-score")

    @cached_property
    def games(self) -> "pd.DataFrame | None":
        """A row for each game, if the study had `per_game`."""
        return self._load_rows(GAMES)

    @cached_property
    def moves(self) -> "pd.DataFrame | None":
        """A row for each decision, if the study had `per_move`."""
        return self._load_rows(MOVES)

    def _load_rows(self, file: str) -> "pd.DataFrame | None":
        load = self._rows.get(file)
        return None if load is None else load()


def _reordered_points(points: Sequence[int], order: Sequence[int]) -> tuple[int, ...]:
    """The starting points after the names are put in this order. The names fill the table in turn, maybe repeatedly."""
    reordered = []
    for first_position in range(0, len(points), len(order)):
        reordered += [points[first_position + place] for place in order]
    return tuple(reordered)


def _team_label(side: Entrant) -> str:
    """The label that the user gave a side, if it was typed as a team."""
    return side.label if side.members else ""


def _on_deals(totals: Totals) -> str:
    job = totals.job
    if job.games_per_deal == 1:
        return ""
    deals = f"{totals.deals:,} series of deals" if job.matches else plural(totals.deals, "deal")
    return f"The cards came from {deals}, and each was played in {job.games_per_deal:,} orders of the seats."


class LineUp(Study[Any]):
    size_option: ClassVar[str]  # the option that says how many games to play
    method = 2  # method 1 seated two strategies alternately only if they were typed so, each under one name
    untallied = (*Study.untallied, "seating")  # `labels_for` compares the resulting orders of seats instead

    # Planning

    @classmethod
    def prepare(cls, options: LineUpOptions, given: Collection[str], folder: Path) -> LineUpOptions:
        if not options.record:
            return options
        if cls.size_option not in given:
            raise InputError(
                f"a record takes some 5 kB a round, so say how many to play, as in --{cls.size_option} 100."
            )
        return replace(options, record=str(user_path(options.record, folder)))

    @classmethod
    def of(cls, options: Any, rules: Rules, entrants: Sequence[Entrant], against: Sequence[Entrant]) -> Self:
        """Makes the study. With fair seating and no teams, two strategies with half the seats each sit alternately.

        So `run A A B B` plays the same games as `run A B`.
        """
        if options.seating != "fair" or rules.teams or not entrants:
            return cls(options, rules, entrants, against)
        order = in_turn([entrant.play_key for entrant in entrants])
        points = getattr(options, "points", ())
        # Points or names that do not fit the table are left as they are, and refused later.
        if len(points) == rules.players and rules.players % len(order) == 0:
            options = replace(options, points=_reordered_points(points, order))
        reordered_entrants = [entrants[place] for place in order]
        return cls(options, rules, reordered_entrants, against)

    @cached_property
    def requests(self) -> list[Request]:
        self.check_entrant_count(1, MAX_ENTRANTS, "thrifty lowest")
        options = self.options
        job = Job.of_line_up(
            self.rules,
            options.seed,
            self.entrants,
            options.seating,
            why=options.why,
            per_game=options.per_game,
            per_move=options.per_move,
            **self.job_options(self.rules),
        )
        games = getattr(options, self.size_option)
        return [Request("table", job, job.deals_for(games))]

    @property
    def job(self) -> Job:
        return self.requests[0].job

    @property
    def on_the_start(self) -> str:
        """It is empty, since the verdict and the names in the tables say who starts with which points."""
        return ""

    def refuse_a_decided_match(self) -> None:
        """It is not refused, since the penalty points at its end still tell something."""

    def refuse_idle_options(self) -> None:
        if self.job.seating == "neighbours":
            self._refuse_neighbours_if_the_same_as_fair()
        if self.job.seating == "separate":
            self._refuse_separate_without_a_repeat()

    def _refuse_neighbours_if_the_same_as_fair(self) -> None:
        fair_options = replace(self.options, seating="fair")
        fair = self.of(fair_options, self.rules, self.entrants, self.against)
        if fair.job.placings == self.job.placings and fair.entrants == self.entrants:
            raise InputError("these names play the same orders without --seating neighbours. Leave it out.")

    def _refuse_separate_without_a_repeat(self) -> None:
        entrants = self.job.entrants
        identities = {entrant.identity for entrant in entrants}
        if len(identities) < len(entrants):
            return
        if len(entrants) == self.rules.players:
            way_out = "Leave it out"
        else:
            each_seat = " ".join(label(entrants[entrant].name) for entrant in self.job.line_ups[0])
            way_out = f"Name each seat: {each_seat}"
        raise InputError(
            "--seating separate gives a name that you repeat a row each time, and here none is repeated. "
            f"{way_out}. The same games are those of --seating rotate."
        )

    # Resuming

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """Reports only the first kind of difference: the seating, the entrants, the line-up, then their labels."""
        labels, differences = super().labels_for(old, changes)
        has_other_orders = old.job.seating != self.job.seating and old.job.dealt_games != self.job.dealt_games
        # A seating can put the same names in another order, and then it explains why the entrants differ.
        if has_other_orders and (not differences or self._has_the_names_of(old)):
            return labels, [f"the seats had other orders there, which --seating {old.job.seating} gives again"]
        if differences:
            return labels, differences
        if old.job.line_ups != self.job.line_ups:
            there = len(old.job.entrants)
            here = len(self.job.entrants)
            return labels, [f"the seats are shared among {there} entrants there and {here} here"]
        if self.row_files and not self._has_the_labels_of(old):
            return labels, ["the rows of its games have other labels"]
        return labels, []

    def _has_the_names_of(self, old: Self) -> bool:
        """Whether both studies have the same entrants' names, in any order."""
        return Counter(entrant.name for entrant in old.entrants) == Counter(entrant.name for entrant in self.entrants)

    def _has_the_labels_of(self, old: Self) -> bool:
        return [entrant.label for entrant in old.entrants] == [entrant.label for entrant in self.entrants]

    # The result

    def illustrate(self, ledgers: Ledgers, coordinator: Coordinator, for_a_folder: bool) -> None:
        if for_a_folder:
            (request,) = self.requests
            self.keep_sample_games(request.job, request.deals * request.job.games_per_deal, coordinator)

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        """The share of a group's hands that end with each total of penalty points."""
        raise NotImplementedError

    def result(self, ledgers: Ledgers) -> LineUpResult:
        (totals,) = self.totals(ledgers)
        groups = strategy_groups(totals)
        penalty_shares = {name: self.penalty_shares(totals, group) for name, group in groups.items()}
        sheet = ScoreSheet(totals, groups, penalty_shares)
        team_labels = [_team_label(self.entrants[0]), _team_label(self.entrants[-1])]
        report = LineUpReport(sheet, team_labels, "in matches" if self.matches else "in single rounds")
        contents = report.contents()
        why = report.contents_of_why()

        parts = [*contents.parts, *why.parts, Method(_on_deals(totals))]
        page = self.page(report.title, report.finding, self.count(totals.games), parts, contents.brief)
        page.brief_of_why = list(why.brief)
        names = [*report.team_names, *page.strategies, *groups]
        page.strategies = list(dict.fromkeys(names))
        headline = self.headline("score", report.main_score, totals.games)
        return LineUpResult(self.data(**contents.data, **why.data), [page], headline)
