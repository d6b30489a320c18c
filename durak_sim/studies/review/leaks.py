"""The leaks of a review as its tallies and its JSON name them, and what they cost.

A *leak* is a class of decisions at which the player's move differs from the reference's. It is given by the stage of
the round, the phase, the kind of move that was played, and the kind of move that the reference would have made.
"""

from collections.abc import Sequence

from durak_sim.common.json_data import Json
from durak_sim.engine.tally_layout import LEAK_KEYS
from durak_sim.stats.estimates import Estimate
from durak_sim.stats.totals import Totals

Leak = tuple[str, str, str, str]  # one of LEAKS, with a name for each of LEAK_KEYS


def name_of(leak: Leak) -> str:
    """The leak's name in a tally and in a manifest."""
    return ".".join(leak)


def keys_of(leak: Leak) -> dict[str, str]:
    """The keys that name the leak in the JSON."""
    return dict(zip(LEAK_KEYS, leak, strict=True))


def leak_in(row: Json) -> Leak:
    """The leak that a row of the JSON is about."""
    return row["stage"], row["phase"], row["played"], row["better"]


def _tally_name(leak: Leak, measure: str) -> str:
    return f"leak.{name_of(leak)}.{measure}"


def times_of(totals: Totals, leak: Leak) -> int:
    return totals.tally[_tally_name(leak, "times")]


def cost_of(totals: Totals, leaks: Sequence[Leak]) -> Estimate:
    """The score that these leaks cost together: what their moves lost, less what they gained."""
    lost = [_tally_name(leak, "lost") for leak in leaks]
    gained = [_tally_name(leak, "gained") for leak in leaks]
    unit_of_a_deal = totals.job.games_per_deal * totals.job.score_unit
    return totals.net(lost, gained, unit_of_a_deal)
