"""Contenders in the order of their mean scores against the same opponents: in a gauntlet, as pairs, or as partners."""

from collections.abc import Mapping
from typing import Any

from durak_sim.common.wording import joined, label
from durak_sim.report.page import Table, cells_of
from durak_sim.report.text import PERCENT, PP, interval, intervals
from durak_sim.report.verdicts import EVEN_SCORE, NO_CLEAR_DIFFERENCE, Lead, lead_in
from durak_sim.stats.ranking import BesideTheBest

MOST_DRAWN = 21  # as many as the pairs of six strategies
ON_DIFFERENCES = "A gap is in percentage points, on the same deals. Its margin holds for all comparisons at once."


class Ranking:
    def __init__(self, by_name: Mapping[str, BesideTheBest]) -> None:
        self._by_name = by_name
        self.names = sorted(by_name, key=lambda name: (-by_name[name].difference.mean, name))
        self.best, *self.others = self.names
        self.scores = {name: by_name[name].score for name in self.names}
        self.score = self.scores[self.best]
        # The others that are not clearly behind the best.
        self.close = [name for name in self.others if lead_in(by_name[name].difference) != Lead.BEHIND]

    def in_words(self, being_best: str, setting: str) -> str:
        """A sentence without its full stop. `being_best` follows a name, as "is the best pair" does."""
        name = label(self.best)
        scoring = f"scores {interval(self.score, PERCENT)} {setting}"
        if not self.close:
            return f"{name} {being_best}: it {scoring}"
        leaders = joined([name, *(label(other) for other in self.close)])
        who = ", who do best" if len(self.close) < len(self.others) else ""
        return f"There is {NO_CLEAR_DIFFERENCE} between {leaders}{who}: {name} {scoring}"

    def dots(self, axis: str) -> dict[str, Any]:
        """The data of a chart of the best ones."""
        names = self.names[:MOST_DRAWN]
        scores = [self.scores[name] for name in names]
        hollow = f"{NO_CLEAR_DIFFERENCE} from 50%"
        return {"names": names, "values": scores, "axis": axis, "style": PERCENT, "even": EVEN_SCORE, "hollow": hollow}

    def table(self, title: str, whose: str) -> Table:
        ranked = [self._by_name[name] for name in self.names]
        columns = {
            whose: [label(name) for name in self.names],
            "score": intervals([one.score for one in ranked], PERCENT),
        }
        if not self.others:
            return Table.of_text(title, cells_of(columns))
        columns["gap to the best"] = ["", *intervals([one.difference for one in ranked[1:]], PP)]
        return Table.of_text(title, cells_of(columns), note=ON_DIFFERENCES, is_ranked=True)
