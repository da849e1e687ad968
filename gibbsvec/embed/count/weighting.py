"""Counts to the cells that are projected.

The pair correlation of words j and k is g = ⟨N_j N_k⟩ / (⟨N_j⟩⟨N_k⟩), the exponential of PMI. It is
estimated as count / (expected count + prior), so that two rare words that meet once do not get a
huge one. A cell is ln(1 + g / knee), times a scale for its column. Pairs with g under a cutoff
get no cell, since they are many and say little.
"""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.sparse import Cells, SparseRows, round_row
from gibbsvec.runtime.kernels import kernel

# A float32's top 16 bits are finer than a cell's levels, so a table can stand in for the logarithm.
_LOGARITHMS = np.log1p((np.arange(1 << 15, dtype=np.uint32).clip(max=0x7E00) << 16).view("f4"))


@dataclass(frozen=True)
class Weighting:
    """How one species' counts become cells."""

    shares: np.ndarray  # float32 for each column: its share of all counts, times the knee
    scales: np.ndarray  # float32 for each column
    cutoff: float  # of g / knee, or of the row's largest g / knee if that is under 1
    prior: float  # times the knee

    @classmethod
    def of(
        cls, marginals: np.ndarray, scales: np.ndarray, knee: float, cutoff: float, prior: float
    ) -> "Weighting":
        """`marginals` is each column's weighted count."""
        shares = knee * marginals / (marginals.sum() or 1)
        return cls(shares.astype(np.float32), scales.astype(np.float32), cutoff, knee * prior)


def weigh_rows(counts: SparseRows, weighting: Weighting) -> Cells:
    """The cells of some rows. A row with any count keeps a cell."""
    starts, columns = np.zeros_like(counts.starts), np.empty_like(counts.columns)
    levels, steps = np.empty(len(columns), np.uint8), np.empty(len(counts), np.float32)
    square = _weigh(
        *(counts.starts, counts.columns, counts.values),
        *(weighting.shares, weighting.scales, weighting.cutoff, weighting.prior, _LOGARITHMS),
        *(np.empty(len(weighting.scales), np.float32), starts, columns, levels, steps),
    )
    kept = SparseRows(starts, columns[: starts[-1]].copy(), levels[: starts[-1]].copy())
    return Cells(kept, steps, square)


@kernel
def _weigh(
    count_starts: np.ndarray,
    count_columns: np.ndarray,
    counts: np.ndarray,
    shares: np.ndarray,
    scales: np.ndarray,
    cutoff: float,
    prior: float,
    logarithms: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    levels: np.ndarray,
    steps: np.ndarray,
) -> float:
    square = 0.0
    for row in range(len(steps)):
        first, last = np.uint64(count_starts[row]), np.uint64(count_starts[row + 1])
        total = heaviest = 0.0
        for cell in range(first, last):
            total += counts[cell]
            heaviest = max(heaviest, counts[cell])
        # The prior is for microstates of weight 1, and would swamp a word found only in light ones.
        own_prior, largest = np.float32(prior * min(heaviest, 1.0)), np.float32(0)
        for cell in range(first, last):
            expected = np.float32(total) * shares[count_columns[cell]] + own_prior
            values[cell - first] = np.float32(counts[cell]) / expected
            largest = max(largest, values[cell - first])
        least = np.float32(cutoff * np.minimum(largest, 1.0))
        start, n_kept = np.uint64(starts[row]), np.uint64(0)
        for cell in range(first, last):
            ratio, column = values[cell - first], count_columns[cell]
            bits = np.float32(ratio).view(np.uint32) + np.uint32(0x8000)
            values[n_kept] = logarithms[bits >> np.uint32(16)] * scales[column]
            columns[start + n_kept] = column
            n_kept += np.uint64(ratio >= least)
        starts[row + 1] = start + n_kept
        steps[row], own = round_row(values, levels[start : start + n_kept])
        square += own
    return square
