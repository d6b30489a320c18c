"""`tournament --vary`: the same league under several readings of the rules."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from durak_sim.common.errors import InputError
from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label
from durak_sim.report.claims import Claim, Finding
from durak_sim.report.page import Brief, Method, Note, Part, Place, Table
from durak_sim.report.why import ON_HABITS
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.requests import Request
from durak_sim.studies.options import TournamentOptions
from durak_sim.studies.study import Changes
from durak_sim.studies.tournament.side_by_side import ON_THE_STRICTER_TEST, ON_WINNERS, PlayedLeague, SideBySide
from durak_sim.studies.tournament.tournament import Tournament, TournamentResult
from durak_sim.studies.varying import VaryingStudy, errors_with, setting_as_text

MOST_LEAGUES = 100
MOST_PAIRINGS = 10_000  # of all leagues together; about those of the largest single league
KEYS_OF_A_LEAGUE = ("games", "ratings", "table", "beats", "cycles", "pairs")  # in the JSON object
JOINED_FRAMES = ("ratings", "pairings", "pairs", "partners", "habits", "trumps")


def _prefix(league: int) -> str:
    """The start of the labels of a league's ledgers."""
    return f"league {league}: "


def _ledgers_of(league: int, ledgers: Ledgers) -> Ledgers:
    """A league's ledgers, under the labels that it has for them."""
    prefix = _prefix(league)
    return {label.removeprefix(prefix): ledger for label, ledger in ledgers.items() if label.startswith(prefix)}


def _joined_frame(name: str, played: Sequence[PlayedLeague]) -> pd.DataFrame | None:
    """One of the leagues' frames for all of them, with a first column for each varied option."""
    frames = []
    for league in played:
        frame = getattr(league.result, name)
        if frame is not None:
            settings = pd.DataFrame([league.setting] * len(frame), index=frame.index)
            frames.append(pd.concat([settings, frame], axis=1))
    return pd.concat(frames, ignore_index=True) if frames else None


def _own_tables(played: Sequence[PlayedLeague], names: Sequence[str]) -> list[Table]:
    """The leagues' own tables of these names. They have no files, since the joined frames have their rows."""
    tables = []
    for league in played:
        for table in league.result._pages[0].tables:
            if table.name in names:
                title = f"{table.title}, with {setting_as_text(league.setting)}"
                tables.append(replace(table, name="", title=title, place=Place.MORE, shown=table.cells()))
    return tables


def _habits_in_brief(played: Sequence[PlayedLeague]) -> list[Brief]:
    """The habits of --why in all leagues, as one table."""
    headings: list[str] = []
    rows = []
    for league in played:
        for table in _own_tables([league], ["habits"]):
            headings, own_rows = table.cells()
            rows += [[label(setting_as_text(league.setting)), *row] for row in own_rows]
    if not rows:
        return []
    return [Table.of_text("Habits", (["setting", *headings], rows), note=ON_HABITS, is_ranked=True)]


class Leagues(VaryingStudy[TournamentOptions]):
    """Each league is a Tournament of its own, whose jobs this study asks for under longer labels."""

    model = TournamentOptions
    method = Tournament.method
    untallied = Tournament.untallied
    most_cells = MOST_LEAGUES

    @cached_property
    def leagues(self) -> list[Tournament]:
        options = replace(self.options, vary={})
        leagues: list[Tournament] = []
        pairings = 0
        for cell in self.cells:
            # What is wrong with the first league is seldom due to its setting.
            with errors_with(cell.setting) if leagues else nullcontext():
                league = Tournament(options, cell.rules, self.entrants, self.against)
            leagues.append(league)
            pairings += len(league.pairings)
            if pairings > MOST_PAIRINGS:
                raise InputError(
                    f"these leagues have more than the limit of {MOST_PAIRINGS:,} pairings. "
                    "Take fewer values or fewer strategies."
                )
        return leagues

    @cached_property
    def requests(self) -> list[Request]:
        requests = []
        for number, league in enumerate(self.leagues):
            requests += [request._replace(label=_prefix(number) + request.label) for request in league.requests]
        return requests

    def labels_for(self, old: Self, changes: Changes) -> tuple[dict[str, str], list[str]]:
        """As for a single league, so that more entrants may join."""
        if old.options.vary != self.options.vary:
            return {}, []  # the options are compared elsewhere
        old_numbers = {cell.rules: number for number, cell in enumerate(old.cells)}  # the axes may have another order
        labels = {}
        for number, league in enumerate(self.leagues):
            if league.rules not in old_numbers:
                return {}, []  # and so are the rules
            old_number = old_numbers[league.rules]
            own_labels, differences = league.labels_for(old.leagues[old_number], changes)
            if differences:
                return {}, differences
            for old_label, new_label in own_labels.items():
                labels[_prefix(old_number) + old_label] = _prefix(number) + new_label
        return labels, []

    @property
    def first_side(self) -> str:
        return "one side"

    def so_far(self, ledgers: Ledgers) -> TournamentResult | None:
        """The leagues in which every pairing has begun."""
        results = {}
        for number, league in enumerate(self.leagues):
            result = league.so_far(_ledgers_of(number, ledgers))
            if result is not None and result._leaders is not None:
                results[number] = result
        return self._result_from(results) if results else None

    def result(self, ledgers: Ledgers) -> TournamentResult:
        results = {number: league.result(_ledgers_of(number, ledgers)) for number, league in enumerate(self.leagues)}
        return self._result_from(results)

    def _played(self, results: Mapping[int, TournamentResult]) -> list[PlayedLeague]:
        played = []
        for number, result in results.items():
            cell = self.cells[number]
            leaders = result._leaders
            assert leaders is not None
            played.append(PlayedLeague(cell.setting, cell.rules, result, leaders, leaders.top_group(len(self.cells))))
        return played

    def _claims(self, played: Sequence[PlayedLeague]) -> list[Claim]:
        """What the headline of each league with a clear winner would claim."""
        claims = []
        for league in played:
            if league.winner is not None:
                changes = self.changes_in(league.rules)
                claims += [replace(claim, rules=changes) for claim in league.result._pages[0].claims]
        return claims

    def _data_of(self, played: Sequence[PlayedLeague], report: SideBySide) -> Json:
        entries = []
        for league in played:
            own_data = league.result._data
            figures = {key: own_data[key] for key in KEYS_OF_A_LEAGUE if key in own_data}
            entries.append({"values": league.setting, "winner": league.winner, **figures})
        first_data = played[0].result._data
        return self.data(
            games=min(entry["games"] for entry in entries),
            unit=self.options.unit,
            names=first_data["names"],
            anchor=first_data["anchor"],
            verdict=report.verdict,
            leagues=entries,
        )

    def _notes(self, played: Sequence[PlayedLeague]) -> list[Part]:
        notes: list[Part] = [Method(ON_WINNERS)]
        if len(played) > 1 and any(league.winner is None for league in played):
            notes.append(Note(ON_THE_STRICTER_TEST))
        if not all(league.rules.two_sided for league in played):
            notes.append(Note("With more than two sides, a score is that of one player among copies of the other."))
        if len(played) < len(self.cells):
            notes.append(Note(f"This shows {len(played)} of the {len(self.cells)} settings so far."))
        return notes

    def _result_from(self, results: Mapping[int, TournamentResult]) -> TournamentResult:
        played = self._played(results)
        report = SideBySide(played)
        data = self._data_of(played, report)
        frames: dict[str, Any] = {name: _joined_frame(name, played) for name in JOINED_FRAMES}
        files = [Table(name, name, frame, place=Place.FILE) for name, frame in frames.items() if frame is not None]

        table = report.table()
        own_tables = _own_tables(played, JOINED_FRAMES)
        parts: list[Part] = [table, report.chart(table), *self._notes(played), *own_tables, *files]
        title = f"{self.leagues[0].title}, by {joined(list(self.options.vary))}"
        game_counts = {request.deals * request.job.games_per_deal for request in self.requests}
        or_more = " or more" if game_counts != {data["games"]} else ""
        size = f"{self.count(data['games'])}{or_more} a pairing in each setting"
        page = self.page(title, Finding(report.finding(), self._claims(played)), size, parts, [report.brief()])
        page.brief_of_why = _habits_in_brief(played)
        page.strategies = played[0].result._pages[0].strategies

        tables = {setting_as_text(league.setting): league.result.table for league in played}
        return TournamentResult(data, [page], None, None, leagues=table.frame, table=pd.concat(tables), **frames)
