"""Character n-grams of words, and vectors for unseen words built from them.

With end marks, "cats" has the 3-grams <ca, cat, ats and ts>. An n-gram is known by a 64-bit hash
of its code points, which is part of the model format.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.lengths import unit_rows

NGRAM_LENGTHS = (3, 4, 5, 6)

_END_MARK = 0x110000  # one past Unicode, so no word holds it
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def ngram_hashes(words: Sequence[str], length: int) -> tuple[np.ndarray, np.ndarray]:
    """The hash of each n-gram of `length` in `words`, and the index of the word that holds it."""
    sizes = np.fromiter(map(len, words), np.int64, len(words))
    owners = np.repeat(np.arange(len(words), dtype=np.int32), sizes + 2)
    letters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4")
    marked = np.full(len(owners), _END_MARK, np.uint64)
    marked[np.arange(len(letters)) + np.repeat(2 * np.arange(len(words)) + 1, sizes)] = letters
    n_starts = max(len(marked) - length + 1, 0)
    hashes = np.full(n_starts, length, np.uint64)
    for step in range(length):
        hashes ^= marked[step : step + n_starts]
        hashes *= _MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    in_one_word = owners[:n_starts] == owners[length - 1 :]
    return hashes[in_one_word], owners[:n_starts][in_one_word]


@dataclass(frozen=True)
class Letters:
    """A vector for each n-gram that several words of the vocabulary share."""

    ngrams: np.ndarray  # uint64 hashes, ascending
    vectors: np.ndarray  # float16, a row for each

    def vector(self, word: str) -> np.ndarray | None:
        """The direction of the sum of the word's n-gram vectors.

        None if most of its shortest n-grams are unknown: a chance match or two says nothing.
        """
        known = []
        for length in NGRAM_LENGTHS:
            hashes, _ = ngram_hashes([word], length)
            rows = np.searchsorted(self.ngrams, hashes).clip(max=len(self.ngrams) - 1)
            known.append(rows[self.ngrams[rows] == hashes])
        if 2 * len(known[0]) <= len(word):
            return None
        terms = self.vectors[np.concatenate(known)]
        return unit_rows(terms.sum(axis=0, dtype=np.float32, keepdims=True))[0]
