"""Subsampling of common words, by a hash of each token's place.

A hash, unlike a generator's state, makes the same choice however the corpus is divided.
"""

import numpy as np

from gibbsvec.runtime.kernels import kernel


def keep_probabilities(counts: np.ndarray, threshold: float) -> np.ndarray:
    """min(1, √(threshold / frequency)) for each word (Mikolov et al. 2013); all 1 at 0."""
    if not threshold:
        return np.ones(len(counts), np.float32)
    return np.sqrt(threshold * counts.sum() / counts).clip(max=1).astype(np.float32)


@kernel
def uniform(seed: int, place: int) -> float:
    """A number in [0, 1) that depends only on `seed` and `place` (SplitMix64's mixer)."""
    state = np.uint64(place) * np.uint64(0x9E3779B97F4A7C15)
    state += np.uint64(seed) * np.uint64(0xD1B54A32D192ED03)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int32(state >> np.uint64(40)) * 2.0**-24


def thin_out(
    rows: np.ndarray, starts: np.ndarray, keep: np.ndarray, keep_gaps: bool, seed: int, place: int
) -> tuple[np.ndarray, np.ndarray]:
    """The tokens that stay, and where each of `starts` then lies.

    A token of word j stays with the chance `keep[j]`, and one of no word (−1) only if `keep_gaps`.
    The first token is number `place` of the corpus.
    """
    kept, kept_starts = np.empty_like(rows), np.empty_like(starts)
    n_kept = _thin_out(rows, starts, keep, keep_gaps, seed, place, kept, kept_starts)
    return kept[:n_kept], kept_starts


@kernel
def _thin_out(
    rows: np.ndarray,
    starts: np.ndarray,
    keep: np.ndarray,
    keep_gaps: bool,
    seed: int,
    place: int,
    kept: np.ndarray,
    kept_starts: np.ndarray,
) -> int:
    n_kept = first = 0
    for state in range(len(starts) + 1):
        last = starts[state] if state < len(starts) else len(rows)
        for token in range(first, last):
            row = kept[n_kept] = rows[token]
            chance = keep[row] if row >= 0 else np.float32(keep_gaps)
            n_kept += uniform(seed, place + token) < chance
        if state < len(starts):
            kept_starts[state], first = n_kept, last
    return n_kept
