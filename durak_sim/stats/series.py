"""How long a series must be before the better side is likely to be ahead."""

import math

import numpy as np
from scipy.special import ndtri

CONFIDENCE = 0.95  # the chance of being ahead that is asked for
COUNTED_EXACTLY = 2000  # games; the work grows with their square, so a longer series is approximated


def games_to_lead(score: float, draws: float) -> int | None:
    """The fewest games, each on a new deal, after which a side with this score is ahead 95 times in 100.

    It is None unless the side wins more often than it loses.
    """
    win = max(score - draws / 2, 0)
    loss = max(1 - score - draws / 2, 0)
    if win <= loss:
        return None
    draw = 1 - win - loss
    chances_by_lead = np.ones(1)  # from all games lost to all games won, so that a level series is in the middle
    for games in range(1, COUNTED_EXACTLY + 1):
        chances_by_lead = np.convolve(chances_by_lead, [loss, draw, win])
        chance_to_be_ahead = chances_by_lead[games + 1 :].sum()
        if chance_to_be_ahead >= CONFIDENCE:
            return games
    return max(_by_normal_approximation(win, loss), COUNTED_EXACTLY)


def _by_normal_approximation(win: float, loss: float) -> int:
    """The same number of games, if the lead after them is taken to have a normal distribution."""
    mean_lead = win - loss  # from one game
    variance = win + loss - mean_lead**2
    return math.ceil(ndtri(CONFIDENCE) ** 2 * variance / mean_lead**2)
