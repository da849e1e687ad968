"""The exact nearest rows of many queries, in one sweep of the vectors.

Unit vectors are rounded to bytes, whose products are quick. If rounding moves a row by e and a
query by f, it moves their cosine by at most e + (1 + e) f. Only a pair that comes so close to the
query's list has its cosine computed in full, so nothing is missed.
"""

from itertools import pairwise

import numpy as np
from numba.extending import register_jitable

from gibbsvec.runtime.kernels import kernel, kernel_part, lowest_bit
from gibbsvec.runtime.threads import available_cores, run_ahead
from gibbsvec.vectors.query.byte_products import LANES, ROWS, find_above

_ROW_SCALE, _ROW_OFFSET = 127, 128  # a row's bytes are unsigned
_LARGEST_QUERY_BYTE = 64  # so that two products add up within 16 bits
_LARGEST_SUM = 2**15 - 1
_FLOAT_ERROR = 1e-4
_BLOCK_ROWS = 48 * ROWS  # rounded at once, and then kept in cache for every query
_MOST_RESULTS = 1 << 18  # of one batch of queries, which bounds the memory
_MOST_QUERIES = 2048
_PRODUCTS_FOR_A_THREAD = 1 << 26

_any_order = register_jitable(fastmath={"reassoc", "contract"}, _nrt=False)  # so sums vectorise


def nearest_rows(
    vectors: np.ndarray, lengths: np.ndarray, queries: np.ndarray, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row in `queries`, the `top` other rows with the highest cosines, and those."""
    vectors, lengths = (np.ascontiguousarray(one, np.float32) for one in (vectors, lengths))
    top = min(top, len(vectors) - 1)
    rows, cosines = np.empty((len(queries), top), np.int64), np.empty((len(queries), top), "f4")
    if not rows.size:
        return rows, cosines
    wanted = len(queries) * vectors.size // _PRODUCTS_FOR_A_THREAD
    threads = min(wanted, available_cores()) if wanted > 1 else 1
    parts = list(pairwise(np.linspace(0, len(vectors), threads + 1).astype(int).tolist()))
    step = min(max(_MOST_RESULTS // top, LANES), _MOST_QUERIES)
    for first in range(0, len(queries), step):
        own = queries[first : first + step]
        units = vectors[own] / lengths[own, None]
        rounded = _round_queries(units)
        tasks = [(vectors, lengths, *part, own, units, *rounded, top) for part in parts]
        found, scores = map(np.hstack, zip(*run_ahead(_sweep, tasks, threads), strict=True))
        order = np.lexsort((found, -scores))[:, :top]
        rows[first : first + step] = np.take_along_axis(found, order, 1)
        cosines[first : first + step] = np.take_along_axis(scores, order, 1)
    return rows, cosines


def _round_queries(units: np.ndarray) -> tuple[np.ndarray, ...]:
    """The panels of bytes, the sums that undo the rows' offset, the scales and the errors."""
    slack = np.sqrt(units.shape[1]) / 2 + 1  # what rounding can add to a length
    longest = max(_LARGEST_SUM / (_ROW_SCALE + slack) - slack, 0.1)  # so that every sum fits
    scales = np.minimum(longest, _LARGEST_QUERY_BYTE / np.abs(units).max(axis=1))
    rounded = np.rint(units * scales[:, None])
    errors = np.linalg.norm(units - rounded / scales[:, None], axis=1)
    padded = np.pad(rounded.astype(np.int8), [(0, -len(units) % LANES), (0, units.shape[1] % 2)])
    panels = padded.reshape(len(padded) // LANES, LANES, -1, 2).transpose(0, 2, 1, 3).copy()
    starts = (-_ROW_OFFSET * padded.sum(axis=1)).astype(np.int16).reshape(-1, LANES)
    return panels, starts, _ROW_SCALE * scales, errors


@kernel
def _sweep(
    vectors: np.ndarray,
    lengths: np.ndarray,
    first: int,
    end: int,
    queries: np.ndarray,
    units: np.ndarray,
    panels: np.ndarray,
    starts: np.ndarray,
    scales: np.ndarray,
    errors: np.ndarray,
    top: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's best among the rows from `first` to `end`, as heaps with the worst on top."""
    rows = np.zeros((len(queries), top), np.int64)
    cosines = np.full((len(queries), top), -np.inf, np.float32)
    block = np.zeros((_BLOCK_ROWS, panels.shape[1]), np.uint32)
    spare = np.zeros(2 * panels.shape[1], np.uint8)
    pairs, floors, masks = (
        spare.view(np.uint16),
        np.empty(LANES, np.int16),
        np.empty(ROWS, np.uint32),
    )
    for start in range(first, end, _BLOCK_ROWS):
        size, error = min(_BLOCK_ROWS, end - start), 0.0
        for at in range(size):
            error = max(error, _round_row(vectors, start + at, lengths[start + at], spare))
            for pair in range(len(pairs)):
                block[at, pair] = pairs[pair] * np.uint32(0x10001)
        for number in range(len(panels)):
            panel, own_starts, base = panels[number], starts[number], number * LANES
            floors[:] = _LARGEST_SUM
            for query in range(base, min(base + LANES, len(queries))):
                floors[query - base] = _floor(
                    cosines[query, 0], error, errors[query], scales[query]
                )
            for at in range(0, size, ROWS):
                if not find_above(panel, block[at:], own_starts, floors, masks):
                    continue
                for row in range(start + at, start + min(at + ROWS, size)):
                    mask = np.uint64(masks[row - start - at])
                    while mask:
                        query = base + np.int64(lowest_bit(mask)).item()
                        mask &= mask - np.uint64(1)
                        cosine = _dot(units, query, vectors, row) / lengths[row]
                        if cosine > cosines[query, 0] and row != queries[query]:
                            _replace_worst(rows, cosines, query, row, cosine)
                            worst = cosines[query, 0]
                            floors[query - base] = _floor(
                                worst, error, errors[query], scales[query]
                            )
    return rows, cosines


@_any_order
def _round_row(vectors: np.ndarray, row: int, length: float, out: np.ndarray) -> float:
    """Write a row's direction as bytes. Returns how far rounding moved it."""
    scale, squares = np.float32(_ROW_SCALE / length), np.float32(0)
    for axis in range(vectors.shape[1]):
        value = vectors[row, axis] * scale
        rounded = np.rint(value)
        out[axis] = np.int32(rounded + np.float32(_ROW_OFFSET))
        squares += (value - rounded) * (value - rounded)
    return np.sqrt(squares) / _ROW_SCALE


@kernel_part
def _floor(worst: float, row_error: float, query_error: float, scale: float) -> float:
    """A sum that every pair with a cosine above `worst` exceeds."""
    least = worst - row_error - (1 + row_error) * query_error - _FLOAT_ERROR
    return max(np.floor(least * scale) - 1, -_LARGEST_SUM - 1.0)


@_any_order
def _dot(left: np.ndarray, left_row: int, right: np.ndarray, right_row: int) -> np.float32:
    total = np.float32(0)
    for axis in range(left.shape[1]):
        total += left[left_row, axis] * right[right_row, axis]
    return total


@kernel_part
def _replace_worst(
    rows: np.ndarray, cosines: np.ndarray, query: int, row: int, cosine: float
) -> None:
    """Of equal cosines, the later row is the worse. `row` is later than any in the heap."""
    found, scores, place = rows[query], cosines[query], 0
    while 2 * place + 1 < len(found):
        child, other = 2 * place + 1, min(2 * place + 2, len(found) - 1)
        if (scores[other], -found[other]) < (scores[child], -found[child]):
            child = other
        if scores[child] >= cosine:
            break
        found[place], scores[place], place = found[child], scores[child], child
    found[place], scores[place] = row, cosine
