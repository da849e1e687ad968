"""How far each word's vectors lie apart, under any assignment of documents to slices."""

from collections.abc import Iterator

import numpy as np

from gibbsvec.embed.resampling.slices import Slices
from gibbsvec.embed.resampling.study import Study, reweighted
from gibbsvec.runtime.errors import InputError


class SliceComparer:
    """Projects slices on the study's basis. Its words are the commonest of the vocabulary."""

    def __init__(self, study: Study, slices: Slices, min_count: int) -> None:
        self.study, self.slices, self.min_count = study, slices, min_count
        n_words = np.count_nonzero(study.vocabulary.counts >= 2 * min_count)
        if not n_words:
            raise self.too_rare()
        self._counts = study.unit_counts(np.arange(n_words))
        self._sample = study.sample(study.settings.seed)

    def too_rare(self) -> InputError:
        return InputError(
            f"no word occurs {self.min_count} times in each of two slices, permuted or not; "
            "lower --min-slice-count, or use fewer slices"
        )

    def slice_vectors(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each slice, the words' counts and unit vectors, which are zero under `min_count`."""
        for part in range(len(self.slices.names)):
            members = (labels == part).astype(np.float64)
            counts, indexes = members @ self._counts, reweighted(self._sample, members)
            vectors = self.study.project(indexes, self.study.plan(indexes), counts)
            vectors[counts < self.min_count] = 0
            yield counts, vectors

    def changes(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's change and the effective count behind it, or NaN if under two slices hold it.

        With n_i occurrences and the vector v_i in slice i, the change is the mean of 1 − v_i·v_j
        over pairs of slices, weighted by n_i n_j. The count is 1 / the same mean of 1/n_i + 1/n_j.
        """
        n_words = self._counts.shape[1]
        total, squares, n_slices = np.zeros((3, n_words))
        resultant = np.zeros((n_words, self.study.settings.dim))
        for counts, vectors in self.slice_vectors(labels):
            counts = counts * vectors.any(axis=1)
            resultant += counts[:, None] * vectors
            total, squares, n_slices = total + counts, squares + counts**2, n_slices + (counts > 0)
        pairs = np.where(n_slices > 1, total**2 - squares, np.nan)
        changes = (total**2 - np.einsum("ij,ij->i", resultant, resultant)) / pairs
        return changes, pairs / (2 * (n_slices - 1) * total)
