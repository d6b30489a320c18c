"""`match`: whole matches of one line-up."""

from typing import Any

from durak_sim.common.wording import label
from durak_sim.game.match import check_points
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PERCENT
from durak_sim.stats.estimates import NEVER, Estimate
from durak_sim.stats.sides import by_score, total_groups
from durak_sim.stats.totals import Totals
from durak_sim.studies.options import MatchOptions
from durak_sim.studies.run_and_match.line_up import LineUp

MOST_SCORES_SHOWN = 30


class Match(LineUp):
    model = MatchOptions
    length_name = "rounds"
    growing = ("matches",)

    @property
    def matches(self) -> bool:
        return True

    @property
    def fool_heading(self) -> str:  # type: ignore[override]
        return "has the most points" if self.rules.rounds else "reaches the target"

    @property
    def points(self) -> tuple[int, ...]:
        if self.options.points:
            check_points(self.rules, self.options.points)
        return self.options.points if any(self.options.points) else ()

    def penalty_shares(self, totals: Totals, group: str) -> dict[int, Estimate]:
        """The share of each group of totals, by its lowest."""
        bins = totals.job.outcome_bins
        if self.rules.level == "play-on":  # its highest totals hardly ever come up
            bins = max(int(name.rpartition("e")[2]) for name in totals.tally if ".outcome" in name) + 1
        job = totals.job
        starts = [points for position, points in enumerate(job.points) if job.group_at(position) == group]
        least = min(starts, default=0)
        return {
            points[0]: totals.outcome_share(group, *points) if points[-1] >= least else NEVER
            for points in total_groups(bins)
        }

    def why(self, totals: Totals, groups: dict[str, str], data: dict[str, Any]) -> list[Table | Chart | str]:
        parts = super().why(totals, groups, data)
        if not (scores := by_score(totals)):
            return parts
        data["by_score"] = scores
        job = totals.job
        rows: list[dict[str, Any]] = [row | {"points": ",".join(map(str, row["points"]))} for row in scores]
        least = sorted(row["share"].mean for row in rows)[-MOST_SCORES_SHOWN:][0]
        styles = {"share": PERCENT, "score": PERCENT}
        order = [self.names[entrant] for entrant in job.line_ups[0]]
        cells = Table("", "", [row for row in rows if row["share"].mean >= least], styles).cells()[1]
        shown = ["points", "matches that pass through it", "score from there"], cells
        parts.append(Table("by-score", "The first side's chance from each score", rows, styles, shown=shown))
        parts.append(f"A score has the points of {', '.join(map(label, order))}, in that order.")
        if len(cells) < len(rows):
            parts.append(f"These are the {len(cells)} commonest of {len(rows):,} scores; see --out or --json.")
        if job.score_bins < (
            job.outcome_bins if self.rules.rounds or self.rules.level == "play-on" else self.rules.target
        ):
            parts.append(f"A score at which a player has gained {job.score_bins} points or more is not listed.")
        return parts

    def more_keys(self, totals: Totals, group: str) -> dict[str, Any]:
        return {"points": totals.outcome_shares(group)}
