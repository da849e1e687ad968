"""Inner products of words in a slice, free of the noise that shrinks a rare word's cosines.

A vector from few occurrences is long with noise, so its cosines come out too small. But two folds
of text have independent noise. So each product is the mean over pairs of shares from different
folds, which is right on average whatever the words' counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.reweighting.folds import FOLDS, Groups, deal
from gibbsvec.embed.studies.slicing.blocks import Blocks
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy

FEWEST_FOLDS = 3  # the jackknife leaves one out, and a product needs two


@dataclass(frozen=True)
class Folded:
    """Some words under one weighting of the slices."""

    vectors: np.ndarray  # (words, folds, dimensions)
    fractions: np.ndarray  # (words, folds)

    @classmethod
    def exact(cls, vectors: np.ndarray, n_folds: int) -> "Folded":
        """Vectors with no noise, which are the same in every fold."""
        return cls(np.repeat(vectors[:, None], n_folds, axis=1), np.ones((len(vectors), n_folds)))

    def __getitem__(self, picks: Sequence[int] | np.ndarray) -> "Folded":
        return Folded(self.vectors[picks], self.fractions[picks])

    def __add__(self, other: "Folded") -> "Folded":
        """These words, and then the others."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Folded(*map(np.concatenate, pairs))

    def means(self) -> np.ndarray:
        return self.vectors.sum(axis=1) / self.fractions.sum(axis=1, keepdims=True)

    def products(self) -> np.ndarray:
        """(words, words, 1 + folds): every inner product, and then the same without each fold."""
        with np.errstate(invalid="ignore", divide="ignore"):
            return _across_folds(self.vectors) / _across_folds(self.fractions[..., None])


def _across_folds(shares: np.ndarray) -> np.ndarray:
    by_fold = shares.swapaxes(0, 1).astype(np.float64)
    sums, same = by_fold.sum(axis=0), by_fold @ by_fold.swapaxes(1, 2)
    total, with_others = sums @ sums.T - same.sum(axis=0), by_fold @ sums.T - same
    return np.stack([total, *(total - with_others - with_others.swapaxes(1, 2))], axis=2)


class WordFolds:
    """The shares of the words `rows`, ascending, in each fold of each slice."""

    def __init__(self, sliced: SlicedStudy, blocks: Blocks, rows: np.ndarray) -> None:
        used = blocks.of_microstates >= 0
        parts, numbers = sliced.groups.of_microstates[used], blocks.of_microstates[used]
        places = np.bincount(numbers, parts) / np.bincount(numbers)
        self.n_folds, self.rows = min(blocks.count, FOLDS), rows
        folds = deal(places, self.n_folds, np.random.default_rng(sliced.study.settings.seed))
        cells, groups = np.full(len(used), -1), parts * self.n_folds + folds[numbers]
        filled, cells[used] = np.unique(groups, return_inverse=True)
        self._slices, self._folds = np.divmod(filled, self.n_folds)
        shifts = sliced.shifts[self._slices]
        self._shares = sliced.index.shares(rows, Groups(cells, len(filled)), shifts)

    def weighted(self, weights: np.ndarray) -> Folded:
        """The words in the ensemble that gives each slice one of `weights`."""
        by_fold = np.eye(self.n_folds)[self._folds] * weights[self._slices, None]
        vectors = by_fold.T.astype(np.float32) @ self._shares.vectors
        return Folded(vectors, self._shares.fractions @ by_fold)

    def spread(self, reach: np.ndarray) -> np.ndarray:
        """How many folds hold each word, in the slices where `reach` is 1."""
        by_fold = np.eye(self.n_folds)[self._folds] * reach[self._slices, None]
        return np.count_nonzero(self._shares.fractions @ by_fold, axis=1)
