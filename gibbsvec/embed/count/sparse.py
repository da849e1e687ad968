"""Sparse matrices by rows, with narrow columns and values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.runtime.kernels import kernel


@dataclass(frozen=True)
class SparseRows:
    """Compressed rows: row i has the cells `starts[i]` to `starts[i + 1]`, in any column order."""

    starts: np.ndarray  # int64
    columns: np.ndarray  # uint16 or uint32
    values: np.ndarray  # float64 counts, or bfloat16 weights held as uint16

    def __len__(self) -> int:
        return len(self.starts) - 1

    def between(self, first: int, last: int) -> "SparseRows":
        """A view of rows `first` up to `last`."""
        return SparseRows(self.starts[first : last + 1], self.columns, self.values)


@kernel
def to_bfloat16(value: float) -> np.uint32:
    """The nearest bfloat16, as its bits."""
    return (np.float32(value).view(np.uint32) + np.uint32(0x8000)) >> np.uint32(16)


@kernel
def from_bfloat16(bits: np.uint16) -> np.float32:
    """The value of a bfloat16."""
    return np.uint32(np.uint32(bits) << np.uint32(16)).view(np.float32)


def transpose(rows: SparseRows, n_columns: int) -> SparseRows:
    """The same cells by column. Row numbers must fit the type of `rows.columns`."""
    n_cells = rows.starts[-1] - rows.starts[0]
    result = SparseRows(
        np.zeros(n_columns + 1, np.int64),
        np.empty(n_cells, rows.columns.dtype),
        np.empty(n_cells, rows.values.dtype),
    )
    _transpose(rows.starts, rows.columns, rows.values, result.starts, result.columns, result.values)
    return result


@kernel
def _transpose(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    column_starts: np.ndarray,
    column_rows: np.ndarray,
    column_values: np.ndarray,
) -> None:
    for cell in range(starts[0], starts[-1]):
        column_starts[columns[cell]] += 1
    for column in range(1, len(column_starts)):
        column_starts[column] += column_starts[column - 1]
    for row in range(len(starts) - 2, -1, -1):
        for cell in range(starts[row], starts[row + 1]):
            column_starts[columns[cell]] -= 1
            place = column_starts[columns[cell]]
            column_rows[place], column_values[place] = row, values[cell]


def stack(blocks: Sequence[SparseRows]) -> SparseRows:
    """Blocks of rows, one below another."""
    lengths = np.concatenate([[0], *(np.diff(block.starts) for block in blocks)])
    return SparseRows(
        lengths.cumsum(),
        np.concatenate([block.columns for block in blocks]),
        np.concatenate([block.values for block in blocks]),
    )
