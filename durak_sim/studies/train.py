"""`train`: the test of a player that has been learned, and its report. training/folder.py does the learning."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT, WHOLE, interval, number
from durak_sim.scheduler.ledger import Ledgers
from durak_sim.scheduler.progress import Progress
from durak_sim.scheduler.requests import Ask, Request
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import frame_of
from durak_sim.studies.options import CHAMPION, TrainOptions
from durak_sim.studies.result import Result
from durak_sim.studies.study import Study

YARDSTICK = CHAMPION  # after self-play


@dataclass(repr=False, eq=False)
class TrainResult(Result):
    """The result of `train`. `spec` names the trained player, and `curve` is its score as it learned."""

    spec: str
    curve: pd.DataFrame


class Train(Study[TrainOptions]):
    """The study. Its `found` has the curve, whether it was self-play, the start, and the kept network's games."""

    model = TrainOptions
    growing = ("test_games",)

    @cached_property
    def requests(self) -> list[Request]:
        pairs = [(0, 1 + place) for place in range(len(self.against))]
        job = self.versus(self.rules, self.options.seed, self.everyone, pairs)
        return [Request("test", job, job.deals_for(self.options.test_games))]

    def play(self, ask: Ask, progress: Progress) -> Json:
        ask(self.requests)
        return self.found  # the training found it

    def arguments(self) -> list[str]:
        against = [] if self.found["self_play"] else self.against
        words = [part for entrant in against for part in ("--against", str(entrant.argument))]
        return [*words, *self.rules.flags(), "--out", Path(self.entrants[0].spec).parent.as_posix()]

    def result(self, ledgers: Ledgers) -> TrainResult:
        (totals,) = self.totals(ledgers)
        spec = self.entrants[0].spec
        score = totals.scores().share()
        pool = joined([label(entrant.name) for entrant in self.against])
        games = [games for games, *_ in self.found["curve"]]
        scores = [Estimate(*rest) for _, *rest in self.found["curve"]]
        frame = frame_of({"games": count, "score": value} for count, value in zip(games, scores, strict=True))
        practice = f"{self.count(self.options.games)} {'of self-play' if self.found['self_play'] else 'of practice'}"
        finding = (
            f"After {practice}, the player scores {interval(score, PERCENT)} "
            f"against {pool} {self.scored}, on fresh deals."
        )
        lines = {"series": {spec: (games, scores)}, "across": "games learned from", "up": "score", "even": 0.5}
        parts: list[Table | Chart | str] = [
            Table("curve", "Score while learning", frame, {"games": WHOLE, "score": PERCENT}, in_terminal=False),
            Chart("curve", f"The player learns to score {number(score.mean, PERCENT)} against {pool}", "lines", lines),
        ]
        kept = self.found.get("kept_games", self.options.games)
        if not kept:
            start = self.found["start"]
            finding = f"{finding} It is still {start}, since nothing that it learned was shown to do better."
            parts.append(f"This shows no way to exploit {pool} beyond what {start} finds. More --games may find one.")
        elif not self.found["self_play"]:
            if kept < self.options.games:
                parts.append(f"The player is the network after {self.count(kept)}, which did better than the last one.")
            parts.append(f"This is a lower bound on how far {pool} can be exploited: a better learner may find more.")
        parts += [self.note_on_seats(), f"Enter it in any study as {spec}"]
        data = self.data(unit=self.options.unit, games=self.options.games, spec=spec, score=score)
        data |= {"against": [entrant.name for entrant in self.against], "self_play": self.found["self_play"]}
        data |= {"size": self.options.size, "kept_games": kept}
        page = self.page("A trained player", finding, f"Tested on {self.count(totals.games)}", parts)
        return TrainResult(data, page, None, spec, frame)
