"""Labels as small whole numbers, and counts of their pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

_DENSE_SLOTS_PER_ROW = 2


def encode_labels(labels: Any) -> tuple[np.ndarray, pa.Array]:
    """Number labels by first appearance. Returns each one's code, and the distinct labels.

    A missing label is a label of its own.
    """
    column = labels if isinstance(labels, pa.Array | pa.ChunkedArray) else pa.array(labels)
    if isinstance(column, pa.Array):
        column = pa.chunked_array([column])
    if pa.types.is_dictionary(column.type):  # its dictionary may repeat labels or hold unused ones
        column = column.cast(column.type.value_type)
    if not len(column):
        return np.empty(0, np.int32), column.combine_chunks()
    chunks = column.dictionary_encode(null_encoding="encode").chunks
    return np.concatenate([chunk.indices.to_numpy() for chunk in chunks]), chunks[-1].dictionary


def encode_rows(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the rows of a 2-D array by first appearance. Returns codes and the distinct rows."""
    rows = np.ascontiguousarray(array + 0)  # adding zero makes -0.0 and 0.0 the same bytes
    row_type = pa.binary(rows.shape[1] * rows.itemsize)
    codes, _ = encode_labels(pa.Array.from_buffers(row_type, len(rows), [None, pa.py_buffer(rows)]))
    return codes, rows[representatives(codes)]


def combine_codes(columns: Sequence[np.ndarray]) -> np.ndarray:
    """One code for each distinct combination of several columns' codes."""
    codes = columns[0]
    for column in columns[1:]:
        codes, _ = encode_labels(pair_keys(codes, column, code_count(column)))
    return codes


def code_count(codes: np.ndarray) -> int:
    """The length of an array that `codes` can index."""
    return int(codes.max(initial=-1)) + 1


def representatives(codes: np.ndarray) -> np.ndarray:
    """For each code, one row that has it."""
    rows = np.zeros(code_count(codes), np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def pair_keys(first: np.ndarray, second: np.ndarray, width: int) -> np.ndarray:
    """Numbers that sort as the pairs do. Every `second` is under `width`."""
    keys = first.astype(np.int64)
    keys *= width
    keys += second
    return keys


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    is_start = np.ones(len(ordered), bool)
    is_start[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_start)


def tally(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct (first, second) pairs of positive weight, in order, and their total weights."""
    width = max(code_count(second), 1)
    keys = pair_keys(first, second, width)
    if (keys[1:] > keys[:-1]).all():
        kept = weights > 0
        return (
            (first, second, weights) if kept.all() else (first[kept], second[kept], weights[kept])
        )
    if code_count(first) * width <= _DENSE_SLOTS_PER_ROW * len(keys):
        totals = np.zeros(code_count(first) * width, weights.dtype)
        np.add.at(totals, keys, weights)
        keys = np.flatnonzero(totals)
        totals = totals[keys]
    else:
        keys, totals = _sum_by_sorting(keys, weights)
    first = keys // width
    return first, keys - first * width, totals


def _sum_by_sorting(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if weights.min() == 0:
        keys, weights = keys[weights > 0], weights[weights > 0]
    if (weights == 1).all():  # sorting is several times faster than finding the order
        keys.sort()
    else:
        order = np.argsort(keys)
        keys, weights = keys[order], weights[order]
    starts = run_starts(keys)
    return keys[starts], np.add.reduceat(weights, starts)
