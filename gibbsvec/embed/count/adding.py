"""Counts of the same rows over different parts of a corpus, added in bounded memory.

Parts are added in the corpus's order, so the sum is what one count over the whole gives, to the bit
wherever all microstates weigh the same.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from gibbsvec.embed.count.accumulator import Accumulator, accumulate, close_row, new_accumulator
from gibbsvec.embed.count.counting import count_rows
from gibbsvec.embed.count.indexing import Contexts, ShardIndex
from gibbsvec.embed.count.sparse import SparseRows
from gibbsvec.runtime.kernels import kernel

_MOST_WINDOW_BYTES = 24_000_000
_MOST_WAITING_CELLS = 1_000_000


def count_in_runs(
    indexes: Sequence[ShardIndex], contexts: Contexts, first: int, last: int
) -> SparseRows:
    """`count_rows`, over so few shards at a time that even the commonest word's windows fit."""
    window_bytes = 2 * (2 * contexts.radius + 1) + 4
    ends = np.array([first, last], np.int32)
    places = np.array([index.starts[index.rows.searchsorted(ends)] for index in indexes], np.int64)
    runs = np.diff(places).cumsum() * window_bytes // _MOST_WINDOW_BYTES
    parts = (
        count_rows([indexes[i] for i in run], contexts, first, last)
        for _, run in groupby(range(len(indexes)), runs.tolist().__getitem__)
    )
    return add_rows(parts, contexts.n_columns)


def add_rows(parts: Iterable[SparseRows], n_columns: int) -> SparseRows:
    """The float64 sum of `parts`, whose values may be float32."""
    waiting: list[SparseRows] = []
    for part in parts:
        waiting.append(part)
        if sum(len(other.columns) for other in waiting[1:]) > _MOST_WAITING_CELLS:
            waiting = [_add(waiting, n_columns)]
    return _add(waiting, n_columns)


def compact(rows: SparseRows) -> SparseRows:
    """A copy of only the cells that `rows` shows, in float32 if that loses nothing."""
    cells = slice(rows.starts[0], rows.starts[-1])
    values = rows.values[cells].astype(np.float32)
    if rows.values.dtype != np.float32 and not np.array_equal(values, rows.values[cells]):
        values = rows.values[cells].copy()
    return SparseRows(rows.starts - rows.starts[0], rows.columns[cells].copy(), values)


def _add(parts: list[SparseRows], n_columns: int) -> SparseRows:
    if len(parts) == 1:
        [only] = parts
        return SparseRows(only.starts, only.columns, only.values.astype(np.float64, copy=False))
    shifts = np.cumsum([0, *(len(part.columns) for part in parts)])
    starts = np.stack([part.starts for part in parts], axis=1) + shifts[:-1]
    columns = np.concatenate([part.columns for part in parts])
    values = np.concatenate([part.values for part in parts], dtype=np.float64)
    total_starts = np.zeros(len(starts), np.int64)
    total_columns, totals = np.empty(len(columns), columns.dtype), np.empty(len(columns))
    n_cells = _add_parts(
        starts, columns, values, new_accumulator(n_columns), total_starts, total_columns, totals
    )
    return SparseRows(total_starts, total_columns[:n_cells], totals[:n_cells])


@kernel
def _add_parts(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    accumulator: Accumulator,
    total_starts: np.ndarray,
    total_columns: np.ndarray,
    totals: np.ndarray,
) -> int:
    sums, marks, _ = accumulator
    for row in range(len(starts) - 1):
        for part in range(starts.shape[1]):
            for cell in range(np.uint64(starts[row, part]), np.uint64(starts[row + 1, part])):
                accumulate(sums, marks, columns[cell], values[cell])
        close_row(accumulator, row, total_starts, total_columns, totals)
    return total_starts[-1]
