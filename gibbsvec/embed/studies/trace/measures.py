"""What is measured of a word in a slice, from the inner products of the words involved."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gibbsvec.embed.studies.reweighting.jackknife import jackknife

_NORMAL_95 = 1.645  # the ends of a 90% interval
_WEAT_PERMUTATIONS = 9999

# Two samples give different spaces, which the jackknife cannot see. A random projection on d axes
# would add the variance (1 − cosine²)² / d, and a fitted one adds about half of that. It also takes
# in some of each word's own noise. `benchmarks/trace.py` checks both against disjoint samples.
_SHARE_OF_RANDOM_PROJECTION = 0.5
_WITH_NOISE_IN_THE_SPACE = 1.15


@dataclass(frozen=True)
class Estimate:
    """A measure in one slice."""

    values: np.ndarray  # from all the text, and then without each fold
    sensitivity: float  # how far it moves when the space moves each cosine by 1
    limit: float = 1  # it lies within ± this
    permutation_p: float | None = None

    @property
    def moves(self) -> np.ndarray:
        return self.values[1:] - self.values[0]

    def summary(self, dim: int) -> tuple[float, float, float, float]:
        """The value, the ends of its interval and its standard error.

        The interval should hold the value in another sample of the same size 90% of the time. That
        one errs too, hence the √2.
        """
        spread = jackknife(self.moves)
        space = self.sensitivity * (_SHARE_OF_RANDOM_PROJECTION / dim) ** 0.5
        half = 2**0.5 * np.hypot(_WITH_NOISE_IN_THE_SPACE * spread.margin(0.95), _NORMAL_95 * space)
        value = self.values[0].clip(-self.limit, self.limit)
        low, high = np.clip([value - half, value + half], -self.limit, self.limit)
        return float(value), float(low), float(high), float(spread.error)


def cosine(products: np.ndarray, one: np.ndarray, other: np.ndarray) -> Estimate:
    """Between two sums of words, each given by its coefficients. NaN if either has no length."""
    pairs = (one, other), (one, one), (other, other)
    inner, *squares = (np.einsum("i,ijf,j->f", left, products, right) for left, right in pairs)
    values = inner / np.sqrt(
        np.where(np.min(squares, axis=0) > 0, np.prod(squares, axis=0), np.nan)
    )
    return Estimate(values, max(1 - values[0] ** 2, 0))


def weat(products: np.ndarray, lists: Sequence[np.ndarray], seed: int) -> Estimate:
    """The word-embedding association test (Caliskan, Bryson and Narayanan 2017).

    `lists` has the words X, Y, A and B. With s(w) the mean cosine of w to A less that to B, the
    effect size is (mean of s over X − over Y) / its deviation over both. The two-sided p is from
    dealing those words into X and Y afresh.
    """
    from scipy.stats import permutation_test

    x, y, a, b = lists
    squares = np.einsum("iif->if", products)
    lengths = np.sqrt(np.where(squares > 0, squares, np.nan))
    cosines = products / lengths[:, None] / lengths
    scores = (cosines[:, a].mean(axis=1) - cosines[:, b].mean(axis=1))[np.r_[x, y]]
    deviation = scores.std(axis=0, ddof=1)
    sizes = (scores[: len(x)].mean(axis=0) - scores[len(x) :].mean(axis=0)) / deviation
    if not np.isfinite(sizes).all():
        return Estimate(sizes, 0)
    test = permutation_test(
        np.split(scores[:, 0], [len(x)]),
        lambda one, other, axis: one.mean(axis) - other.mean(axis),
        n_resamples=_WEAT_PERMUTATIONS,
        random_state=seed,
    )
    reach = np.sqrt((1 / len(x) + 1 / len(y)) * (1 / len(a) + 1 / len(b)))
    most = np.sqrt(len(scores) * (len(scores) - 1) / (len(x) * len(y)))
    return Estimate(sizes, reach / deviation[0], most, float(test.pvalue))


def difference_p(estimates: Sequence[Estimate]) -> float | None:
    """The p-value of "the measure is the same in all these slices".

    Each pair has a t test on the jackknife of its difference, and Simes's rule joins them. That
    loses little where the slices overlap, as a kernel's do.
    """
    if not (pairs := list(combinations(estimates, 2))):
        return None
    gaps = np.abs([one.values[0] - other.values[0] for one, other in pairs])
    spread = jackknife(np.array([one.moves - other.moves for one, other in pairs]))
    chances = np.sort(2 * spread.chance_above(gaps))
    return float(np.min(chances * len(pairs) / np.arange(1, len(pairs) + 1)))
