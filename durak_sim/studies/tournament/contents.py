"""What the report of a tournament opens on. A league is ranked by its ratings, and a gauntlet or pairs by scores."""

from dataclasses import replace
from typing import NamedTuple

from durak_sim.common.wording import joined
from durak_sim.report.claims import Claim, Finding
from durak_sim.report.page import Brief, Chart, Part, Place
from durak_sim.report.text import PERCENT, interval
from durak_sim.stats.ranking import beside_the_best
from durak_sim.studies.tournament import report
from durak_sim.studies.tournament.leaders import Leaders, by_rating, by_score
from durak_sim.studies.tournament.pairs import PairReport
from durak_sim.studies.tournament.ranking import Ranking
from durak_sim.studies.tournament.standings import Standings


class Contents(NamedTuple):
    finding: Finding
    parts: list[Part]
    brief: list[Brief]
    leaders: Leaders


def _opponents_in_words(standings: Standings) -> str:
    if not standings.is_gauntlet:
        return "all pairs"
    return joined([standings.labels[opponent] for opponent in standings.columns])


def _on_average(standings: Standings) -> str:
    return "on average " if len(standings.columns) > 1 else ""


def _claims_of_the_best(standings: Standings, ranking: Ranking) -> list[Claim]:
    if ranking.close:
        return []
    name_of = dict(zip(standings.shown_names, standings.names, strict=True))
    opponents = tuple(standings.names_of(standings.columns))
    return [Claim(name_of[ranking.best], name_of[other], against=opponents) for other in ranking.others]


def _can_be_ranked_by_scores(standings: Standings) -> bool:
    """Whether it is a gauntlet whose entrants have each played every opponent, which an unfinished one may not have."""
    played = standings.league.played[standings.comparable][:, standings.columns]
    return standings.is_gauntlet and played.size > 0 and bool(played.all())


def _ranking_of_a_gauntlet(standings: Standings) -> Ranking:
    league = standings.league
    scores = [league.by_batch[:, entrant, standings.columns].mean(axis=1) for entrant in standings.comparable]
    comparisons = beside_the_best(league.batches, scores)
    if len(standings.columns) == 1:  # the score then has an interval of its own in the matrix
        for place, entrant in enumerate(standings.comparable):
            comparisons[place] = comparisons[place]._replace(
                score=report.score_of(league, entrant, standings.columns[0])
            )
    return Ranking(dict(zip(standings.shown_names_of(standings.comparable), comparisons, strict=True)))


def _finding_of_a_gauntlet(standings: Standings, ranking: Ranking) -> Finding:
    setting = f"{_on_average(standings)}against {_opponents_in_words(standings)} {standings.scored_as_a_row}"
    if len(standings.names) == 2 and standings.starts_level:
        return standings.finding()
    if not ranking.others:
        return Finding(
            f"{standings.labels[standings.comparable[0]]} scores {interval(ranking.score, PERCENT)} {setting}."
        )
    return Finding(f"{ranking.in_words('does best', setting)}.", _claims_of_the_best(standings, ranking))


def contents_of(standings: Standings, pair_report: PairReport | None) -> Contents:
    ratings = report.ratings_table(standings)
    pairings = report.pairings_table(standings)
    ratings_chart = report.ratings_chart(standings, ratings)
    scores_chart = report.scores_chart(standings, pairings)
    penalties: list[Chart] = [report.penalties_chart(standings)] if standings.penalties else []
    rest = [*penalties, *report.notes_on(standings)]
    against = _opponents_in_words(standings)

    if pair_report is not None:
        ranking = pair_report.pairs
        title = ranking.in_words(
            "is the best pair", f"{_on_average(standings)}against {against} {standings.scored_as_a_row}"
        )
        finding = Finding(f"{title}.", _claims_of_the_best(standings, ranking))
        table = ranking.table(f"Each pair's score against {against}", "pair")
        ratings_chart.place = Place.MORE
        scores_chart.place = Place.MORE
        parts = [*pair_report.parts(against, title, table), ratings, pairings, ratings_chart, scores_chart, *rest]
        brief: list[Brief] = [table, replace(pair_report.table_of_partners(), note="")]
        return Contents(finding, parts, brief, by_score(standings, pair_report.teams, ranking, against))

    if _can_be_ranked_by_scores(standings):
        ranking = _ranking_of_a_gauntlet(standings)
        table = ranking.table("", "strategy")
        scores_chart.place = Place.ANSWER
        ratings_chart.place = Place.MORE
        finding = _finding_of_a_gauntlet(standings, ranking)
        if not standings.starts_level:  # its usual title would be about both ways round
            scores_chart.title = finding.text.removesuffix(".")
            scores_chart.claims = finding.claims
        is_drawn = len(standings.columns) == 1  # the chart then has the same scores
        if is_drawn:
            scores_chart.table = replace(table, title="The scores")
        parts = [
            replace(table, place=Place.BEHIND if is_drawn else Place.ANSWER),
            ratings,
            pairings,
            scores_chart,
            ratings_chart,
            *rest,
        ]
        brief = [table, *report.brief_pairings(standings)]
        return Contents(finding, parts, brief, by_score(standings, standings.comparable, ranking, against))

    ratings_chart.place = Place.ANSWER
    parts = [ratings, pairings, ratings_chart, scores_chart, *rest]
    brief = [report.brief_ratings(standings), *report.brief_pairings(standings)]
    return Contents(standings.finding(), parts, brief, by_rating(standings))
