"""One row of counts while it is summed: a dense row, and a bit for each column that was touched.

The bits give the row's cells in the order of their columns, which later passes read fastest.
"""

import numpy as np

from gibbsvec.runtime.kernels import kernel, lowest_bit

Accumulator = tuple[np.ndarray, np.ndarray, int]
"""The float64 sums, their uint64 marks, and how many of the columns are real."""

_ONE, _BITS = np.uint64(1), np.uint64(64)


def new_accumulator(n_columns: int, spare: int = 0) -> Accumulator:
    """What is added to the `spare` columns after the real ones is thrown away."""
    return (
        np.zeros(n_columns + spare),
        np.zeros((n_columns + spare) // 64 + 1, np.uint64),
        n_columns,
    )


@kernel
def accumulate(sums: np.ndarray, marks: np.ndarray, column: int, value: float) -> None:
    """Add `value` to an accumulator's `column`."""
    place = np.uint64(column)
    sums[place] += value
    marks[place // _BITS] |= _ONE << place % _BITS


@kernel
def close_row(
    accumulator: Accumulator, row: int, starts: np.ndarray, columns: np.ndarray, out: np.ndarray
) -> None:
    """Move the sums to `row` of a sparse matrix, and clear them for the next."""
    sums, marks, n_columns = accumulator
    cell = np.uint64(starts[row])
    for group in range(np.uint64(len(marks))):
        bits, marks[group] = marks[group], 0
        while bits:
            column = group * _BITS + lowest_bit(bits)
            if column >= np.uint64(n_columns):
                break
            columns[cell], out[cell], sums[column] = column, sums[column], 0
            cell += _ONE
            bits &= bits - _ONE
    starts[row + 1] = cell
