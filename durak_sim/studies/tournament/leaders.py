"""Who leads a league, in a form that can be set beside the same league under other rules."""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.report.text import PERCENT, WHOLE
from durak_sim.report.verdicts import EVEN_SCORE, Lead
from durak_sim.stats.estimates import Estimate, Floats
from durak_sim.stats.ranking import beside_the_best
from durak_sim.studies.tournament.ranking import Ranking
from durak_sim.studies.tournament.standings import Standings


class Measure(NamedTuple):
    """What the contenders are ranked by."""

    name: str  # of its column in a frame
    heading: str
    style: str
    even: float | None
    being_best: str  # follows the winner's name


RATING = Measure("elo", "Elo rating", WHOLE, even=0, being_best="has the highest rating")


def mean_score_against(opponents: str, starts_level: bool) -> Measure:
    even = EVEN_SCORE if starts_level else None
    return Measure("score", f"score against {opponents}", PERCENT, even, f"does best against {opponents}")


class Leaders(NamedTuple):
    """A league's contenders, by their shown names."""

    standings: Standings
    measure: Measure
    values: dict[str, Estimate]  # in that measure
    scores_by_batch: dict[str, Floats]  # they rank the contenders as the values do

    def top_group(self, leagues: int) -> list[str]:
        """The best, and then all who are not clearly behind it. That holds in so many `leagues` at once."""
        comparisons = beside_the_best(self.standings.league.batches, list(self.scores_by_batch.values()), leagues)
        ranking = Ranking(dict(zip(self.scores_by_batch, comparisons, strict=True)))
        return [ranking.best, *ranking.close]

    def beaten_by(self, name: str) -> list[str]:
        """The other contenders that beat this one when they meet."""
        standings = self.standings
        winners = standings.opponents_of(standings.shown_names.index(name), Lead.BEHIND)
        return [winner for winner in standings.shown_names_of(winners) if winner in self.values]


def _scores_by_batch(standings: Standings, tables: Floats, entrants: Sequence[int]) -> dict[str, Floats]:
    """Each entrant's mean score against all columns, from a table of scores for each batch."""
    scores = {}
    for entrant in entrants:
        scores[standings.shown_names[entrant]] = tables[:, entrant, standings.columns].mean(axis=1)
    return scores


def by_rating(standings: Standings) -> Leaders:
    """Among those who have played the same opponents, the ratings are in the order of the mean scores."""
    league = standings.league
    ratings = {standings.shown_names[entrant]: league.elo[entrant] for entrant in standings.rows}
    return Leaders(standings, RATING, ratings, _scores_by_batch(standings, league.balanced_by_batch, standings.rows))


def by_score(standings: Standings, entrants: Sequence[int], ranking: Ranking, opponents: str) -> Leaders:
    """`ranking` has these entrants' mean scores against the `opponents`."""
    scores_by_batch = _scores_by_batch(standings, standings.league.by_batch, entrants)
    return Leaders(standings, mean_score_against(opponents, standings.starts_level), ranking.scores, scores_by_batch)
