"""The proof that a score's mean is at least max p, for every p over any number of classes.

A score gives each class that got c of a text's n labels `credits[c]`, and adds them up. Imagine
that the n labels were picked from a pool of many more, themselves drawn from p. If the score's mean
is at least the share of the commonest class in every possible pool, then over pools it is at least
the mean share of p's likeliest class, which is max p. There are finitely many pools, and since the
score is a sum over classes, the worst of them is found exactly, as in a knapsack problem.
"""

import numpy as np
from scipy.special import comb

POOL = 2000  # The proof gives away about 1 / POOL.
_ROUNDING = 1e-9


def shortfall(credits: np.ndarray, pool: int = POOL) -> np.ndarray:
    """For each row of `credits`, a number that is safe to add to its score to make a ceiling.

    With two labels, scoring 1 for agreement and ½ otherwise needs nothing, and agreement alone
    falls short by ¼, where one class has half of the labels and no other is repeated:

    >>> shortfall(np.array([[0, 0.25, 1], [0, 0, 1]])).round(2).tolist()
    [0.0, 0.25]
    """
    labels = credits.shape[1] - 1
    in_pool, picked = np.arange(pool + 1), np.arange(labels + 1)[:, None]
    chances = comb(in_pool, picked) * comb(pool - in_pool, labels - picked) / comb(pool, labels)
    means = credits @ chances  # of a class, by how many of the pool it has
    least = means.copy()  # that any classes can score, by how many they have in all
    for size in range(2, pool + 1):
        half = size // 2
        splits = least[:, : half + 1] + least[:, size : size - half - 1 : -1]
        least[:, size] = splits.min(axis=1)
    return (in_pool / pool - means - least[:, ::-1])[:, 1:].max(axis=1) + _ROUNDING
