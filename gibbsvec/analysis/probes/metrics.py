"""How well one answer for each row of a sample matches its meanings.

Each metric also gives every row's influence: how much one more observation of that row would
change the value. Summed by text, influences give the variance of a metric, or of the difference
between two decoders, with no resampling (the infinitesimal jackknife; Jaeckel 1972).
"""

from typing import NamedTuple

import numpy as np

from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.ceilings.sample import Sample


class Measure(NamedTuple):
    """A metric's value, and its derivative by each row's count."""

    value: float
    influence: np.ndarray


def headline_metric(sample: Sample, epsilon: float | None) -> str:
    """The metric that probes are chosen by, and that a comparison shows first."""
    if sample.points is None or epsilon is not None:
        return "accuracy"
    return "spearman" if sample.points.shape[1] == 1 else "r2"


def measure(sample: Sample, answers: np.ndarray, epsilon: float | None) -> Measure:
    """The headline metric of the answers."""
    name = headline_metric(sample, epsilon)
    if name == "accuracy":
        return accuracy(sample, answers, epsilon)
    return spearman(sample, answers) if name == "spearman" else r_squared(sample, answers)


def accuracy(sample: Sample, answers: np.ndarray, epsilon: float | None) -> Measure:
    """The share of observations whose class is the answer, or whose point is within ε of it."""
    hits, size = is_hit(answers, sample.targets, epsilon), sample.size
    value = int(sample.counts @ hits) / size
    return Measure(value, (hits - value) / size)


def r_squared(sample: Sample, answers: np.ndarray) -> Measure:
    """1 − Σ‖answer − point‖² / Σ‖mean point − point‖², or 0 where all points are equal."""
    targets = sample.targets
    errors = np.square(answers - targets).sum(1)
    spreads = np.square(targets - np.average(targets, axis=0, weights=sample.counts)).sum(1)
    if not (total := sample.counts @ spreads):
        return Measure(0.0, np.zeros(len(errors)))
    unexplained = float(sample.counts @ errors / total)
    return Measure(1 - unexplained, (unexplained * spreads - errors) / total)


def spearman(sample: Sample, answers: np.ndarray) -> Measure:
    """The correlation of ranks, with ties at their mean rank; 0 where either side is constant."""
    shares = sample.counts / sample.size
    first, second = (_Ranks(side[:, 0], shares) for side in (answers, sample.targets))
    if first.constant or second.constant:
        return Measure(0.0, np.zeros(len(shares)))
    covariance, by_covariance = first.product(second)
    (left, by_left), (right, by_right) = first.product(first), second.product(second)
    scale = np.sqrt(left * right)
    slopes = (by_covariance - covariance * (by_left / left + by_right / right) / 2) / scale
    return Measure(float(covariance / scale), (slopes - shares @ slopes) / sample.size)


class _Ranks:
    """Values as centred ranks: half the share of values below each, less half the share above."""

    def __init__(self, values: np.ndarray, shares: np.ndarray) -> None:
        self._shares, self._places = shares, np.unique(values, return_inverse=True)[1]
        self.constant = np.ptp(self._places[shares > 0]) == 0
        self.ranks = self._below_less_above(shares)

    def product(self, other: "_Ranks") -> tuple[float, np.ndarray]:
        """The mean product of two ranks, and its derivative by each share, which moves them too."""
        products = self.ranks * other.ranks
        own = self._below_less_above(self._shares * other.ranks)
        others = other._below_less_above(self._shares * self.ranks)
        return float(self._shares @ products), products - own - others

    def _below_less_above(self, weights: np.ndarray) -> np.ndarray:
        totals = np.bincount(self._places, weights)
        return (totals.cumsum() - (totals + totals.sum()) / 2)[self._places]
