"""`master2` with less to go by in a match."""

import numpy as np

from durak_sim import View, strategy
from durak_sim.native.intrinsics import replacer
from durak_sim.strategies import master2

NO_POINTS = np.zeros(8, np.int64)
NO_POINTS.flags.writeable = False
with_score = replacer(View._fields, "points", "in_match")


@strategy
def score_blind(view: View, for_points: bool = True) -> int:
    """Plays every round as the first of a match, or without `for_points` as a round by itself."""
    return master2(with_score(view, (NO_POINTS[: view.players], for_points)))
