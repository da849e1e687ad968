"""From each word's change under the real labels and under permuted ones, to q-values.

With R permutations, a word compared only with itself cannot have p under 1 / (R + 1), which no
correction for thousands of words would pass. So changes are standardised, and the null is pooled.
"""

from dataclasses import dataclass

import numpy as np

FEWEST_PERMUTATIONS = 10  # in which a word must be comparable to be tested


@dataclass(frozen=True)
class Significance:
    """For each word, or NaN if it cannot be tested."""

    expected: np.ndarray  # the change that a permutation would give at the word's real counts
    z: np.ndarray
    p: np.ndarray
    q: np.ndarray


def judge_changes(changes: np.ndarray, counts: np.ndarray) -> Significance:
    """Row 0 of `changes` is real and the others permuted; NaN where a word was not comparable.

    `counts` has the same shape, and holds the effective number of occurrences behind each change.
    Vectors from fewer occurrences differ more by chance, so that trend is taken out first: a word
    that only became rarer has not changed in use.
    """
    tested = np.isfinite(changes[0]) & (np.isfinite(changes[1:]).sum(axis=0) >= FEWEST_PERMUTATIONS)
    result = Significance(*np.full((4, len(tested)), np.nan))
    if not tested.any():
        return result
    logs, sizes = np.log(changes[:, tested].clip(min=1e-6)), np.log(counts[:, tested])
    trend = _trend(sizes, logs)
    real, null = (logs - trend)[0], (logs - trend)[1:]

    n, mean = np.isfinite(null).sum(axis=0), np.nanmean(null, axis=0)
    deviations = null - mean
    squares = np.nansum(deviations**2, axis=0)
    z = (real - mean) / _spread(squares, n)
    # Each permutation is standardised by the others, as the real labels are.
    held_out = deviations * n / (n - 1)
    pooled = held_out / _spread(squares - deviations * held_out, n - 1)
    pooled = np.sort(pooled[np.isfinite(pooled)])
    p = (1 + len(pooled) - pooled.searchsorted(z - 1e-9)) / (1 + len(pooled))

    result.expected[tested] = np.exp(trend[0] + mean)
    result.z[tested], result.p[tested], result.q[tested] = z, p, _q_values(p)
    return result


def _trend(sizes: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """The permuted changes as a quadratic in `sizes`, pooled over words."""
    known = np.isfinite(logs[1:])
    terms = (sizes - sizes[1:][known].mean())[..., None] ** np.arange(3)
    return terms @ np.linalg.lstsq(terms[1:][known], logs[1:][known])[0]


def _spread(squares: np.ndarray, n: np.ndarray) -> np.ndarray:
    return np.sqrt(squares.clip(min=0) / (n - 1)).clip(min=1e-3)


def _q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values."""
    from scipy.stats import false_discovery_control

    return false_discovery_control(p)
