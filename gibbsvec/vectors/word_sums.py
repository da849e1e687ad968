"""The weighted mean of each text's word vectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gibbsvec.runtime.kernels import kernel, kernel_part, prefetch
from gibbsvec.runtime.threads import available_cores, run_ahead
from gibbsvec.vectors.query.guessing import is_spelt
from gibbsvec.vectors.spelling import Letters

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from gibbsvec.corpus.known.texts import WordCounts

SHORT_TEXT_WORDS = 40

_BATCH = 2048


class _Terms(NamedTuple):
    """Sparse counts, with a weight and a vector for each column."""

    starts: np.ndarray
    columns: np.ndarray
    counts: np.ndarray
    weights: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, cells: csr_array, weights: np.ndarray, vectors: np.ndarray) -> _Terms:
        indices = cells.indptr.astype(np.int64), cells.indices.astype(np.int32, copy=False)
        return cls(*indices, cells.data, weights, np.ascontiguousarray(vectors, np.float32))


def weighted_means(
    counts: WordCounts,
    vectors: np.ndarray,
    weights: np.ndarray,
    letters: Letters | None,
    threads: int | None,
) -> np.ndarray:
    """A float32 row for each text, or zeros if it has no known word.

    With `letters`, a short text's other words are guessed, and weigh as the rarest word does. In a
    long text, guesses would cost most of the time and gain nothing.
    """
    sizes, unknown = counts.known.sum(axis=1), counts.unknown
    may_guess = (sizes > 0) & (sizes <= SHORT_TEXT_WORDS) & (letters is not None)
    asked = np.unique(unknown.indices[np.repeat(may_guess, np.diff(unknown.indptr))]).tolist()
    asked = [column for column in asked if is_spelt(counts.unknown_words[column])]
    guesses = np.empty((len(asked), vectors.shape[1]), np.float32)

    def guess(batch: slice) -> None:
        assert letters is not None
        guesses[batch] = letters.build([counts.unknown_words[column] for column in asked[batch]])

    if len(asked) > _BATCH:
        guess(slice(1))  # so that the threads find the index made
    _in_batches(guess, len(asked), threads)
    known = _Terms.of(counts.known, weights, vectors)
    guessed = _Terms.of(unknown[:, asked], guesses.any(axis=1) * weights.max(), guesses)
    means = np.empty((len(sizes), vectors.shape[1]), np.float32)
    _in_batches(
        lambda batch: _average(known, guessed, may_guess, batch.start, means[batch]),
        len(means),
        threads,
    )
    return means


def _in_batches(function: Callable[[slice], None], size: int, threads: int | None) -> None:
    tasks = [(slice(first, first + _BATCH),) for first in range(0, size, _BATCH)]
    list(run_ahead(function, tasks, (threads or available_cores()) if len(tasks) > 1 else 1))


@kernel
def _average(
    known: _Terms, guessed: _Terms, may_guess: np.ndarray, first: int, out: np.ndarray
) -> None:
    """Fill `out` for the texts from `first` on."""
    for row in range(len(out)):
        sums = out[row]
        sums[:] = 0
        total = _add_terms(known, first + row, sums)
        if may_guess[first + row]:
            total += _add_terms(guessed, first + row, sums)
        divisor = np.float32(total or 1.0)
        for axis in range(len(sums)):
            sums[axis] /= divisor


@kernel_part
def _add_terms(terms: _Terms, text: int, sums: np.ndarray) -> float:
    """Returns their total weight."""
    starts, columns, counts, weights, vectors = terms
    total = 0.0
    for cell in range(starts[text], starts[text + 1]):
        later = np.int64(columns[min(cell + 2, len(columns) - 1)]) * len(sums)
        for axis in range(0, len(sums), 16):
            prefetch(vectors, later + axis)
        vector, weight = vectors[columns[cell]], counts[cell] * weights[columns[cell]]
        total += weight
        for axis in range(len(sums)):
            sums[axis] += weight * vector[axis]
    return total
