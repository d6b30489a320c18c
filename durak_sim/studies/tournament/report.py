"""The tables, charts and notes that show a league's standings."""

from itertools import product

import numpy as np
import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.wording import label
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import NUMBER, PERCENT, WHOLE, interval
from durak_sim.stats import OPEN
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.league import League
from durak_sim.studies.tournament.standings import LONGEST_HEADING, Standings

MOST_CYCLES_SHOWN = 5  # the rest are only counted
RATING_STYLES = {"elo": WHOLE, "penalty": NUMBER, "nash": PERCENT}
BLANK_CELL = (np.nan, np.nan, np.nan)  # a heat map's cell that has no score and no interval


def _open_ends(rating: Estimate) -> list[str]:
    """The unbounded ends of a rating's confidence interval. An end of ±OPEN or beyond stands for infinity."""
    ends = []
    if abs(rating.low) >= OPEN:
        ends.append("low")
    if abs(rating.high) >= OPEN:
        ends.append("high")
    return ends


def rating_entries(standings: Standings) -> list[Json]:
    """Each entrant's entry in the JSON object, in the league's order."""
    league = standings.league
    entries = []
    for entrant, name in enumerate(standings.names):
        rating = league.elo[entrant]
        nash = league.nash[entrant] if league.nash else None
        entries.append({"name": name, "elo": rating, "nash": nash, "open": _open_ends(rating)})
    return entries


def _rating_row(standings: Standings, entrant: int) -> Json:
    league = standings.league
    row: Json = {"strategy": standings.names[entrant], "elo": league.elo[entrant]}
    if standings.penalties:
        row["penalty"] = standings.penalties.get(entrant, MISSING)
    row["nash"] = league.nash[entrant] if league.nash else np.nan
    row["beats"] = league.beats[entrant].sum()
    row["loses_to"] = league.beats[:, entrant].sum()
    return row


def ratings_table(standings: Standings) -> Table:
    frame = frame_of(_rating_row(standings, entrant) for entrant in standings.ranked)
    table = Table("ratings", "Ratings", frame, RATING_STYLES)
    if not standings.league.nash:  # the empty column is stored, but not shown
        without_nash = Table(name="", title="", content=frame.drop(columns="nash"), styles=RATING_STYLES)
        table.shown = without_nash.cells()
    return table


def _pairings_frame(standings: Standings) -> pd.DataFrame:
    """A row for each entrant and each opponent that it played."""
    league = standings.league
    rows = []
    for entrant, opponent in product(standings.ranked, standings.ranked):
        if league.played[entrant, opponent]:
            row = {
                "strategy": standings.names[entrant],
                "against": standings.names[opponent],
                "score": league.table[entrant][opponent],
                "really_better": bool(league.beats[entrant, opponent]),
            }
            rows.append(row)
    return frame_of(rows)


def _score_cell(league: League, entrant: int, opponent: int) -> str:
    if entrant == opponent:
        return ""
    score = league.table[entrant][opponent]
    if score is None:
        return "–"
    star = " *" if league.beats[entrant, opponent] else ""
    return interval(score, PERCENT) + star


def _score_rows(standings: Standings) -> list[list[str]]:
    """The matrix of scores as text. Each row starts with its number and its entrant."""
    # The only opponent of a gauntlet has nobody to score against.
    entrants = [entrant for entrant in standings.rows if standings.columns != [entrant]]
    rows = []
    for number, entrant in enumerate(entrants, 1):
        cells = [_score_cell(standings.league, entrant, opponent) for opponent in standings.columns]
        rows.append([f"{number} {standings.labels[entrant]}", *cells])
    return rows


def _heading_of(standings: Standings, entrant: int) -> str:
    return label(standings.names[entrant], LONGEST_HEADING)


def pairings_table(standings: Standings) -> Table:
    """The matrix of scores. Where its columns are its rows, the terminal heads each by its number alone."""
    in_terminal = ["strategy"]
    in_page = ["strategy"]
    if standings.columns == standings.rows:
        for number, entrant in enumerate(standings.ranked, 1):
            in_terminal.append(f"v {number}")
            in_page.append(f"{number} {_heading_of(standings, entrant)}")
    else:
        for opponent in standings.columns:
            heading = f"v {_heading_of(standings, opponent)}"
            in_terminal.append(heading)
            in_page.append(heading)
    return Table(
        "pairings",
        "Each row's score against each column",
        _pairings_frame(standings),
        shown=(in_terminal, _score_rows(standings)),
        up_front=True,
        headings=in_page,
    )


def _ratings_chart(standings: Standings) -> Chart:
    axis = "Elo"
    if standings.anchor is not None:
        axis = f"Elo above {standings.labels[standings.anchor]}"
    dots = {
        "names": standings.names_of(standings.ranked),
        "values": [standings.league.elo[entrant] for entrant in standings.ranked],
        "axis": axis,
        "style": WHOLE,
        "even": 0,
        "spares_stragglers": True,
    }
    return Chart("ratings", standings.on_the_highest_rating(), "dots", dots)


def _heat_cell(league: League, entrant: int, opponent: int) -> tuple[float, float, float]:
    score = league.table[entrant][opponent]
    if entrant == opponent or score is None:
        return BLANK_CELL
    return score


def _scores_chart(standings: Standings) -> Chart:
    scores = []
    for entrant in standings.rows:
        scores.append([_heat_cell(standings.league, entrant, opponent) for opponent in standings.columns])
    heat = {
        "rows": standings.names_of(standings.rows),
        "columns": standings.names_of(standings.columns),
        "scores": scores,
        "across": "against",
        "down": "strategy",
    }
    title = f"{standings.labels[standings.first]} {standings.on_the_wins_of_the_first()}"
    return Chart("table", title, "heat", heat, claims=standings.wins_of(standings.first))


def _penalty_unit(league: League) -> str:
    side = "a team" if league.teams else "a player"
    game = "a match" if league.matches else "a round"
    return f"{side}'s penalty points {game}"


def _penalties_chart(standings: Standings) -> Chart:
    entrants = standings.by_penalty()
    dots = {
        "names": standings.names_of(entrants),
        "values": [standings.penalties[entrant] for entrant in entrants],
        "axis": _penalty_unit(standings.league),
        "style": NUMBER,
    }
    title = standings.on_the_fewest_points()
    return Chart("penalties", title.text, "dots", dots, up_front=True, claims=title.claims)


def charts_of(standings: Standings) -> list[Chart]:
    charts = [_ratings_chart(standings), _scores_chart(standings)]
    if standings.penalties:
        charts.append(_penalties_chart(standings))
    return charts


def _has_unplayed_cell(standings: Standings) -> bool:
    for entrant, opponent in product(standings.rows, standings.columns):
        if entrant != opponent and not standings.league.played[entrant, opponent]:
            return True
    return False


def _notes_on_the_tables(standings: Standings) -> list[str]:
    notes = ["* A significant win. Holm's correction keeps the chance of any false one, among all pairs, within 5%."]
    if standings.penalties:
        notes.append(f"The penalty is {_penalty_unit(standings.league)}, as a mean over its pairings.")
        if standings.is_gauntlet:
            notes.append("An opponent has no such mean, since it plays other games than the entrants do.")
    if standings.league.nash:
        notes.append("Nash is a strategy's share of the mix that no entrant beats, by the mean scores.")
    elif _has_unplayed_cell(standings):
        notes.append("A dash is a pairing that was not played.")
    return notes


def _notes_on_cycles(standings: Standings) -> list[str]:
    cycles = standings.league.cycles
    if not cycles:
        return ["No significant wins form a cycle."]
    notes = []
    for cycle in cycles[:MOST_CYCLES_SHOWN]:
        back_to_the_start = [*cycle, cycle[0]]
        wins = " beats ".join(standings.labels[entrant] for entrant in back_to_the_start)
        notes.append(f"Cycle: {wins}.")
    notes.append(f"Cycles: {len(cycles):,} in all. No order of ratings can show them.")
    return notes


def _notes_on_open_ratings(standings: Standings) -> list[str]:
    league = standings.league
    notes = []
    for entrant in league.never_scored:
        notes.append(f"{standings.labels[entrant]} never scored, so its rating may be lower by any amount.")
    if any(max(-rating.low, rating.high) >= OPEN for rating in league.elo):
        notes.append("An interval is open on a side where no game bounds it.")
        if standings.anchor is None and len(standings.names) > 2:
            notes.append("One such rating moves the mean, and so all. --anchor NAME measures from one entrant instead.")
    return notes


def notes_on(standings: Standings) -> list[str]:
    return [*_notes_on_the_tables(standings), *_notes_on_cycles(standings), *_notes_on_open_ratings(standings)]
