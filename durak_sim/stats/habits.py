"""Why a strategy wins: how it defends, the trumps that it saves, and what it makes of those that it is dealt."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from durak_sim.engine.tally_layout import MOST_TRUMPS
from durak_sim.stats.estimates import Floats
from durak_sim.stats.totals import Totals

SUIT_COUNT = 4  # so a quarter of the deck is trumps


def habits(played: Sequence[tuple[Totals, str]]) -> dict[str, Any]:
    """The habits of one strategy over some jobs on the same deals. Each job comes with the strategy's group in it."""
    first_totals, _ = played[0]
    job = first_totals.job
    batches = first_totals.batches
    deck = job.rules.deck
    trumps_in_deck = deck // SUIT_COUNT

    def by_block(habit: str) -> Floats:
        by_job = [totals.by_block(f"{group}.why.{habit}") for totals, group in played]
        return np.sum(by_job, axis=0, dtype=float)

    hands_by_trumps = [by_block(f"trumps{trumps}.hands") for trumps in range(MOST_TRUMPS + 1)]
    all_hands = np.sum(hands_by_trumps, axis=0)
    most_trumps_dealt = min(job.rules.hand, trumps_in_deck)
    by_trumps = []
    for trumps in range(most_trumps_dealt + 1):
        hands = hands_by_trumps[trumps]
        scores = by_block(f"trumps{trumps}.score") / job.score_unit
        score = batches.ratio(scores, hands)
        if score is not None:
            by_trumps.append({"trumps": trumps, "share": batches.ratio(hands, all_hands), "score": score})

    takes = by_block("takes")
    picked_up = by_block("picked_up")
    return {
        "take_rate": batches.ratio(takes, by_block("defences")),
        "cards_per_take": batches.mean(picked_up, takes, deck),
        "picked_up": batches.mean(picked_up, all_hands, deck),
        "late_trumps": batches.mean(by_block("late_trumps"), by_block("late_hands"), trumps_in_deck),
        "by_trumps": by_trumps,
    }
