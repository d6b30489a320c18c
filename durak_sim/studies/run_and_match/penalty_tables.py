"""Whether another table of penalties could change which of two rivals takes the fewer points.

A table of penalties gives the points for each place, and the mean points are linear in it. Suppose that one rival is
more often first, more often among the first two, and so on. Each of these differences is a "lead" below. That rival
then takes fewer points under every table whose penalties are not all equal: this is first-order stochastic dominance.
"""

from collections.abc import Sequence
from typing import NamedTuple

from durak_sim.common.wording import label
from durak_sim.stats.estimates import ALPHA
from durak_sim.stats.leads import place_leads
from durak_sim.stats.totals import Totals
from durak_sim.studies.run_and_match.contenders import Contender

# The verdicts, as the JSON object has them.
EVERY_TABLE = "every table"
TABLE_DECIDES = "the table decides"
UNCLEAR = "unclear"
FLAT_TABLE = "flat table"

SENTENCES_WITHOUT_A_NAME = {
    TABLE_DECIDES: "Which of the two takes fewer penalty points depends on what each place costs.",
    UNCLEAR: "",
    FLAT_TABLE: "All places cost the same here, so the penalty points favour nobody.",
}


class TablesVerdict(NamedTuple):
    verdict: str
    side: int | None = None  # the index of the rival that every table favours

    def in_words(self, rivals: Sequence[Contender]) -> str:
        if self.side is None:
            return SENTENCES_WITHOUT_A_NAME[self.verdict]
        return (
            f"{label(rivals[self.side].name)} goes out earlier, so it would also take fewer penalty points "
            "if the places cost other amounts, as long as a later place costs more."
        )


def tables_verdict(totals: Totals, rivals: Sequence[Contender]) -> TablesVerdict:
    if len(set(totals.job.rules.penalties)) == 1:
        return TablesVerdict(FLAT_TABLE)
    first, second = rivals

    # EVERY_TABLE needs every lead to be significant, so the intervals need no correction.
    leads = place_leads(totals, first.groups, second.groups, ALPHA)
    if all(lead.low > 0 for lead in leads):
        return TablesVerdict(EVERY_TABLE, side=0)
    if all(lead.high < 0 for lead in leads):
        return TablesVerdict(EVERY_TABLE, side=1)

    # TABLE_DECIDES can rest on any two of the leads, so it has Bonferroni's correction.
    corrected_leads = place_leads(totals, first.groups, second.groups, ALPHA / len(leads))
    first_leads_somewhere = any(lead.low > 0 for lead in corrected_leads)
    second_leads_somewhere = any(lead.high < 0 for lead in corrected_leads)
    if first_leads_somewhere and second_leads_somewhere:
        return TablesVerdict(TABLE_DECIDES)
    return TablesVerdict(UNCLEAR)
