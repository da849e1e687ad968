"""Confidence limits on an accuracy."""

from math import log

from scipy.optimize import brentq
from scipy.special import betaincinv, rel_entr

from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code
from gibbsvec.runtime.errors import InputError

_ALMOST_ONE = 1 - 1e-15


def upper_limit(hits: int, size: int, confidence: float = 0.95, largest_group: int = 1) -> float:
    """A one-sided upper limit on the accuracy that gave `hits` of `size` observations.

    For independent observations it is Clopper and Pearson's: the p at which
    P(Binomial(size, p) ≤ hits) = 1 − confidence. For independent groups it is Hoeffding's (1963,
    Theorem 1): the p at which (size / largest_group) · KL(hits / size ‖ p) = −ln(1 − confidence).
    """
    if not (0 <= hits <= size and 0 < confidence < 1):
        raise InputError(f"cannot bound {hits} hits of {size} at confidence {confidence}")
    if hits == size:
        return 1.0
    if largest_group <= 1:
        return float(betaincinv(hits + 1, size - hits, confidence))
    rate, allowed = hits / size, -log(1 - confidence) * largest_group / size

    def excess(p: float) -> float:
        return rel_entr(rate, p) + rel_entr(1 - rate, 1 - p) - allowed

    return brentq(excess, rate, _ALMOST_ONE) if excess(_ALMOST_ONE) > 0 else 1.0


def lower_limit(hits: int, size: int, confidence: float = 0.95, largest_group: int = 1) -> float:
    """The one-sided lower limit that mirrors `upper_limit`."""
    return 1 - upper_limit(size - hits, size, confidence, largest_group)


def accuracy_interval(
    hits: int, size: int, confidence: float = 0.95, largest_group: int = 1
) -> tuple[float, float]:
    """A two-sided interval, with half of the risk on each side."""
    arguments = (hits, size, (1 + confidence) / 2, largest_group)
    return lower_limit(*arguments), upper_limit(*arguments)


def largest_group(sample: Sample) -> int:
    """The most observations that depend on one another: 1 without groups."""
    if sample.groups is None:
        return 1
    return int(totals_by_code(sample.groups, sample.counts).max(initial=1))
