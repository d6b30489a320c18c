"""The tables of `coach`: error rates, habits and mistakes."""

from collections.abc import Mapping, Sequence

from durak_sim.common.json_data import Json
from durak_sim.report.leak_words import leak_in_words
from durak_sim.report.page import Table
from durak_sim.report.text import NUMBER, PP, interval
from durak_sim.stats.estimates import Estimate
from durak_sim.studies.coach.games import CoachedGame
from durak_sim.studies.coach.mistakes import Mistake

MOST_ROWS = 10  # rows in the table of habits, and in the table of the costliest mistakes
PP_IN_ONE = 100  # percentage points
RATE_HEADINGS = ("player", "pp a choice", "beside you")
MISTAKE_HEADINGS = ("where", "played", "better", "pp", "grade")


def _cost_in_pp(cost: Estimate) -> str:
    return interval(cost, PP).removeprefix("+")


def _beside_you(lead: Estimate) -> str:
    if lead.low > 0:
        return "loses less than you"
    return "loses more than you" if lead.high < 0 else "no clear difference"


def _table_of_error_rates(data: Json) -> Table:
    """The player's error rate, and then those of the built-ins, the strongest first. Rates this rough rank nobody."""
    rows: list[Json] = [{"player": "you", "error_rate": data["error_rate"]}]
    remarks = [""]
    for other in reversed(data["scale"]):
        rows.append({"player": other["name"], "error_rate": other["error_rate"]})
        remarks.append(_beside_you(other["lead"]))
    cells = []
    for row, remark in zip(rows, remarks, strict=True):
        cells.append([row["player"], interval(row["error_rate"].scaled(PP_IN_ONE), NUMBER), remark])
    return Table("error-rates", "Error rates on your positions", rows, shown=(list(RATE_HEADINGS), cells))


def _table_of_habits(kinds: list[Json], games: int) -> Table:
    """The table of habits, which are the kinds of mistake that recur. Its CSV file has every kind."""
    habits = [kind for kind in kinds if kind["times"] > 1]
    cells = []
    for habit in habits[:MOST_ROWS]:
        name = leak_in_words(habit["stage"], habit["phase"], habit["played"], habit["better"], whose="your")
        cells.append([name, str(habit["times"]), _cost_in_pp(habit["cost"]), habit["how"]])
    headings = ["habit", "times", "pp a game" if games > 1 else "pp in this game", "how the better move differs"]
    return Table(
        "kinds",
        "Your costliest habits",
        kinds,
        in_terminal=bool(habits),
        in_page=bool(habits),
        prose=True,
        shown=(headings, cells),
    )


def _tables_of_mistakes(
    rows: list[Json], mistakes: Sequence[Mistake], names: Mapping[CoachedGame, str], on_page: Sequence[CoachedGame]
) -> list[Table]:
    """A table of the costliest mistakes, and one of the others if there are more."""
    cells = []
    links: list[tuple[int, int] | None] = []
    for mistake in mistakes:
        where = f"{names[mistake.game]}, step {mistake.step}"
        cells.append([where, mistake.played_name, mistake.better_name, _cost_in_pp(mistake.cost), mistake.grade])
        is_on_page = mistake.game in on_page
        links.append((on_page.index(mistake.game), mistake.step) if is_on_page else None)

    headings = list(MISTAKE_HEADINGS)
    costliest = Table(
        "mistakes", "Your costliest mistakes", rows, prose=True, shown=(headings, cells[:MOST_ROWS]), links=links
    )
    if len(mistakes) <= MOST_ROWS:
        return [costliest]
    others = Table(
        "other-mistakes",
        "Your other mistakes",
        rows[MOST_ROWS:],
        in_terminal=False,
        prose=True,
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
