"""Counts to the cells that are projected.

The pair correlation of words j and k is g = ⟨N_j N_k⟩ / (⟨N_j⟩⟨N_k⟩), the exponential of PMI. A
cell is ln(1 + g / knee), times a scale for its column.
"""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.sparse import SparseRows, to_bfloat16
from gibbsvec.runtime.kernels import kernel


@dataclass(frozen=True)
class Weighting:
    """How one species' counts become cells."""

    columns: np.ndarray  # float32 pairs: 1 / the column's share of all counts, and its scale
    table: np.ndarray  # float32 cell before scaling, indexed by the bfloat16 bits of g

    @classmethod
    def of(
        cls, marginals: np.ndarray, scales: np.ndarray, knee: float, smallest_cell: float
    ) -> "Weighting":
        """`marginals` is each column's weighted count. Cells under `smallest_cell` are dropped."""
        inverse_shares = marginals.sum() / np.where(marginals > 0, marginals, np.inf)
        # A cell keeps 8 bits, so looking it up loses nothing to calling log.
        correlations = (np.arange(1 << 15, dtype=np.uint32).clip(max=0x7E00) << 16).view(np.float32)
        table = np.log1p(correlations / np.float32(knee))
        table[table < smallest_cell] = 0
        return cls(np.stack([inverse_shares, scales], axis=1).astype(np.float32), table)


def weigh_rows(counts: SparseRows, weighting: Weighting) -> tuple[SparseRows, np.ndarray]:
    """The cells of some rows, and each row's sum of their squares."""
    starts, columns = np.zeros_like(counts.starts), np.empty_like(counts.columns)
    values, squares = np.empty(len(columns), np.uint16), np.empty(len(counts))
    _weigh(
        *(counts.starts, counts.columns, counts.values, weighting.columns, weighting.table),
        *(starts, columns, values, squares),
    )
    return SparseRows(starts, columns[: starts[-1]].copy(), values[: starts[-1]].copy()), squares


@kernel
def _weigh(
    count_starts: np.ndarray,
    count_columns: np.ndarray,
    counts: np.ndarray,
    column_terms: np.ndarray,
    table: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    squares: np.ndarray,
) -> None:
    n_cells = np.uint64(0)
    for row in range(len(squares)):
        first, last = np.uint64(count_starts[row]), np.uint64(count_starts[row + 1])
        total = square = 0.0
        for cell in range(first, last):
            total += counts[cell]
        per_count = 1 / total
        for cell in range(first, last):
            column = count_columns[cell]
            correlation = counts[cell] * per_count * column_terms[column, 0]
            value = table[to_bfloat16(correlation)] * column_terms[column, 1]
            columns[n_cells], values[n_cells] = column, to_bfloat16(value)
            n_cells += np.uint64(value > 0)
            square += value * value
        starts[row + 1], squares[row] = n_cells, square
