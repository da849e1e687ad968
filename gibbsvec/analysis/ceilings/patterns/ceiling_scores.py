"""Scores of a text's labels whose mean is never under the best accuracy on that text, max p.

No one score is lowest on every task, so there is one for each of a few kinds of task. They depend
on the number of labels and on nothing else in the data.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import comb, gammaln, softmax

from gibbsvec.analysis.ceilings.patterns.certificate import shortfall

MOST_LABELS = 20  # With more, the commonest label's share is nearly as low as any score.
KINDS = ((2, 0.7), (3, 0.55), (8, 0.35), (1000, 0.6), (1000, 0.2))
"""Each kind of task's number of classes, and the chance that two of its raters agree."""

_VARIANCE_PRICE = 0.2  # what a score's variance costs the confidence limit of a few thousand texts
_HIGHEST_SCORE = 1.3
_RARE_PATTERNS_SHARE = 1e-3
_STEPS = 60
_COUNTLESS = 10**6
_LIMITS_A_ROUND, _TOLERANCE = 40, 1e-7


@cache
def ceiling_credits(labels: int) -> tuple[np.ndarray, float]:
    """What a class earns by its count of a text's `labels`, for each kind; and the highest score.

    A text's score is the sum of its classes' credits. Five labels that split 3 and 2 score under
    the 0.6 of their commonest, since a text that is truly split in half often gives 4 and 1:

    >>> credits, _ = ceiling_credits(5)
    >>> bool(credits[0, 3] + credits[0, 2] < 0.5)
    True
    """
    patterns = np.array([np.bincount(it, minlength=labels + 1)[1:] for it in partitions(labels)])
    means, best = _hard_cases(labels)
    constraints = np.vstack([means, -patterns])
    limits = np.append(best, np.full(len(patterns), -_HIGHEST_SCORE))
    credits = np.zeros((len(KINDS), labels + 1))
    for own, kind in zip(credits, KINDS, strict=True):
        own[1:] = _cheapest(patterns, _pattern_chances(patterns, *kind), constraints, limits)
    # The hard cases only guide the search. This step alone makes the scores valid.
    credits += shortfall(credits)[:, None] * np.arange(labels + 1) / labels
    return credits, float((credits[:, 1:] @ patterns.T).max())


def partitions(total: int, largest: int | None = None) -> Iterator[tuple[int, ...]]:
    """Every way to split `total` labels among classes, as counts from the largest down."""
    if total == 0:
        yield ()
    for first in range(min(total, largest or total), 0, -1):
        yield from ((first, *rest) for rest in partitions(total - first, first))


def _pattern_chances(patterns: np.ndarray, classes: int, agreement: float) -> np.ndarray:
    """How often each pattern comes if texts' distributions follow a symmetric Dirichlet law.

    Column c − 1 of `patterns` is the number of classes that got c labels.
    """
    concentration = (1 - agreement) / (classes * agreement - 1)
    counts, used = np.arange(1, patterns.shape[1] + 1), patterns.sum(axis=1)
    per_class = gammaln(counts + concentration) - gammaln(concentration) - gammaln(counts + 1)
    namings = -gammaln((classes - used + 1).clip(0)) - gammaln(patterns + 1).sum(axis=1)
    chances = softmax(patterns @ per_class + namings)
    return (1 - _RARE_PATTERNS_SHARE) * chances + _RARE_PATTERNS_SHARE / len(chances)


def _hard_cases(labels: int) -> tuple[np.ndarray, np.ndarray]:
    """Distributions on which a score is likely to fall short: a leader, a rival and equal others.

    Returns each one's mean number of classes with 1, 2, ... labels, and its leader's chance.
    """
    steps = np.arange(_STEPS + 1)
    leader, rival, others = np.meshgrid(steps[1:], steps, [1, 2, 3, 4, 6, 10, _COUNTLESS])
    possible = (leader + rival <= _STEPS) & (rival <= leader) & ((rival < 6) | (rival % 2 == 0))
    leader, rival, others = leader[possible] / _STEPS, rival[possible] / _STEPS, others[possible]
    counts = np.arange(1, labels + 1)

    def binomial(chances: np.ndarray) -> np.ndarray:
        chances = chances.clip(0)[:, None]
        return comb(labels, counts) * chances**counts * (1 - chances) ** (labels - counts)

    rest = others[:, None] * binomial((1 - leader - rival) / others)
    return binomial(leader) + binomial(rival) + rest, leader


def _cheapest(
    patterns: np.ndarray, chances: np.ndarray, constraints: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """The credits with `constraints` @ credits ≥ `limits` whose score has the least cost.

    The cost is the score's mean plus a price on its spread around the commonest label's mean share.
    In suitable coordinates that is the squared distance from the best credits with no constraints.
    """
    labels = patterns.shape[1]
    centre = chances @ ((patterns > 0) * np.arange(1, labels + 1)).max(axis=1) / labels
    squares = (patterns.T * chances) @ patterns
    free = np.linalg.solve(squares, chances @ patterns) * (centre - 1 / _VARIANCE_PRICE)
    root = np.linalg.cholesky(squares)
    directions = solve_triangular(root, constraints.T, lower=True)
    return free + solve_triangular(root.T, _shortest(directions, limits - constraints @ free))


def _shortest(directions: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """The shortest x with x @ `directions` ≥ `limits`, by non-negative least squares.

    Few limits bind, so those that are broken are taken in a few at a time.
    """
    point, taken = np.zeros(len(directions)), np.zeros(len(limits), bool)
    target = np.append(point, 1)
    while (broken := (limits - point @ directions) * ~taken).max() > _TOLERANCE:
        taken[np.argpartition(-broken, _LIMITS_A_ROUND)[:_LIMITS_A_ROUND]] = True
        system = np.vstack([directions[:, taken], limits[taken]])
        residual = system @ nnls(system, target)[0] - target
        point = -residual[:-1] / residual[-1]
    return point
