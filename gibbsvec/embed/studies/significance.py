"""A permutation test of each word's change: the labels that chance could give, and q-values.

With R permutations, a word compared only with itself cannot have p under 1 / (R + 1), which no
correction for thousands of words would pass. So changes are standardised, and the null is pooled.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.embed.studies.slices import Slices, as_labels
from gibbsvec.runtime.errors import InputError

FEWEST_PERMUTATIONS = 10  # in which a word must be comparable to be tested

# Noise falls as 1 / count for independent occurrences. Those in one document are not, and across
# permutations of the State of the Union addresses a word's noise falls with this power.
_COUNT_POWER = 0.9
_FARTHEST = 0.95  # keeps the statistic finite


@dataclass(frozen=True)
class Significance:
    """For each word, or NaN if it cannot be tested."""

    expected: np.ndarray  # the change that a permutation would give at the word's real counts
    z: np.ndarray
    p: np.ndarray
    q: np.ndarray  # Benjamini and Hochberg's adjusted p


def judge_changes(changes: np.ndarray, counts: np.ndarray) -> Significance:
    """Row 0 of `changes` is real and the others permuted; NaN where a word was not comparable.

    `counts` has the same shape, and holds the effective number of occurrences behind each change.
    A word that only became rarer has not changed in use. Between noisy copies of a vector at cosine
    distance d, d / (1 − d) is noise over signal, and the statistic is that times count^0.9.
    """
    tested = np.isfinite(changes[0]) & (np.isfinite(changes[1:]).sum(axis=0) >= FEWEST_PERMUTATIONS)
    result = Significance(*np.full((4, len(tested)), np.nan))
    if not tested.any():
        return result
    distances, scales = changes[:, tested].clip(0, _FARTHEST), counts[:, tested] ** _COUNT_POWER
    statistics = scales * distances / (1 - distances)
    real, null = statistics[0], statistics[1:]

    n, mean = np.isfinite(null).sum(axis=0), np.nanmean(null, axis=0)
    deviations = null - mean
    squares = np.nansum(deviations**2, axis=0)
    z = (real - mean) / _spread(squares, n)
    # Each permutation is standardised by the others, as the real labels are.
    held_out = deviations * n / (n - 1)
    pooled = held_out / _spread(squares - deviations * held_out, n - 1)
    pooled = np.sort(pooled[np.isfinite(pooled)])
    p = (1 + len(pooled) - pooled.searchsorted(z - 1e-9)) / (1 + len(pooled))

    result.expected[tested] = mean / (scales[0] + mean)
    result.z[tested], result.p[tested], result.q[tested] = z, p, false_discovery_control(p)
    return result


def _spread(squares: np.ndarray, n: np.ndarray) -> np.ndarray:
    return np.sqrt(squares.clip(min=0) / (n - 1)).clip(min=1e-3)


def block_documents(slices: Slices, values: Sequence[Any] | None) -> np.ndarray:
    """Each document's block, or -1 if it is in no slice. With no value, it is a block by itself.

    A block that spans slices is divided at their borders, since a permutation gives each block one
    slice. Its parts make the real slices more alike than permuted ones, which is the safe side.
    """
    labels = [""] * len(slices.of_documents) if values is None else as_labels(values)
    numbers: dict[tuple[str | int, int], int] = {}
    return np.array(
        [
            numbers.setdefault((label or document, part), len(numbers)) if part >= 0 else -1
            for document, (label, part) in enumerate(zip(labels, slices.of_documents, strict=True))
        ]
    )


def permute_blocks(
    slices: Slices, blocks: np.ndarray, settings: DriftSettings, seed: int
) -> list[np.ndarray]:
    """Each document's real slice, and then its slice under each permutation of the blocks."""
    used = blocks >= 0
    labels = np.zeros(blocks.max() + 1, np.int64)
    labels[blocks[used]] = slices.of_documents[used]
    # Slices of one size can swap names without changing any distance.
    sizes = np.bincount(labels)
    symmetries = [*sizes, *np.bincount(sizes)[1:]]
    log_ways = math.lgamma(len(labels) + 1) - sum(math.lgamma(n + 1) for n in symmetries)
    if log_ways < -math.log(settings.fdr) - 1e-9:
        raise InputError(
            f"{len(labels)} {'blocks' if settings.block else 'documents'} can be dealt into these "
            f"slices in too few ways ({math.exp(log_ways):.0f}) to tell a change from chance "
            f"at --fdr {settings.fdr:g}; use fewer slices or more documents"
        )
    random = np.random.default_rng(seed)
    dealt = [labels, *(random.permutation(labels) for _ in range(settings.resamples))]
    return [np.where(used, one[blocks], -1) for one in dealt]
