"""Accuracy on the test part, with an interval that allows for groups."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from gibbsvec.analysis.ceilings.intervals import accuracy_interval
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.ceilings.sample import Sample


class Accuracy(NamedTuple):
    """Hits among some observations, and a two-sided interval for their share."""

    hits: int
    size: int
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.hits / self.size


def score_rows(
    sample: Sample, answers: np.ndarray, epsilon: float | None, confidence: float
) -> Accuracy:
    """The accuracy of one answer for each row of `sample`.

    The interval is Clopper and Pearson's. With groups it is taken at the effective sample size
    that the spread among groups shows (Korn and Graubard 1998), so it is approximate.
    """
    hits = sample.counts * is_hit(answers, sample.targets, epsilon)
    total, size = int(hits.sum()), sample.size
    trials: float = size
    if sample.groups is not None:
        group_hits, sizes = (np.bincount(sample.groups, own) for own in (hits, sample.counts))
        trials = _effective_size(group_hits, sizes, confidence)
    if not trials:
        return Accuracy(total, size, 0.0, 1.0)
    low, high = accuracy_interval(total / size * trials, trials, confidence)  # type: ignore[arg-type]
    return Accuracy(total, size, low, high)


def _effective_size(hits: np.ndarray, sizes: np.ndarray, confidence: float) -> float:
    """p(1 − p) / Var(p), shrunk by the t quantiles of how few groups estimate that variance."""
    groups, size = np.count_nonzero(sizes), sizes.sum()
    if groups < 2:
        return 0.0
    rate = hits.sum() / size
    variance = np.square(hits - rate * sizes).sum() / size**2 * groups / (groups - 1)
    if not variance:
        return float(groups)
    quantile = (1 + confidence) / 2
    shrink = (stdtrit(size - 1, quantile) / stdtrit(groups - 1, quantile)) ** 2
    return float(min(size, rate * (1 - rate) / variance) * shrink)


def repeated_part(sample: Sample, whole: Sample) -> Sample:
    """The observations of `sample` whose input occurs more than once in `whole`."""
    return sample.with_counts(sample.counts * (whole.utterance_counts() > 1)[sample.utterances])
