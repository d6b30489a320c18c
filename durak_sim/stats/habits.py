"""Why a strategy wins: how it defends, the trumps that it saves, and what it makes of those it is dealt."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from durak_sim.engine.tally_layout import MOST_TRUMPS
from durak_sim.stats.estimates import Floats
from durak_sim.stats.totals import Totals


def habits(played: Sequence[tuple[Totals, str]]) -> dict[str, Any]:
    """The habits of one strategy, over jobs on the same deals in each of which it is the given group."""
    first, _ = played[0]
    rules = first.job.rules
    batches = first.batches

    def tally(name: str) -> Floats:
        return np.sum([totals.by_block(f"{group}.why.{name}") for totals, group in played], 0, float)

    dealt = [tally(f"trumps{held}.hands") for held in range(MOST_TRUMPS + 1)]
    hands = np.sum(dealt, 0)
    by_trumps = [
        {
            "trumps": held,
            "share": batches.ratio(dealt[held], hands),
            "score": batches.ratio(tally(f"trumps{held}.score") / first.job.score_unit, dealt[held]),
        }
        for held in range(min(rules.hand, rules.deck // 4) + 1)
    ]
    return {
        "take_rate": batches.ratio(tally("takes"), tally("defences")),
        "cards_per_take": batches.mean(tally("picked_up"), tally("takes"), rules.deck),
        "picked_up": batches.mean(tally("picked_up"), hands, rules.deck),
        "late_trumps": batches.mean(tally("late_trumps"), tally("late_hands"), rules.deck // 4),
        "by_trumps": [row for row in by_trumps if row["score"] is not None],
    }
