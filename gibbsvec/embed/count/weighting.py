"""Counts to the cells that are projected.

The pair correlation of words j and k is g = ⟨N_j N_k⟩ / (⟨N_j⟩⟨N_k⟩), the exponential of PMI. It is
estimated as count / (expected count + prior), so that two rare words that meet once do not get a
huge one. A cell is ln(1 + g / knee), times a scale for its column.
"""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.sparse import SparseRows, to_bfloat16
from gibbsvec.runtime.kernels import kernel

_MOST_PRIOR = 0.05  # of a row's largest count


@dataclass(frozen=True)
class Weighting:
    """How one species' counts become cells."""

    columns: np.ndarray  # float32 pairs: the column's share of all counts, and its scale
    table: np.ndarray  # float32 cell before scaling, indexed by the bfloat16 bits of g
    prior: float

    @classmethod
    def of(
        cls, marginals: np.ndarray, scales: np.ndarray, knee: float, cutoff: float, prior: float
    ) -> "Weighting":
        """`marginals` is each column's weighted count. Pairs with g under `cutoff` get no cell."""
        shares = np.divide(
            marginals, marginals.sum(), out=np.full(len(marginals), np.inf), where=marginals > 0
        )
        # A cell keeps 8 bits, so looking it up loses nothing to calling log.
        correlations = (np.arange(1 << 15, dtype=np.uint32).clip(max=0x7E00) << 16).view(np.float32)
        table = np.log1p(correlations / np.float32(knee))
        table[correlations < cutoff] = 0
        return cls(np.stack([shares, scales], axis=1).astype(np.float32), table, prior)


def weigh_rows(counts: SparseRows, weighting: Weighting) -> tuple[SparseRows, float]:
    """The cells of some rows, and the sum of their squares."""
    starts, columns = np.zeros_like(counts.starts), np.empty_like(counts.columns)
    values = np.empty(len(columns), np.uint16)
    square = _weigh(
        *(counts.starts, counts.columns, counts.values, weighting.columns, weighting.table),
        *(np.float32(weighting.prior), starts, columns, values),
    )
    return SparseRows(starts, columns[: starts[-1]].copy(), values[: starts[-1]].copy()), square


@kernel
def _weigh(
    count_starts: np.ndarray,
    count_columns: np.ndarray,
    counts: np.ndarray,
    column_terms: np.ndarray,
    table: np.ndarray,
    prior: float,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> float:
    n_cells, square = np.uint64(0), 0.0
    for row in range(len(starts) - 1):
        first, last = np.uint64(count_starts[row]), np.uint64(count_starts[row + 1])
        total = largest = 0.0
        for cell in range(first, last):
            total += counts[cell]
            largest = max(largest, counts[cell])
        # A word found only in light microstates would otherwise lose every cell.
        own_prior = np.float32(min(prior, largest * _MOST_PRIOR))
        for cell in range(first, last):
            column = count_columns[cell]
            expected = np.float32(total) * column_terms[column, 0]
            correlation = np.float32(counts[cell]) / (expected + own_prior)
            value = table[to_bfloat16(correlation)] * column_terms[column, 1]
            columns[n_cells], values[n_cells] = column, to_bfloat16(value)
            n_cells += np.uint64(value > 0)
            square += value * value
        starts[row + 1] = n_cells
    return square
