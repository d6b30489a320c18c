"""The tables, charts and notes that show a league's standings."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from durak_sim.common.json_data import Json
from durak_sim.common.wording import joined, label
from durak_sim.report.page import Chart, Method, Note, Part, Place, Table, cells_of
from durak_sim.report.text import NUMBER, PERCENT, WHOLE, interval_rows, intervals, number, rounded_mean
from durak_sim.report.verdicts import EVEN_SCORE, NO_CLEAR_DIFFERENCE, Lead
from durak_sim.stats import OPEN
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.frames import MISSING, frame_of
from durak_sim.stats.league import League
from durak_sim.studies.tournament.standings import LONGEST_HEADING, Standings

MOST_CYCLES_SHOWN = 5  # the rest are only counted
SHORTEST_CYCLE = 3  # wins
RATING_STYLES = {"elo": WHOLE, "penalty": NUMBER, "nash": PERCENT}
MOST_IN_A_BRIEF_MATRIX = 8  # columns
ON_CLEAR_WINS = "A win counts as clear only if it would hardly come by luck among so many pairings."
ON_HOLM = "The chance that any of the clear wins is mere luck is at most 5% (by Holm's test)."
ON_NASH = "Nash is a strategy's share of the mix that no entrant beats, by the mean scores."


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


def on_elo(standings: Standings) -> str:
    zero = "the average" if standings.anchor is None else standings.labels[standings.anchor]
    return f"Elo sums up all pairings: {zero} is 0, and a lead of 70 means a score of about 60%."


def _on_penalties(standings: Standings) -> str:
    if not standings.penalties:
        return ""
    with_the_start = "" if standings.starts_level else ", with those that a row starts on"
    return f"The penalty points are {_penalty_unit(standings.league)}, on average{with_the_start}."


def _rating_columns(standings: Standings) -> dict[str, list[str]]:
    ranked = standings.ranked
    columns = {
        "strategy": [standings.labels[entrant] for entrant in ranked],
        "Elo": intervals([standings.league.elo[entrant] for entrant in ranked], WHOLE),
    }
    for heading, lead in (("beats", Lead.AHEAD), ("unclear", Lead.UNCLEAR), ("loses to", Lead.BEHIND)):
        columns[heading] = [str(len(standings.opponents_of(entrant, lead))) for entrant in ranked]
    if standings.penalties:
        penalties = [standings.penalties.get(entrant, MISSING) for entrant in ranked]
        columns["penalty points"] = intervals(penalties, NUMBER)
    return columns


def ratings_table(standings: Standings) -> Table:
    frame = frame_of(_rating_row(standings, entrant) for entrant in standings.ranked)
    columns = _rating_columns(standings)
    notes = [on_elo(standings), _on_penalties(standings)]
    if standings.is_gauntlet and standings.penalties:
        notes.append("An opponent has none, since it plays other games than the entrants do.")
    if nash := standings.league.nash:
        columns["Nash"] = [number(nash[entrant], PERCENT, decimals=0) for entrant in standings.ranked]
        notes.append(ON_NASH)
    note = " ".join(filter(None, notes))
    return Table("ratings", "Ratings", frame, RATING_STYLES, Place.BEHIND, note, cells_of(columns))


def brief_ratings(standings: Standings) -> Table:
    note = f"{on_elo(standings)} {_on_penalties(standings)}".strip()
    return Table.of_text("", cells_of(_rating_columns(standings)), note=note, is_ranked=True)


def _pairings_frame(standings: Standings) -> pd.DataFrame:
    """A row for each entrant and each opponent that it played."""
    league = standings.league
    rows = []
    for entrant, opponent in product(standings.ranked, standings.ranked):
        if league.has_played(entrant, opponent):
            row = {
                "strategy": standings.names[entrant],
                "against": standings.names[opponent],
                "score": league.table[entrant][opponent],
                "really_better": bool(league.beats[entrant, opponent]),
            }
            rows.append(row)
    return frame_of(rows)


def score_of(league: League, entrant: int, opponent: int) -> Estimate:
    score = league.table[entrant][opponent]
    return score if score is not None and league.has_played(entrant, opponent) else MISSING


def _rows_of_the_matrix(standings: Standings) -> list[int]:
    """The only opponent of a gauntlet has nobody to score against."""
    return [entrant for entrant in standings.rows if standings.columns != [entrant]]


def _scores_of_the_matrix(standings: Standings) -> list[list[Estimate]]:
    rows = _rows_of_the_matrix(standings)
    return [[score_of(standings.league, entrant, opponent) for opponent in standings.columns] for entrant in rows]


def _on_the_matrix(standings: Standings) -> str:
    start = "" if standings.starts_level else f" {standings.scored_as_a_row}"
    return f"Each row's score against each column{start}"


def _on_stars(standings: Standings) -> str:
    if standings.starts_level:
        return "* marks a clear win"
    return "* marks where the row's player clearly scores more than the column's does from the same points"


def _matrix_cells(standings: Standings, texts: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The matrix with these texts of its scores, and a star for each clear win."""
    headings = [f"v {label(name, LONGEST_HEADING)}" for name in standings.shown_names_of(standings.columns)]
    rows = []
    for entrant, its_texts in zip(_rows_of_the_matrix(standings), texts, strict=True):
        cells = []
        for opponent, text in zip(standings.columns, its_texts, strict=True):
            star = "* " if standings.league.beats[entrant, opponent] else ""
            is_blank = entrant == opponent and not standings.league.has_played(entrant, opponent)
            cells.append("" if is_blank else star + text)
        rows.append([standings.labels[entrant], *cells])
    return ["strategy", *headings], rows


def pairings_table(standings: Standings) -> Table:
    cells = _matrix_cells(standings, interval_rows(_scores_of_the_matrix(standings), PERCENT))
    note = f"{_on_stars(standings)}. {ON_CLEAR_WINS}"
    if _has_unplayed_cell(standings):
        note += " A dash is a pairing that was not played."
    title = _on_the_matrix(standings)
    return Table("pairings", title, _pairings_frame(standings), place=Place.BEHIND, note=note, shown=cells)


def brief_pairings(standings: Standings) -> list[Table]:
    """The matrix without its margins, if it is small and says more than the table above it."""
    is_in_the_headline = len(standings.names) == 2 and standings.starts_level
    if not 1 < len(standings.columns) <= MOST_IN_A_BRIEF_MATRIX or is_in_the_headline:
        return []
    texts = [[rounded_mean(score, PERCENT) for score in row] for row in _scores_of_the_matrix(standings)]
    title = f"{_on_the_matrix(standings)}; {_on_stars(standings)}"
    return [Table.of_text(title, _matrix_cells(standings, texts), is_optional=True)]


def ratings_chart(standings: Standings, table: Table) -> Chart:
    dots = {
        "names": standings.shown_names_of(standings.ranked),
        "values": [standings.league.elo[entrant] for entrant in standings.ranked],
        "axis": "Elo",
        "style": WHOLE,
        "even": 0,
        "spares_stragglers": True,
    }
    title = standings.on_the_highest_rating()
    close = standings.opponents_of(standings.first, Lead.UNCLEAR)
    if close and not standings.is_tied:
        title += f", but no clear win against {joined([standings.labels[other] for other in close])}"
    return Chart("ratings", title, "dots", dots, on_elo(standings), table)


def scores_chart(standings: Standings, table: Table) -> Chart:
    """The matrix of scores. Against a single opponent it is a dot for each entrant."""
    rows = _rows_of_the_matrix(standings)
    names = standings.shown_names_of(rows)
    scores = _scores_of_the_matrix(standings)
    leads = [[standings.lead_of(entrant, opponent) for opponent in standings.columns] for entrant in rows]
    title = standings.on_the_pairings_of_the_first()
    if len(standings.columns) == 1:
        if len(rows) > 1:
            title = standings.on_the_wins_against(standings.columns[0])
        dots = {
            "names": names,
            "values": [score for (score,) in scores],
            "axis": f"score against {standings.labels[standings.columns[0]]}",
            "style": PERCENT,
            "even": EVEN_SCORE,
            "hollow": "no clear win or loss",
            "are_clear": [lead != Lead.UNCLEAR for (lead,) in leads],
        }
        if not standings.starts_level:  # 50% is then no even score
            dots = {key: dots[key] for key in ("names", "values", "axis", "style")}
        return Chart("table", title.text, "dots", dots, table=table, claims=title.claims)
    heat = {
        "rows": names,
        "columns": standings.shown_names_of(standings.columns),
        "scores": scores,
        "leads": leads,
        "legend": {Lead.AHEAD: "row wins", Lead.BEHIND: "row loses", Lead.UNCLEAR: NO_CLEAR_DIFFERENCE},
        "across": "against",
        "down": "",
    }
    if not standings.starts_level:
        heat["legend"] = {
            Lead.AHEAD: "row is better",
            Lead.BEHIND: "column is better",
            Lead.UNCLEAR: NO_CLEAR_DIFFERENCE,
        }
        title = replace(title, text=f"{title.text}, if each side has each start in turn")
        heat["shades"] = standings.league.balanced_means[np.ix_(rows, standings.columns)].tolist()
    subtitle = f"{_on_the_matrix(standings)}."
    return Chart("table", title.text, "heat", heat, subtitle, table, claims=title.claims)


def _penalty_unit(league: League) -> str:
    side = "a team's" if league.teams else "a player's"
    game = "a match" if league.matches else "a round"
    return f"{side} in {game}"


def penalties_chart(standings: Standings) -> Chart:
    entrants = standings.by_penalty()
    dots = {
        "names": standings.shown_names_of(entrants),
        "values": [standings.penalties[entrant] for entrant in entrants],
        "axis": "penalty points (fewer are better)",
        "style": NUMBER,
    }
    title = standings.on_the_fewest_points()
    return Chart("penalties", title.text, "dots", dots, _on_penalties(standings), claims=title.claims)


def _has_unplayed_cell(standings: Standings) -> bool:
    for entrant, opponent in product(standings.rows, standings.columns):
        if entrant != opponent and not standings.league.played[entrant, opponent]:
            return True
    return False


def _notes_on_cycles(standings: Standings) -> list[Part]:
    cycles = standings.league.cycles
    if not cycles:
        could_have_one = standings.league.beats.sum() >= SHORTEST_CYCLE and not standings.is_gauntlet
        return [Method("There is no case in which A beats B and B beats C, but C beats A.")] if could_have_one else []
    circles = []
    for cycle in cycles[:MOST_CYCLES_SHOWN]:
        back_to_the_start = [*cycle, cycle[0]]
        circles.append(" beats ".join(standings.labels[entrant] for entrant in back_to_the_start))
    first, *others = circles
    count = "A circle" if len(cycles) == 1 else f"One of {len(cycles):,} circles"
    return [Note(f"{count} that no ratings can show: {first}."), *(Method(f"Another: {other}.") for other in others)]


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


def notes_on(standings: Standings) -> list[Part]:
    on_open_ratings = Note(" ".join(_notes_on_open_ratings(standings)))
    return [Method(ON_HOLM), *_notes_on_cycles(standings), on_open_ratings]
