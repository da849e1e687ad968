"""Scores on resamples of a benchmark's word pairs.

A resample is a count for each pair. The first one is the benchmark itself, and the same seed gives
every set of vectors the same resamples, so that their differences are paired.
"""

from collections.abc import Iterator

import numpy as np

from gibbsvec.runtime.kernels import kernel

_COUNTS_AT_ONCE = 2**20


def draw_counts(pairs: int, resamples: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield int32 matrices with a row for each pair, and 1 + `resamples` columns between them."""
    yield np.ones((pairs, 1), np.int32)
    step = max(1, _COUNTS_AT_ONCE // pairs)
    for done in range(0, resamples, step):
        yield _tally(random.integers(pairs, size=(pairs, min(step, resamples - done)), dtype="i4"))


@kernel
def _tally(draws: np.ndarray) -> np.ndarray:
    counts = np.zeros_like(draws)
    for draw in range(draws.shape[0]):
        for resample in range(draws.shape[1]):
            counts[draws[draw, resample], resample] += 1
    return counts


@kernel
def count_questions(counts: np.ndarray, examples: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """How often these questions occur in each resample.

    A question occurs once for each copy of its example with each copy of its query: the pigeonhole
    bootstrap (Owen 2007). A negative example stands for none.
    """
    totals = np.zeros(counts.shape[1], np.int64)
    for question in range(len(queries)):
        example, query = examples[question], queries[question]
        if example < 0:
            totals += counts[query]
        else:
            for resample in range(len(totals)):
                totals[resample] += np.int32(counts[example, resample] * counts[query, resample])
    return totals


def spearman(first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Spearman's ρ in each resample: Pearson's r of the ranks, ties sharing their mean rank.

    Values are sorted once, and a resample's ranks are running sums of its counts. SciPy's
    `rankdata` sorts each resample: 1.1 s against 0.03 for 3,000 pairs, besides its import.
    """
    levels = [np.unique(values, return_inverse=True)[1] for values in (first, second)]
    return _correlate_ranks(levels[0], levels[1], counts.T.copy())


@kernel
def _correlate_ranks(first: np.ndarray, second: np.ndarray, resamples: np.ndarray) -> np.ndarray:
    correlations = np.empty(len(resamples))
    for at in range(len(resamples)):
        counts = resamples[at]
        first_ranks, second_ranks = _centred_ranks(first, counts), _centred_ranks(second, counts)
        xy = xx = yy = 0.0
        for pair in range(len(counts)):
            x, y = first_ranks[first[pair]], second_ranks[second[pair]]
            xy += counts[pair] * x * y
            xx += counts[pair] * x * x
            yy += counts[pair] * y * y
        correlations[at] = xy / np.sqrt(xx * yy)
    return correlations


@kernel
def _centred_ranks(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    sizes = np.zeros(len(levels), np.int64)
    for pair in range(len(levels)):
        sizes[levels[pair]] += counts[pair]
    ranks = np.empty(len(levels))
    below, total = 0, sizes.sum()
    for level in range(len(levels)):
        ranks[level] = below + (sizes[level] - total) / 2
        below += sizes[level]
    return ranks
