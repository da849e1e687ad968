"""Texts' vectors, in a space that may be adapted to a collection of texts.

`weighting.py` has the formula. One step follows it. A long text's words are a sample of its topic,
and an axis on which such texts hardly differ holds only the noise of that sample. So a Wiener
filter scales each of their principal axes by λ / (λ + s · median λ), where s is their share of the
collection.
"""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.lengths import row_lengths, unit_rows
from gibbsvec.vectors.spelling import Letters
from gibbsvec.vectors.weighting import Weighting

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from gibbsvec.corpus.known.texts import WordCounts

logger = logging.getLogger(__name__)

POOLINGS = ("adapted", "fixed", "mean")

_FEW_TEXTS = 256  # n texts have the say 1 − 256 / n, and the vectors' corpus has the rest
_SAMPLE_TEXTS = 10_000
_BLOCK_ROWS = 2048


class Poolable(Protocol):
    """What a `Pooler` needs of an `Embedding`."""

    @property
    def vectors(self) -> np.ndarray: ...
    @property
    def letters(self) -> Letters | None: ...
    @property
    def weighting(self) -> Weighting: ...


@dataclass(frozen=True, eq=False)
class Pooler:
    """One space for texts. In it, a text's vector depends on no other text."""

    space: Poolable
    weights: np.ndarray
    whitening: np.ndarray | None = None  # None for the plain mean

    def pool(
        self, counts: WordCounts, normalize: bool | None = None, threads: int | None = None
    ) -> np.ndarray:
        """A float32 row for each text. By default it has length 1, unless it is a plain mean."""
        return self.finish(self.means(counts, threads), normalize)

    def means(self, counts: WordCounts, threads: int | None = None) -> np.ndarray:
        from gibbsvec.vectors.word_sums import weighted_means

        return weighted_means(counts, self.space.vectors, self.weights, self.space.letters, threads)

    def finish(self, means: np.ndarray, normalize: bool | None = None) -> np.ndarray:
        """Turn `means` into the texts' vectors, in place."""
        for first in range(0, len(means), _BLOCK_ROWS):
            block = means[first : first + _BLOCK_ROWS]
            if self.whitening is not None:
                block[:] = block @ self.whitening
            if self.whitening is not None if normalize is None else normalize:
                block /= row_lengths(block)[:, None]
        return means


def fit_pooler(space: Poolable, known: csr_array | None, pooling: str = "adapted") -> Pooler:
    """The space for a collection, from the counts of the `known` words in each of its texts."""
    check_pooling(pooling)
    if pooling == "mean":
        return Pooler(space, np.ones(len(space.vectors), np.float32))
    weights, weighting = space.weighting.weights, space.weighting
    if pooling == "fixed" or known is None or known.shape[0] <= _FEW_TEXTS:
        return Pooler(space, weights, weighting.fixed)
    known = known[sample_rows(known.shape[0])]
    sizes = known.sum(axis=1, dtype=np.float64)
    if (texts := np.count_nonzero(sizes)) <= _FEW_TEXTS:
        return Pooler(space, weights, weighting.fixed)
    whitening = weighting.adapted(1 / (texts * sizes.clip(1)) @ known, 1 - _FEW_TEXTS / texts)
    return Pooler(space, weights, _filtered(whitening, known, weights, space.vectors))


def sample_rows(texts: int) -> np.ndarray:
    """The texts of a collection that its space is adapted to."""
    return np.sort(np.random.default_rng(0).choice(texts, min(texts, _SAMPLE_TEXTS), replace=False))


def _filtered(
    whitening: np.ndarray, known: csr_array, weights: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    from gibbsvec.corpus.known.texts import WordCounts
    from gibbsvec.vectors.word_sums import SHORT_TEXT_WORDS, weighted_means

    sizes = known.sum(axis=1)
    if (long := known[sizes > SHORT_TEXT_WORDS]).shape[0] <= _FEW_TEXTS:
        return whitening
    units = unit_rows(weighted_means(WordCounts(long, long[:, :0], []), vectors, weights, None, 1))
    values, axes = np.linalg.eigh(whitening @ (units.T @ units).astype(np.float64) @ whitening)
    values = values.clip(1e-9 * values[-1] or 1)
    share = (len(units) - _FEW_TEXTS) / (np.count_nonzero(sizes) - _FEW_TEXTS)
    gains = values / (values + share * np.median(values))
    return (whitening @ (axes * gains @ axes.T)).astype(np.float32)


def check_pooling(pooling: str) -> None:
    if pooling not in POOLINGS:
        raise InputError(f"--pooling must be one of {', '.join(POOLINGS)}, not {pooling!r}")


def warn_of_zeros(zeros: int, texts: int) -> None:
    if zeros:
        logger.warning(
            "%s of %s texts are empty or have no known word, so their vectors are zeros",
            f"{zeros:,}",
            f"{texts:,}",
        )
