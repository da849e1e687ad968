"""Sums over chosen rows of a dense matrix, on the threads of this process."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gibbsvec.runtime.kernels import kernel, summing_kernel
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import run_ahead

_FEWEST_TASKS = 32
_MOST_ROWS_IN_TASK = 2048


class Terms(NamedTuple):
    """Row `targets[i]` of a result gets `weights[i]` times row `sources[i]` of a matrix."""

    starts: np.ndarray  # each target's first term, then the number of terms
    sources: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls, targets: np.ndarray, sources: np.ndarray, weights: np.ndarray, size: int
    ) -> "Terms":
        starts = np.r_[0, np.bincount(targets, minlength=size).cumsum()]
        # A term's number rides below its target, so that a plain sort, the fastest, is stable.
        order = np.sort(targets.astype(np.int64) << 32 | np.arange(len(targets))) & 0xFFFFFFFF
        return cls(starts, sources.astype(np.int32)[order], weights.astype(np.float32)[order])

    def add(self, matrix: np.ndarray, part: slice, out: np.ndarray) -> np.ndarray:
        """`out`, with the terms of the targets in `part` added to it."""
        _add_terms(self.starts[part.start :], self.sources, self.weights, matrix, out)
        return out


def row_products(
    matrix: np.ndarray, left: np.ndarray, right: np.ndarray, threads: int
) -> np.ndarray:
    """The dot product of rows `left[i]` and `right[i]`, for each i."""
    products = np.empty(len(left), np.float32)
    in_parts(
        lambda part: _dot_rows(matrix, left[part], right[part], products[part]),
        len(left),
        threads,
        len(left),
    )
    return products


def in_parts(
    work: Callable[[slice], object], size: int, threads: int, most: int = _MOST_ROWS_IN_TASK
) -> None:
    """Call `work` on slices that together cover `size` items."""
    step = min(size // _FEWEST_TASKS, most) + 1
    parts = [(slice(first, first + step),) for first in range(0, size, step)]
    for _ in track(run_ahead(work, parts, threads), "Sharing letters", len(parts)):
        pass


@kernel
def _add_terms(
    starts: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    matrix: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(out)):
        for term in range(starts[row], starts[row + 1]):
            source, weight = sources[term], weights[term]
            for axis in range(out.shape[1]):
                out[row, axis] += weight * matrix[source, axis]


@summing_kernel
def _dot_rows(matrix: np.ndarray, left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(out)):
        one, other, total = left[pair], right[pair], np.float32(0)
        for axis in range(matrix.shape[1]):
            total += matrix[one, axis] * matrix[other, axis]
        out[pair] = total
