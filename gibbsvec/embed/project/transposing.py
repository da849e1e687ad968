"""Some columns of a block of cells, turned into rows."""

import numpy as np

from gibbsvec.embed.count.sparse import SparseRows
from gibbsvec.runtime.kernels import kernel, kernel_part, prefetch

_PREFETCH_ROWS = 6


def transpose(levels: SparseRows, first: int, last: int) -> SparseRows:
    """The columns `first` up to `last` of uint8 `levels`, which has at most 65,536 rows."""
    starts = np.zeros(last - first + 1, np.int64)
    rows, values = _transpose(levels.starts, levels.columns, levels.values, first, starts)
    return SparseRows(starts, rows, values)


@kernel
def _transpose(
    starts: np.ndarray, columns: np.ndarray, levels: np.ndarray, first: int, new_starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    lows, highs, offset = starts[:-1].copy(), starts[:-1].copy(), np.uint64(first)
    _advance(lows, starts, columns, first)
    _advance(highs, starts, columns, first + len(new_starts) - 1)
    cursors = np.zeros(len(new_starts) - 1, np.uint32)
    for row in range(len(lows)):
        ahead = lows[min(row + _PREFETCH_ROWS, len(lows) - 1)]
        prefetch(columns, ahead + 32)
        prefetch(levels, ahead)
        for cell in range(np.uint64(lows[row]), np.uint64(highs[row])):
            cursors[columns[cell] - offset] += 1
    for column in range(len(cursors)):
        new_starts[column + 1] = new_starts[column] + cursors[column]
        cursors[column] = new_starts[column]

    # One scattered write for a cell's row and level takes half as long as two.
    packed = np.empty(new_starts[-1], np.uint32)
    for row in range(len(lows)):
        for cell in range(np.uint64(lows[row]), np.uint64(highs[row])):
            column = columns[cell] - offset
            place = cursors[column]
            packed[place], cursors[column] = row << 8 | levels[cell], place + 1
    rows, values = np.empty(len(packed), np.uint16), np.empty(len(packed), np.uint8)
    for cell in range(len(packed)):
        rows[cell], values[cell] = packed[cell] >> 8, packed[cell]
    return rows, values


@kernel_part
def _advance(places: np.ndarray, starts: np.ndarray, columns: np.ndarray, column: int) -> None:
    """Move each row's place to its first cell at or after `column`.

    All rows are bisected a step at a time, with no branch, so that their cache misses overlap.
    """
    stride = 1
    for row in range(len(places)):
        while 2 * stride <= starts[row + 1] - starts[row]:
            stride *= 2
    while stride and len(columns):
        for row in range(len(places)):
            probe = places[row] + stride - 1
            is_before = columns[np.uint64(min(probe, len(columns) - 1))] < column
            places[row] += stride * (is_before & (probe < starts[row + 1]))
        stride //= 2
