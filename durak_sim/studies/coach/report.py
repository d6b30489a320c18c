"""What `coach` reports to a player: their error rate, their habits and their mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from durak_sim.common.json_data import Json
from durak_sim.game.notation import Move
from durak_sim.judge.decisions import Decision
from durak_sim.judge.verdicts import Verdict
from durak_sim.records.frames import Exhibit
from durak_sim.report.page import Brief, Method, Note, Page, Part, Table
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.coach.continuation import frames_after
from durak_sim.studies.coach.error_rates import ErrorRates
from durak_sim.studies.coach.games import CoachedGame, matches_in
from durak_sim.studies.coach.mistakes import Mistake, kinds_of, mistakes_in
from durak_sim.studies.coach.replies import replies_to_tries
from durak_sim.studies.coach.sentences import (
    finding,
    names_of_games,
    note_on_long_endings,
    note_on_method,
    titles_of_games,
)
from durak_sim.studies.coach.tables import brief_of, table_of_matches, table_of_rounds, tables
from durak_sim.studies.judged import JudgedStudy
from durak_sim.studies.result import Result

if TYPE_CHECKING:
    import pandas as pd

MOST_POSITIONS = 3  # of the costliest mistakes, that --full prints
MOST_GAMES_ON_PAGE = 300  # the page holds every frame of each game


@dataclass(repr=False, eq=False)
class CoachResult(Result):
    """The result of `coach`: the `error_rate` for each choice, the `kinds` of mistake, and the `mistakes`."""

    error_rate: Estimate
    _mistakes: list[Mistake]

    @cached_property
    def kinds(self) -> "pd.DataFrame":
        return frame_of(self._data["kinds"])

    @cached_property
    def mistakes(self) -> "pd.DataFrame":
        return frame_of(self._data["mistakes"])


def _moves_for_viewer(decision: Decision, verdict: Verdict, first: Move) -> list[list[Any]]:
    """The name and the score of each move that has one. After the `first`, they follow by their scores."""
    score_of = {move: score for move, score in zip(decision.moves, verdict.scores, strict=True) if score}
    moves = sorted(score_of, key=lambda move: (move != first, -score_of[move].mean))
    return [[decision.name(move), *score_of[move]] for move in moves]


class _Report:
    """Makes the JSON and the page from what the study has found."""

    def __init__(self, study: JudgedStudy, games: Sequence[CoachedGame]) -> None:
        self._study = study
        self._games = games
        self._matches = matches_in(games)
        self._verdicts = {key: Verdict.from_json(stored) for key, stored in study.found["verdicts"].items()}
        self._choices = sum(len(game.decisions) for game in games)
        shown = study.exhibits.get("shown", {})  # up to version 1.3 nothing was read
        self.mistakes = mistakes_in(games, self._verdicts, shown)
        costs = {key: verdict.cost.mean for key, verdict in self._verdicts.items()}
        self._rates = ErrorRates(games, costs, self.mistakes)
        self.error_rate = self._rates.own

    def _scale(self) -> list[Json]:
        """The error rates, on the same positions, of the built-in players that are shown for comparison."""
        stored_verdicts = self._study.found["verdicts"]
        rows = []
        for place, player in enumerate(self._study.against):
            costs = {key: stored["others"][place] for key, stored in stored_verdicts.items()}
            rows.append({"name": player.strategy, **self._rates.for_scale(costs)._asdict()})
        return rows

    def data(self) -> Json:
        unit = "match" if self._matches else "round"
        return self._study.data(
            games=len(self._games),
            decisions=self._choices,
            error_rate=self.error_rate,
            player=self._study.options.player,
            scale=self._scale(),
            kinds=kinds_of(self.mistakes, self._games),
            mistakes=[mistake.row() for mistake in self.mistakes],
            unit=unit,
            matches=[{"rounds": len(match.rounds), "score": match.score} for match in self._matches],
        )

    def _step_for_viewer(self, key: str, decision: Decision, mistake: Mistake | None) -> Json:
        verdict = self._verdicts[key]
        if mistake is None:
            return {"moves": _moves_for_viewer(decision, verdict, first=decision.moves[0]), "mistake": False}
        return {
            "moves": _moves_for_viewer(decision, verdict, first=mistake.better),
            "mistake": True,
            "better": mistake.better_name,
            "grade": mistake.grade.capitalize(),
            "told": mistake.in_words(),
            "shown": mistake.shown,
            "replies": replies_to_tries(decision, verdict),
            "then": frames_after(decision, self._study.exhibits["continuations"][key]),
        }

    def _exhibit(self, game: CoachedGame, title: str) -> Exhibit:
        """The game for the page's viewer. It opens on its costliest mistake."""
        mistakes = [mistake for mistake in self.mistakes if mistake.game is game]
        mistake_at = {mistake.decision.step: mistake for mistake in mistakes}
        scores = {}
        for key, decision in game.decisions.items():
            scores[str(decision.step)] = self._step_for_viewer(key, decision, mistake_at.get(decision.step))
        opening_step = mistakes[0].step if mistakes else 1
        return Exhibit(title, game.record_line, game.seat, opening_step, scores, you=True)

    def _games_by_interest(self) -> list[CoachedGame]:
        """The games in the order of their costliest mistakes, and then those that have none."""
        with_mistakes = [mistake.game for mistake in self.mistakes]
        return list(dict.fromkeys([*with_mistakes, *self._games]))

    def _setting(self, finding: str) -> str:
        study = self._study
        return f"Rules: {study.rules_in_brief}. Seed {study.options.seed}. {study.on_margins(finding)}"

    def _on_matches(self, on_page: Sequence[CoachedGame]) -> list[Table]:
        """On a page, the viewer tells a single match."""
        if len(self._matches) == 1:
            return [table_of_rounds(self._matches[0])]
        return [table_of_matches(self._matches, on_page)] if self._matches else []

    def page(self, data: Json) -> Page:
        chosen = self._games_by_interest()[:MOST_GAMES_ON_PAGE]
        on_page = [game for game in self._games if game in chosen]
        names = names_of_games(self._games, self._matches)

        on_matches = self._on_matches(on_page)
        on_mistakes = tables(data, self.mistakes, names, on_page)
        positions = [mistake.position(f"{names[mistake.game]}, step") for mistake in self.mistakes[:MOST_POSITIONS]]
        parts: list[Part] = [*on_mistakes, *on_matches, *positions]
        parts.append(Method(note_on_method(self._study.policy.name, has_matches=bool(self._matches))))
        if too_long := self._study.found.get("too_long_to_solve"):
            parts.append(Note(note_on_long_endings(too_long, self._study.policy.name)))
        brief: list[Brief] = [*on_matches, *brief_of(on_mistakes), *positions[:1]]
        title = "Your games" if len(self._games) > 1 else "Your game"
        if len(self._matches) == 1 and self._matches[0].rounds == list(self._games):
            title = "Your match"
        summary = finding(self._games, self._matches, self.error_rate, len(self.mistakes), self._choices)
        if self._rates.is_rough:
            summary += " That rate is rough: it needs more --samples."
        no_size = ""
        page = self._study.page(title, summary, no_size, parts, brief)

        titles = titles_of_games(names, self._matches)
        page.setting = self._setting(summary)
        page.games = [self._exhibit(game, titles[game]) for game in on_page]
        page.opens_on = on_page.index(chosen[0])
        page.about_cards = True
        return page


def coaching(study: JudgedStudy, games: Sequence[CoachedGame]) -> CoachResult:
    report = _Report(study, games)
    data = report.data()
    return CoachResult(
        data, [report.page(data)], _headline=None, error_rate=report.error_rate, _mistakes=report.mistakes
    )
