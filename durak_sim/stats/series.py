"""How long a series must be before the better side is likely to be ahead."""

import math

import numpy as np
from scipy.special import ndtri

CONFIDENCE = 0.95
COUNTED_EXACTLY = 2000


def games_to_lead(score: float, draws: float) -> int | None:
    """The fewest games, each on a new deal, after which a side with this score is ahead 95 times in 100."""
    win = max(score - draws / 2, 0)
    loss = max(1 - score - draws / 2, 0)
    if win <= loss:
        return None
    margins = np.ones(1)
    for games in range(1, COUNTED_EXACTLY + 1):
        margins = np.convolve(margins, [loss, 1 - win - loss, win])
        if margins[games + 1 :].sum() >= CONFIDENCE:
            return games
    edge = win - loss
    return max(math.ceil(ndtri(CONFIDENCE) ** 2 * (win + loss - edge**2) / edge**2), COUNTED_EXACTLY)
