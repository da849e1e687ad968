"""How far each word's vectors lie apart, under any assignment of documents to slices."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.bootstrap import nearest_rows
from gibbsvec.embed.studies.occurrences import select_rows
from gibbsvec.embed.studies.reweighting import ReweightableFit, reweighted
from gibbsvec.embed.studies.slices import Slices
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True)
class SliceVectors:
    """The words in one slice."""

    counts: np.ndarray  # of every word
    rows: np.ndarray  # the words that are common enough here to compare
    vectors: np.ndarray  # a unit vector for each of `rows`

    def vector(self, row: int) -> np.ndarray:
        """A word's vector, which is zero if it is too rare here."""
        return self.vectors[self.rows == row].sum(axis=0)

    def nearest(self, row: int, count: int) -> np.ndarray:
        """The rows of a word's neighbours, of which it has none if it is too rare here."""
        found = np.flatnonzero(self.rows == row)
        return self.rows[nearest_rows(self.vectors, found, count)[0, 1:] if len(found) else found]


class SliceComparer:
    """Projects slices on the study's basis. Its words are the commonest of the vocabulary."""

    def __init__(self, fitted: ReweightableFit, slices: Slices, min_count: int) -> None:
        self.fitted, self.slices, self.min_count = fitted, slices, min_count
        n_words = np.count_nonzero(fitted.vocabulary.counts >= 2 * min_count)
        if not n_words:
            raise self.too_rare()
        self._counts = fitted.unit_counts(np.arange(n_words))
        self._sample = fitted.sample(fitted.settings.seed)

    def too_rare(self) -> InputError:
        return InputError(
            f"no word occurs {self.min_count} times in each of two slices, permuted or not; "
            "lower --min-slice-count, or use fewer slices"
        )

    def slice_vectors(self, labels: np.ndarray) -> Iterator[SliceVectors]:
        """The words as each slice alone has them, given each document's slice."""
        for part in range(len(self.slices.names)):
            members = (labels == part).astype(np.float64)
            counts = members @ self._counts
            rows = np.flatnonzero(counts >= self.min_count)
            vectors = np.zeros((0, self.fitted.fit.embedding.dim), np.float32)
            if len(rows):
                indexes = reweighted(self._sample, members)
                chosen = [[select_rows(index, rows)[0] for index in shard] for shard in indexes]
                vectors = self.fitted.project(chosen, self.fitted.plan(indexes), counts[rows])
            has_contexts = vectors.any(axis=1)
            yield SliceVectors(counts, rows[has_contexts], vectors[has_contexts])

    def changes(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each word's change and the effective count behind it, or NaN if under two slices hold it.

        With n_i occurrences and the vector v_i in slice i, the change is the mean of 1 − v_i·v_j
        over pairs of slices, weighted by n_i n_j. The count is 1 / the same mean of 1/n_i + 1/n_j.
        """
        n_words = self._counts.shape[1]
        total, squares, n_slices = np.zeros((3, n_words))
        resultant = np.zeros((n_words, self.fitted.fit.embedding.dim))
        for part in self.slice_vectors(labels):
            counts = part.counts[part.rows]
            resultant[part.rows] += counts[:, None] * part.vectors
            total[part.rows] += counts
            squares[part.rows] += counts**2
            n_slices[part.rows] += 1
        pairs = np.where(n_slices > 1, total**2 - squares, np.nan)
        changes = (total**2 - np.einsum("ij,ij->i", resultant, resultant)) / pairs
        return changes, pairs / (2 * (n_slices - 1) * total)
