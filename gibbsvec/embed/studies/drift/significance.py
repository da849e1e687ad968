"""A permutation test of each word's change: the labels that chance could give, and q-values.

With R permutations, a word compared only with itself cannot have p under 1 / (R + 1), which no
correction for thousands of words would pass. So changes are standardised, and the null is pooled.
"""

import logging
import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control

from gibbsvec.embed.studies.reweighting.folds import FOLDS, Groups, deal
from gibbsvec.embed.studies.settings import NO_BLOCKS, DriftSettings
from gibbsvec.embed.studies.slicing.blocks import Blocks
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

FEWEST_PERMUTATIONS = 10  # in which a word must be comparable to be tested

_FEWEST_FOLDS = 8  # for a slice that has so many blocks


@dataclass(frozen=True)
class Significance:
    """For each word, or NaN if it cannot be tested."""

    z: np.ndarray
    p: np.ndarray
    q: np.ndarray  # Benjamini and Hochberg's adjusted p


def judge_changes(statistics: np.ndarray) -> Significance:
    """Column 0 of `statistics` is real and the others permuted; NaN where there was none."""
    is_known = np.isfinite(statistics)
    tested = is_known[:, 0] & (is_known[:, 1:].sum(axis=1) >= FEWEST_PERMUTATIONS)
    result = Significance(*np.full((3, len(tested)), np.nan))
    if not tested.any():
        return result
    real, null = statistics[tested, 0], statistics[tested, 1:].T

    n, mean = np.isfinite(null).sum(axis=0), np.nanmean(null, axis=0)
    deviations = null - mean
    squares = np.nansum(deviations**2, axis=0)
    z = (real - mean) / _spread(squares, n)
    # Each permutation is standardised by the others, as the real labels are.
    held_out = deviations * n / (n - 1)
    pooled = held_out / _spread(squares - deviations * held_out, n - 1)
    pooled = np.sort(pooled[np.isfinite(pooled)])
    p = (1 + len(pooled) - pooled.searchsorted(z - 1e-9)) / (1 + len(pooled))
    result.z[tested], result.p[tested], result.q[tested] = z, p, false_discovery_control(p)
    return result


def _spread(squares: np.ndarray, n: np.ndarray) -> np.ndarray:
    return np.sqrt(squares.clip(min=0) / (n - 1)).clip(min=1e-5)


def permute_folds(
    slices: Groups, blocks: Blocks, settings: DriftSettings, seed: int
) -> tuple[Groups, np.ndarray]:
    """Folds of blocks within each slice. Then each fold's real slice, and its permuted ones.

    A block that spans slices is divided at their borders, since a permutation gives each fold one
    slice. Its parts make the real slices more alike than permuted ones, which is the safe side.
    """
    used, random = slices.of_microstates >= 0, np.random.default_rng(seed)
    keys = slices.of_microstates[used] << 32 | blocks.of_microstates[used]
    pieces, piece_of = np.unique(keys, return_inverse=True)
    sizes = np.bincount(pieces >> 32)
    _check_ways(sizes, blocks, settings)

    n_folds = np.minimum(sizes, np.maximum(FOLDS * sizes // sizes.sum(), _FEWEST_FOLDS))
    by_slice = zip(sizes, n_folds, n_folds.cumsum() - n_folds, strict=True)
    dealt = np.concatenate([first + deal(np.zeros(size), n, random) for size, n, first in by_slice])
    folds = np.full(len(used), -1)
    folds[used] = dealt[piece_of]
    labels = np.repeat(np.arange(len(sizes)), n_folds)
    permuted = (random.permutation(labels) for _ in range(settings.resamples))
    return Groups(folds, len(labels)), np.array([labels, *permuted])


def _check_ways(sizes: np.ndarray, blocks: Blocks, settings: DriftSettings) -> None:
    # Slices of one size can swap names without changing any distance.
    symmetries = [*sizes, *np.bincount(sizes)[1:]]
    log_ways = math.lgamma(sizes.sum() + 1) - sum(math.lgamma(n + 1) for n in symmetries)
    if log_ways >= -math.log(settings.fdr) - 1e-9:
        return
    cause = (
        f"{blocks.count} {blocks.kind} can be dealt into these slices in too few ways "
        f"({math.exp(log_ways):.0f}) to tell a change from chance at --fdr {settings.fdr:g}"
    )
    if blocks.column is None or settings.block_column is not None:
        raise InputError(
            f"{cause}; use fewer slices or more documents, or compare just these texts with "
            "--unit sentence"
        )
    logger.warning(
        "%s; --block %s compares the documents, whatever their %r", cause, NO_BLOCKS, blocks.column
    )
