"""How well the labels of one utterance agree with one another."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.analysis.ceilings.sample import Sample


@dataclass(frozen=True)
class Agreement:
    """Agreement on the utterances that have two labels or more."""

    utterances: int
    pairwise: float | None
    """The chance that another label of its utterance is the same as a label. None for points."""
    alpha: float | None
    """Krippendorff's α: 1 is perfect and 0 is chance. None if all labels are the same."""


def measure_agreement(sample: Sample) -> Agreement | None:
    """The raters' agreement, or None if no utterance has two labels.

    α = 1 − (disagreement within utterances) / (disagreement between any two labels). Two classes
    disagree by 1 if they differ, and two points by their squared distance.

    >>> from gibbsvec.analysis import make_sample
    >>> measure_agreement(make_sample(list("aabbccdd"), list("xxyyxxxy")))  # doctest: +ELLIPSIS
    Agreement(utterances=4, pairwise=0.75, alpha=0.533...)
    """
    sizes = sample.utterance_counts()
    repeated = sample.with_counts(sample.counts * (sizes > 1)[sample.utterances]).pooled()
    if not repeated.size:
        return None
    within = _disagreement(repeated)
    overall = _disagreement(repeated.with_inputs(np.zeros_like(repeated.utterances)).pooled())
    return Agreement(
        int(np.count_nonzero(sizes > 1)),
        1 - within if sample.points is None else None,
        1 - within / overall if np.ptp(repeated.meanings) else None,
    )


def _disagreement(pooled: Sample) -> float:
    """The mean, over labels, of a label's disagreement with the others of its utterance."""
    utterances, counts = pooled.utterances, pooled.counts.astype(np.float64)
    sizes = np.bincount(utterances, counts)[utterances]
    if pooled.points is None:
        totals = sizes - counts
    else:  # Squared distances between all pairs add up to 2n times those from the mean.
        totals = np.zeros(len(counts))
        for axis in pooled.targets.T:
            means = np.bincount(utterances, counts * axis)[utterances] / sizes
            totals += 2 * sizes * (axis - means) ** 2
    return float(np.average(totals / (sizes - 1), weights=counts))
