"""The tables of `coach`: matches, error rates, habits and mistakes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from durak_sim.common.json_data import Json
from durak_sim.records.scoreboard import HEADINGS
from durak_sim.report.leak_words import leak_in_words
from durak_sim.report.page import Link, Place, Table
from durak_sim.report.text import NUMBER, PP, interval, intervals
from durak_sim.report.verdicts import NO_CLEAR_DIFFERENCE, Lead, lead_in
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.coach.games import CoachedGame, CoachedMatch
from durak_sim.studies.coach.mistakes import LEAST_BLUNDER, LEAST_FULL_MISTAKE, Mistake

MOST_ROWS = 10  # rows in the table of habits, and in the table of the costliest mistakes
MOST_IN_BRIEF = 5  # mistakes
MOST_ROUNDS_TOLD = 12  # of a match in its row
PP_IN_ONE = 100  # percentage points
RATE_HEADINGS = ("player", "average loss", "compared with you")
MISTAKE_HEADINGS = ("where", "played", "better", "cost", "grade")
BESIDE_YOU = {Lead.AHEAD: "loses less than you", Lead.BEHIND: "loses more than you", Lead.UNCLEAR: NO_CLEAR_DIFFERENCE}
ON_HABITS = "A cost is in percentage points. Early is the first half of the stock, and middle the second."
ON_GRADES = (
    f"A cost is in percentage points. A blunder costs {LEAST_BLUNDER * PP_IN_ONE:.0f} or more, "
    f"and an inaccuracy less than {LEAST_FULL_MISTAKE * PP_IN_ONE:.0f}."
)


def _cost_in_pp(cost: Estimate) -> str:
    return interval(cost, PP).removeprefix("+")


def table_of_matches(matches: Sequence[CoachedMatch], on_page: Sequence[CoachedGame]) -> Table:
    """A row for each match, with its rounds and its result."""
    cells = []
    links: list[Link | None] = []
    for number, match in enumerate(matches, 1):
        board = match.scoreboard
        rounds = [points for _, points, _ in board.rows()]
        if len(rounds) > MOST_ROUNDS_TOLD:
            rounds = [*rounds[:MOST_ROUNDS_TOLD], "…"]
        cells.append([f"Match {number}", ", then ".join(rounds), f"{board.start} {board.result}".strip()])
        first_round = match.rounds[0]
        links.append(Link(on_page.index(first_round), step=1) if first_round in on_page else None)
    headings = ["match", "penalty points of its rounds", "result"]
    note = matches[0].scoreboard.order
    return Table.of_text("Your matches", (headings, cells), note=note, links=links, is_ranked=True)


def table_of_rounds(match: CoachedMatch) -> Table:
    board = match.scoreboard
    note = f"{board.order} {board.start}".strip()
    return Table.of_text("", (list(HEADINGS), board.rows()), place=Place.BEHIND, note=note, is_ranked=True)


def _table_of_error_rates(data: Json) -> Table:
    """The player's error rate, and then those of the built-ins, the strongest first. Rates this rough rank nobody."""
    rows: list[Json] = [{"player": "you", "error_rate": data["error_rate"]}]
    remarks = [""]
    for other in reversed(data["scale"]):
        rows.append({"player": other["name"], "error_rate": other["error_rate"]})
        remarks.append(BESIDE_YOU[lead_in(other["lead"])])
    rates = intervals([row["error_rate"].scaled(PP_IN_ONE) for row in rows], NUMBER)
    cells = [[row["player"], rate, remark] for row, rate, remark in zip(rows, rates, remarks, strict=True)]
    note = (
        "A loss is in percentage points a choice. The others are computer players, which were asked for their moves in "
        "your positions. Few choices give only a rough rate."
    )
    shown = list(RATE_HEADINGS), cells
    return Table("error-rates", "Error rates on your positions", rows, note=note, shown=shown, is_optional=True)


def _table_of_habits(kinds: list[Json], games: int) -> Table:
    """The table of habits, which are the kinds of mistake that recur. Its CSV file has every kind."""
    habits = [kind for kind in kinds if kind["times"] > 1]
    cells = []
    for habit in habits[:MOST_ROWS]:
        name = leak_in_words(habit["stage"], habit["phase"], habit["played"], habit["better"], whose="your")
        cells.append([name, str(habit["times"]), _cost_in_pp(habit["cost"]), habit["how"]])
    headings = ["habit", "times", "cost a round" if games > 1 else "cost", "how the better move differs"]
    place = Place.EVIDENCE if habits else Place.FILE
    return Table("kinds", "Your costliest habits", kinds, place=place, note=ON_HABITS, shown=(headings, cells))


def _tables_of_mistakes(
    rows: list[Json], mistakes: Sequence[Mistake], names: Mapping[CoachedGame, str], on_page: Sequence[CoachedGame]
) -> list[Table]:
    """A table of the costliest mistakes, and one of the others if there are more."""
    cells = []
    links: list[Link | None] = []
    for mistake in mistakes:
        where = f"{names[mistake.game]}, step {mistake.step}"
        cells.append([where, mistake.played_name, mistake.better_name, _cost_in_pp(mistake.cost), mistake.grade])
        is_on_page = mistake.game in on_page
        links.append(Link(on_page.index(mistake.game), mistake.step) if is_on_page else None)

    headings = list(MISTAKE_HEADINGS)
    costliest = Table(
        "mistakes", "Your costliest mistakes", rows, note=ON_GRADES, shown=(headings, cells[:MOST_ROWS]), links=links
    )
    if len(mistakes) <= MOST_ROWS:
        return [costliest]
    others = Table(
        "other-mistakes",
        "Your other mistakes",
        rows[MOST_ROWS:],
        place=Place.MORE,
        shown=(headings, cells[MOST_ROWS:]),
        links=links[MOST_ROWS:],
    )
    return [costliest, others]


def tables(
    data: Json, mistakes: Sequence[Mistake], names: Mapping[CoachedGame, str], on_page: Sequence[CoachedGame]
) -> list[Table]:
    """The tables that have something to show. `data` is the JSON, and `on_page` the games that can be linked to."""
    if not data["decisions"]:
        return []
    error_rates = _table_of_error_rates(data)
    if not mistakes:
        return [error_rates]
    habits = _table_of_habits(data["kinds"], data["games"])
    return [error_rates, habits, *_tables_of_mistakes(data["mistakes"], mistakes, names, on_page)]


def brief_of(all_tables: Sequence[Table]) -> list[Table]:
    """The few costliest mistakes, or the error rates if there are none."""
    by_name = {table.name: table for table in all_tables}
    if "mistakes" not in by_name:
        return list(all_tables)
    headings, rows = by_name["mistakes"].cells()
    return [replace(by_name["mistakes"], shown=(headings, rows[:MOST_IN_BRIEF]))]
