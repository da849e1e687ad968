"""How much text a base's vectors rest on, and so how far new text moves them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.recipe import RECIPE
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.lengths import unit_rows

_RAREST_COUNT = 5  # where word2vec, GloVe and fastText all cut their vocabularies by default
_ZIPF_EXPONENT, _ZIPF_OFFSET = 1.25, 10  # count ∝ (rank + offset)^−exponent, to the rarest words
_LEAST_RANK_CORRELATION = 0.1
_USUAL_BURST = 2  # a word often has this many times its usual rate in text of the same kind
_COMMON_SHARE = 1e-3  # of the base's text


@dataclass(frozen=True)
class Evidence:
    """What a base and a new text have seen of each word of the text's vocabulary."""

    base: Embedding
    base_counts: np.ndarray  # of all the base's words
    rows: np.ndarray  # in the base, or -1
    new: np.ndarray  # the weighted count in the text

    @cached_property
    def _base_lengths(self) -> np.ndarray:
        return np.sqrt(np.einsum("ij,ij->i", self.base.vectors, self.base.vectors))

    @cached_property
    def _has_vector(self) -> np.ndarray:
        return (self.rows >= 0) & (self._base_lengths[self.rows] > 0)

    @cached_property
    def old(self) -> np.ndarray:
        """The count behind each word's vector in the base, or 0 if it has none."""
        return np.where(self._has_vector, self.base_counts[self.rows].clip(min=1), 0)

    def shares(self, useful: np.ndarray, trust: np.ndarray) -> np.ndarray:
        """The text's share in each word's vector, given what its occurrences are worth.

        That is at least its share of those, as if both texts had been trained together. Uses well
        beyond those that the base's rate predicts are the text's own sense of the word. Their part
        of the uses also takes over from the base, as far as the text has `trust`.
        """
        pooled = useful / (useful + self.old)
        expected = self.old * (self.new.sum() / self.base_counts.sum())
        excess = (1 - _USUAL_BURST * expected / self.new).clip(min=0)
        return (pooled + (1 - pooled) * excess * trust).astype(np.float32)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Each word's length, gone over from the base's to that of words as common as it now is.

        In the vectors of word2vec and GloVe, length goes with frequency.
        """
        has_length = self._base_lengths > 0
        octaves = np.log2(self.base_counts[has_length].clip(min=1)).astype(np.int64)
        filled = np.flatnonzero(sizes := np.bincount(octaves))
        means = np.bincount(octaves, self._base_lengths[has_length])[filled] / sizes[filled]
        totals = self.new + self.old
        usual = np.interp(np.log2(totals), filled + 0.5, means)
        lengths = (self.new * usual + self.old * self._base_lengths[self.rows]) / totals
        return lengths.astype(np.float32)

    @cached_property
    def rarity(self) -> np.ndarray:
        """Near 0 for a word that the base saw everywhere, and 1 for a rare one (Arora et al. 2017).

        A short text cannot tell which of its words say little.
        """
        return (1 / (1 + self.old / (_COMMON_SHARE * self.base_counts.sum()))).astype(np.float32)

    @cached_property
    def centre(self) -> np.ndarray:
        """The mean direction of the base's commonest words."""
        rows = np.argsort(-self.base_counts, kind="stable")[: RECIPE.common_words]
        return unit_rows(self.base.vectors[rows]).mean(axis=0)

    def directions(self, part: slice) -> np.ndarray:
        """The base's unit vectors of some of the words, and zeros for the new ones."""
        return unit_rows(self.base.vectors[self.rows[part]]) * self._has_vector[part, None]


def gather_evidence(base: Embedding, vocabulary: Vocabulary, weights: np.ndarray) -> Evidence:
    """`weights` has the weighted count of each word of a text's `vocabulary`."""
    rows = np.array([base.index.get(word, -1) for word in vocabulary.words.strings()])
    if base.counts is not None and base.counts.any():
        return Evidence(base, base.counts, rows, weights)
    return Evidence(base, _zipf_counts(len(base), rows[rows >= 0]), rows, weights)


def _zipf_counts(n_words: int, rows: np.ndarray) -> np.ndarray:
    """How often the words of vectors that have no counts were seen, guessed from their ranks.

    `rows` are the words that the text shares, its commonest first. They give the ranks where the
    vectors' own order, such as the alphabet's, has nothing to do with frequency.
    """
    ranks, text_ranks = np.arange(1, n_words + 1), np.arange(1, len(rows) + 1)
    if np.corrcoef(rows.argsort().argsort(), text_ranks)[0, 1] < _LEAST_RANK_CORRELATION:
        ranks[:] = (len(rows) + n_words) // 2
        ranks[rows] = text_ranks
    ratios = (n_words + _ZIPF_OFFSET) / (ranks + _ZIPF_OFFSET)
    return np.round(_RAREST_COUNT * ratios**_ZIPF_EXPONENT).astype(np.int64)


def reliability(counts: np.ndarray) -> np.ndarray:
    """The share of signal in the vector of a word that was seen so often."""
    return (counts / (counts + RECIPE.reliable_count)).astype(np.float32)
