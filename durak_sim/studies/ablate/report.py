"""The tables, the chart and the notes that show what a player's parts are worth."""

from collections.abc import Sequence

from durak_sim.common.wording import plural
from durak_sim.report.claims import Finding
from durak_sim.report.page import Cells, Chart, Method, Note, Part, Place, Table
from durak_sim.report.text import PP, intervals
from durak_sim.stats.frames import frame_of
from durak_sim.stats.ranking import NO_DIFFERENCE
from durak_sim.studies.ablate.worths import HELPS, HURTS, PartWorth

MOST_DRAWN = 30  # parts in the chart and in the first file
MOST_IN_THEIR_ORDER = 12  # parts of a brief table; more are ranked, so that the largest are shown
ON_CHANGES = "Each worth is measured with all the other parts in place, so change one at a time."
ON_MARGINS = "The margins of error allow for testing so many parts at once."
ON_HELPING_HERE = "A line that gains nothing alone may only repair the harm that another line does."
ON_HELPING_ALONE = "A line that helps only alone may be overruled by another line, or have its job done by one."


def _cells(parts: Sequence[PartWorth], *, in_brief: bool = False) -> Cells:
    """The table of these parts, which are all of one kind."""
    details = [part.details(in_brief=in_brief) for part in parts]
    worths = intervals([part.worth for part in parts], PP)
    rows = []
    for part, worth, its_details in zip(parts, worths, details, strict=True):
        rows.append([part.shown_name, "" if part.is_dead else worth, *its_details.values(), part.shown_advice])
    return [parts[0].kind, "worth", *details[0], "advice"], rows


class WorthReport:
    """The report on a player's parts. It draws the MOST_DRAWN with the largest effects, in the player's order."""

    def __init__(self, parts: Sequence[PartWorth], has_lines_alone: bool) -> None:
        self._parts = parts
        self.frame = frame_of(part.columns() | {"advice": part.advice} for part in parts)
        self._by_effect = sorted(range(len(parts)), key=lambda place: -abs(parts[place].worth.mean))
        self._drawn_places = sorted(self._by_effect[:MOST_DRAWN])
        self._drawn = [parts[place] for place in self._drawn_places]
        self._note = parts[0].definition
        if has_lines_alone:
            self._note += " Alone is what it gains as the only line."

    def brief(self) -> Table:
        if len(self._parts) <= MOST_IN_THEIR_ORDER:
            return Table.of_text("", _cells(self._parts, in_brief=True), note=self._note, is_ranked=True, may_clip=True)
        largest_first = [self._parts[place] for place in self._by_effect]
        cells = _cells(largest_first, in_brief=True)
        return Table.of_text("The largest effects", cells, note=self._note, is_ranked=True, may_clip=True)

    def _tables(self) -> list[Table]:
        """The last has every part."""
        frame = self.frame.iloc[self._drawn_places]
        drawn = Table("worths", "What each part is worth", frame, {}, Place.BEHIND, self._note, _cells(self._drawn))
        if len(self._drawn) == len(self._parts):
            return [drawn]
        drawn.place = Place.FILE
        return [drawn, Table("parts", "Every part", self.frame, {}, Place.BEHIND, self._note, _cells(self._parts))]

    def _chart(self, player: str, on_parts: Finding, table: Table) -> Chart:
        dots = {
            "names": [f"{part.shown_name} [advice: {part.shown_advice}]" for part in self._drawn],
            "values": [NO_DIFFERENCE if part.is_dead else part.worth for part in self._drawn],
            "are_clear": [part.verdict in (HELPS, HURTS) for part in self._drawn],
            "hollow": "no clear effect",
            "axis": "worth, in percentage points (above 0 it helps)",
            "style": PP,
            "even": 0,
        }
        subtitle = self._parts[0].definition
        if len(self._drawn) < len(self._parts):
            subtitle += f" These are the {MOST_DRAWN} largest of {plural(len(self._parts), 'part')}."
        title = f"In {player}, {on_parts.text}"
        return Chart("parts", title, "dots", dots, subtitle, table, Place.ANSWER, on_parts.claims)

    def parts(self, player: str, on_parts: Finding) -> list[Part]:
        tables = self._tables()
        parts: list[Part] = [*tables, self._chart(player, on_parts, tables[-1]), Method(f"{ON_CHANGES} {ON_MARGINS}")]
        helps_here = [part.verdict == HELPS for part in self._parts if part.differs_alone]
        if any(helps_here):
            parts.append(Note(ON_HELPING_HERE))
        if not all(helps_here):
            parts.append(Note(ON_HELPING_ALONE))
        return parts
