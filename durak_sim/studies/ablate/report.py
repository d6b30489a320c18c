"""The tables, the chart and the notes that show what a player's parts are worth."""

from collections.abc import Sequence

from durak_sim.common.wording import plural
from durak_sim.report.claims import Finding
from durak_sim.report.page import Chart, Table
from durak_sim.report.text import PP, interval
from durak_sim.stats.frames import frame_of
from durak_sim.studies.ablate.worths import DEAD, HELPS, HURTS, UNCLEAR, PartWorth

MOST_SHOWN = 30  # parts in the first table and in the chart
SIGNS = {HELPS: 1, HURTS: -1, UNCLEAR: 0, DEAD: 0}  # of each verdict, for the chart
ON_LINES_ALONE = (
    "Alone is what a line gains over the base as the only line. If it helps alone but not here, "
    "another line may be doing its job. If it helps here but not alone, it may only undo another's harm."
)


def _as_text(parts: Sequence[PartWorth]) -> tuple[list[str], list[list[str]]]:
    """The headings and the rows of a table of these parts, which are all of one kind."""
    headings = ["part", "worth in pp", *parts[0].details(), "advice"]
    rows = []
    for part in parts:
        rows.append([part.shown_name, interval(part.worth, PP), *part.details().values(), part.advice])
    return headings, rows


class WorthReport:
    """The report on a player's parts. It shows the MOST_SHOWN with the largest effects, in the player's order."""

    def __init__(self, parts: Sequence[PartWorth]) -> None:
        self._parts = parts
        self.frame = frame_of(part.columns() | {"advice": part.advice} for part in parts)
        by_effect = sorted(range(len(parts)), key=lambda place: -abs(parts[place].worth.mean))
        self._shown_places = sorted(by_effect[:MOST_SHOWN])
        self._shown = [parts[place] for place in self._shown_places]
        self._leaves_some_out = len(parts) > MOST_SHOWN

    def tables(self) -> list[Table]:
        shown_frame = self.frame.iloc[self._shown_places]
        tables = [Table("worths", "What each part is worth", shown_frame, shown=_as_text(self._shown), prose=True)]
        if self._leaves_some_out:
            every_part = _as_text(self._parts)
            tables.append(Table("parts", "Every part", self.frame, in_terminal=False, shown=every_part, prose=True))
        return tables

    def chart(self, player: str, on_parts: Finding) -> Chart:
        dots = {
            "names": [f"{part.shown_name} ({part.advice})" for part in self._shown],
            "values": [part.worth for part in self._shown],
            "signs": [SIGNS[part.verdict] for part in self._shown],
            "axis": "worth, in percentage points",
            "style": PP,
            "even": 0,
        }
        return Chart("parts", f"In {player}, {on_parts.text}", "dots", dots, claims=on_parts.claims)

    def notes(self, has_lines_alone: bool, note_on_seats: str) -> list[str]:
        notes = [
            f"{self._parts[0].definition}, and is dead if no game differed.",
            "Each worth is measured with all the other parts in place, so change one at a time.",
        ]
        if has_lines_alone:
            notes.append(ON_LINES_ALONE)
        notes.append(note_on_seats)
        if self._leaves_some_out:
            all_parts = plural(len(self._parts), "part")
            notes.append(f"These are the {MOST_SHOWN} largest of {all_parts}; see --out or --json.")
        return notes
