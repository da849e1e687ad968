"""A confidence limit on the mean of independent scores, which holds for any number of them.

To test whether the mean could be as high as θ, bet on each score being lower: the capital is the
product of 1 + stake · weight · (θ − score). If the mean is θ or more, the capital's expectation is
at most 1, so it reaches 1 / risk with probability at most the risk (Markov's inequality). That
stays true if the way of scoring is chosen afresh before each bet, from the bets before it.
"""

from math import log, sqrt

import numpy as np
from scipy.optimize import brentq

_MOST_AT_STAKE = 0.95


def choose_stake(variance: float, largest_loss: float, risk: float) -> float:
    """The best stake for a guess at the weighted total's variance, short of losing everything."""
    return min(sqrt(-2 * log(risk) / variance), _MOST_AT_STAKE / largest_loss)


def follow_the_leader(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each column of `scores`, the row whose weighted total on the earlier columns is lowest.

    >>> follow_the_leader(np.array([[5, 5, 5, 5], [1, 9, 3, 4]]), np.ones(4)).tolist()
    [5, 9, 5, 4]
    """
    leaders = np.cumsum(scores * weights, axis=1).argmin(axis=0)
    return scores[np.append(0, leaders[:-1]), np.arange(len(weights))]


def highest_mean(scores: np.ndarray, stakes: np.ndarray, repeats: np.ndarray, risk: float) -> float:
    """The θ from 0 to 1 at which the capital reaches 1 / risk. Bet i is made `repeats[i]` times.

    >>> stakes = np.full(2, choose_stake(250, 1, 0.05))
    >>> round(highest_mean(np.array([0, 1]), stakes, np.array([500, 500]), 0.05), 2)
    0.54
    """

    def spare(mean: float) -> float:
        return float(np.log1p(stakes * (mean - scores)) @ repeats) + log(risk)

    if spare(1) <= 0:
        return 1.0
    return brentq(spare, 0, 1) if spare(0) < 0 else 0.0
