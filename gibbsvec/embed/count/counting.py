"""Second moments of the ensemble, a block of rows at a time.

A task owns whole rows and sums each in a dense accumulator. There is no hash map and no lock, and
the counts are the same on any number of threads.
"""

from collections.abc import Iterable

import numpy as np

from gibbsvec.embed.count.accumulator import Accumulator, accumulate, close_row, new_accumulator
from gibbsvec.embed.count.indexing import BLANKS, Contexts, ShardIndex
from gibbsvec.embed.count.sparse import SparseRows
from gibbsvec.runtime.kernels import kernel, prefetch

_PREFETCH_WINDOWS = 24


def count_rows(
    indexes: Iterable[ShardIndex], contexts: Contexts, first: int, last: int
) -> SparseRows:
    """Σ_s w_s Σ_offsets weight · [word j here, word k at that offset], for j in [first, last).

    With weight 1 at every offset in a microstate, that is Σ_s w_s (N_sj N_sk − δ_jk N_sj).
    """
    windows, weights, starts = _gather_windows(list(indexes), contexts.radius, first, last)
    most_cells = np.minimum(np.diff(starts) * len(contexts.offsets), contexts.n_columns).sum()
    counts = SparseRows(
        np.zeros(last - first + 1, np.int64),
        np.empty(most_cells, np.uint16),
        np.empty(most_cells, np.float64),
    )
    per_word = contexts.columns_per_word
    n_cells = _sum_windows(
        *(windows, weights, starts),
        (np.array(contexts.offsets) + contexts.radius).astype(np.uint32),
        np.array(contexts.weights, np.float64),
        np.arange(len(contexts.offsets), dtype=np.uint32) % per_word,
        np.uint32(per_word),
        new_accumulator(contexts.n_columns, spare=BLANKS * per_word),
        *(counts.starts, counts.columns, counts.values),
    )
    return SparseRows(counts.starts, counts.columns[:n_cells], counts.values[:n_cells])


def _gather_windows(
    indexes: list[ShardIndex], radius: int, first: int, last: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The window around each occurrence of the rows, its weight, and where each row's begin.

    Copying them out first lets many cache misses overlap.
    """
    starts = np.zeros(last - first + 1, np.int64)
    for index in indexes:
        _tally(index.rows, index.starts, first, starts[1:])
    np.cumsum(starts, out=starts)
    windows = np.empty((starts[-1], 2 * radius + 1), np.uint16)
    weights = np.ones(starts[-1], np.float32)
    cursors = starts[:-1].copy()
    for index in indexes:
        _copy_windows(
            *(index.stream, index.rows, index.starts, index.places, index.weights),
            *(first, cursors, windows, weights),
        )
    return windows, weights, starts


@kernel
def _first_at_least(rows: np.ndarray, row: int) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows[middle] < row else (low, middle)
    return low


@kernel
def _tally(rows: np.ndarray, starts: np.ndarray, first: int, totals: np.ndarray) -> None:
    for i in range(_first_at_least(rows, first), _first_at_least(rows, first + len(totals))):
        totals[rows[i] - first] += starts[i + 1] - starts[i]


@kernel
def _copy_windows(
    stream: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    place_weights: np.ndarray,
    first: int,
    cursors: np.ndarray,
    windows: np.ndarray,
    weights: np.ndarray,
) -> None:
    width = windows.shape[1]
    for i in range(_first_at_least(rows, first), _first_at_least(rows, first + len(cursors))):
        shift = cursors[rows[i] - first] - starts[i]
        for occurrence in range(starts[i], starts[i + 1]):
            ahead = np.int64(places[min(occurrence + _PREFETCH_WINDOWS, len(places) - 1)])
            prefetch(stream, ahead - width // 2)
            prefetch(stream, ahead + width // 2)
            left = np.uint64(places[np.uint64(occurrence)] - width // 2)
            for slot in range(np.uint64(width)):
                windows[np.uint64(occurrence + shift), slot] = stream[left + slot]
            if len(place_weights):
                weights[occurrence + shift] = place_weights[occurrence]
        cursors[rows[i] - first] = starts[i + 1] + shift


@kernel
def _sum_windows(
    windows: np.ndarray,
    weights: np.ndarray,
    window_starts: np.ndarray,
    slots: np.ndarray,
    slot_weights: np.ndarray,
    slot_columns: np.ndarray,
    columns_per_word: int,
    accumulator: Accumulator,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> int:
    sums, marks, _ = accumulator
    for row in range(len(starts) - 1):
        for window in range(np.uint64(window_starts[row]), np.uint64(window_starts[row + 1])):
            weight = np.float64(weights[window])
            for i in range(np.uint64(len(slots))):
                column = windows[window, slots[i]] * columns_per_word + slot_columns[i]
                accumulate(sums, marks, column, weight * slot_weights[i])
        close_row(accumulator, row, starts, columns, values)
    return starts[-1]
