"""Random splits of a sample's observations."""

from collections.abc import Sequence

import numpy as np

from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code


def split_counts(sample: Sample, shares: Sequence[float], seed: int = 0) -> list[np.ndarray]:
    """Split a sample in parts of about these shares. Returns each part's count for every row.

    A group stays whole. Without groups each observation falls on its own, which splits a row's
    count binomially. A part of a very small sample may be empty.
    """
    random = np.random.default_rng(seed)
    fractions = np.asarray(shares) / np.sum(shares)
    if sample.groups is not None:
        part_of_row = _deal_groups(sample.groups, sample.counts, fractions, random)[sample.groups]
        return [sample.counts * (part_of_row == part) for part in range(len(shares))]
    parts, rest = [], sample.counts
    for part in range(len(shares) - 1):
        parts.append(random.binomial(rest, fractions[part] / fractions[part:].sum()))
        rest = rest - parts[-1]
    return [*parts, rest]


def _deal_groups(
    groups: np.ndarray, counts: np.ndarray, fractions: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each group's part. Every part gets a group if there are enough, the earlier parts first."""
    sizes = totals_by_code(groups, counts)
    shuffled = random.permutation(np.flatnonzero(sizes))
    one_each = np.arange(len(fractions))
    borders = np.cumsum(fractions)[:-1]
    places = (np.arange(len(shuffled)) + 0.5) / len(shuffled)
    dealt = np.searchsorted(borders, places)
    if len(np.unique(dealt)) < len(fractions):
        dealt = np.concatenate([one_each, np.zeros_like(dealt)])[: len(shuffled)]
    parts = np.zeros(len(sizes), np.int64)
    parts[shuffled] = dealt
    return parts
