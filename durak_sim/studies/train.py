"""`train`: the test of a trained player, and its report. training/folder.py does the learning."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label
from durak_sim.report.page import Chart, Note, Part, Place, Table
from durak_sim.report.text import PERCENT, WHOLE, interval, rounded_mean
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import EVEN, Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.options import CHAMPION, TrainOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

YARDSTICK = CHAMPION  # the opponent in the test after self-play


@dataclass(repr=False, eq=False)
class TrainResult(Result):
    """The result of `train`. `spec` names the trained player, and `curve` is its score as it learned."""

    spec: str
    curve: pd.DataFrame


class Train(Study[TrainOptions]):
    """The test of the trained player, which is its only entrant.

    The training fills `found` with the learning curve, whether it was self-play, what the player started as, and
    `kept_games`. The kept network is the one that became the player, and need not be the last one.
    """

    model = TrainOptions
    growing = ("test_games",)

    @property
    def _spec(self) -> str:
        return self.entrants[0].spec

    @property
    def first_side(self) -> str:
        return "the trained side"

    @property
    def _is_self_play(self) -> bool:
        return self.found["self_play"]

    @property
    def _kept_games(self) -> int:
        """How many games the kept network had learned from. If the folder does not say, it is all the games."""
        return self.found.get("kept_games", self.options.games)

    @property
    def _pool(self) -> str:
        return joined([label(name) for name in self.pool_names])

    @cached_property
    def requests(self) -> list[Request]:
        job = self.against_the_pool(self.options.seed, self.entrants)
        return [Request("test", job, job.deals_for(self.options.test_games))]

    def play(self, ask: Ask, progress: Progress) -> Json:
        ask(self.requests)
        return self.found  # the training has filled it

    def arguments(self) -> list[str]:
        arguments = []
        if not self._is_self_play:
            for opponent in self.against:
                arguments += ["--against", str(opponent.argument)]
        folder = Path(self._spec).parent
        return [*arguments, *self.rules.flags(), "--out", folder.as_posix()]

    def _curve(self, final_score: Estimate) -> tuple[Table, Chart]:
        """The score while learning, as a table and as a chart."""
        game_counts = []
        scores = []
        rows = []
        for games, mean, low, high in self.found["curve"]:
            score = Estimate(mean, low, high)
            game_counts.append(games)
            scores.append(score)
            rows.append({"games": games, "score": score})
        styles = {"games": WHOLE, "score": PERCENT}
        table = Table("curve", "Score while learning", frame_of(rows), styles, Place.BEHIND)
        lines = {
            "series": {self._spec: (game_counts, scores)},
            "across": f"{self.unit_in_the_plural} of practice",
            "up": "score",
            "even": EVEN.mean,
        }
        title = f"The trained player scores {rounded_mean(final_score, PERCENT)} against {self._pool}"
        return table, Chart(
            "curve", title, "lines", lines, "Its score while it learned. Above 50% it wins.", table, Place.ANSWER
        )

    def _finding(self, score: Estimate) -> str:
        practice = "self-play" if self._is_self_play else "practice"
        finding = (
            f"After {self.count(self.options.games)} of {practice}, the player scores {interval(score, PERCENT)} "
            f"against {self._pool} {self.scored}, on fresh deals."
        )
        if self._kept_games == 0:
            finding += f" It is still {self.found['start']}, since nothing that it learned was shown to do better."
        return finding

    def _notes_on_exploiting(self) -> list[str]:
        """What the result says of how far the opponents can be exploited. Self-play says nothing of that."""
        if self._kept_games == 0:
            start = self.found["start"]
            return [f"This shows no way to exploit {self._pool} beyond what {start} finds. More --games may find one."]
        if self._is_self_play:
            return []
        notes = []
        if self._kept_games < self.options.games:
            practice = self.count(self._kept_games)
            notes.append(f"The player is kept as it was after {practice}, since it did better then than at the end.")
        notes.append(
            f"This score is a lower bound on what can be had against {self._pool}: a better learner may get more."
        )
        return notes

    def result(self, ledgers: Ledgers) -> TrainResult:
        (totals,) = self.totals(ledgers)
        score = totals.scores().share()
        table, chart = self._curve(score)
        parts: list[Part] = [
            table,
            chart,
            *(Note(text) for text in self._notes_on_exploiting()),
            self.note_on_seats(),
            Note("In any command, give it as:", self._spec),
        ]
        data = self.data(
            unit=self.options.unit,
            games=self.options.games,
            spec=self._spec,
            score=score,
            against=list(self.pool_names),
            self_play=self._is_self_play,
            size=self.options.size,
            kept_games=self._kept_games,
        )
        page = self.page("A trained player", self._finding(score), f"Tested on {self.count(totals.games)}", parts)
        return TrainResult(data, [page], None, self._spec, table.frame)
