"""Vectors for unseen words, from the words of the vocabulary that are spelt most like them.

With end marks, "cats" has the 3-grams <ca, cat, ats and ts>. Two words resemble each other by the
cosine of their sets of n-grams. One slip of the hand can break half of those, so a word one slip
away resembles by a fixed amount.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np

from gibbsvec.corpus.text.substrings import Substrings, spans
from gibbsvec.vectors.lengths import unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NGRAM_LENGTHS = (3, 4)
LEAST_RESEMBLANCE = 0.3
_NEIGHBOURS = 10
_SHARPNESS = 6
_WEAKEST_SHARE = 0.4  # of the best score; a word below it would weigh under 0.5% as much
_EDITED, _SWAPPED = 0.8, 1.0  # resemblances
_SHORTEST_EDITED = 7
_SWAPPED_LENGTHS = range(3, 40)
_PAIRS_IN_BATCH = 20_000_000  # of an unseen word and a known one; about a tenth share an n-gram


class Letters(Protocol):
    """Builds vectors from spelling."""

    def build(self, words: Sequence[str]) -> np.ndarray:
        """A float32 row for each word, zero if its spelling says nothing."""


@dataclass(frozen=True)
class LookAlikes:
    """The `Letters` of our models. It needs nothing but the vocabulary and its vectors."""

    words: Sequence[str]
    vectors: np.ndarray
    counts: np.ndarray

    @cached_property
    def _lookup(self) -> "_Index":
        return _Index(self.words, self.counts)

    def build(self, words: Sequence[str]) -> np.ndarray:
        built = np.zeros((len(words), self.vectors.shape[1]), np.float32)
        step = max(1, _PAIRS_IN_BATCH // len(self.words))
        for first in range(0, len(words), step):
            for at, found in enumerate(self._lookup.closest(words[first : first + step]), first):
                found |= self._slips(words[at], list(found))
                if max(found.values(), default=0) >= LEAST_RESEMBLANCE:
                    rows = np.array(list(found))
                    scores = self._lookup.familiarity[rows] * list(found.values())
                    built[at] = (scores**_SHARPNESS).astype(np.float32) @ self.vectors[rows]
        return unit_rows(built)

    def _slips(self, word: str, closest: list[int]) -> dict[int, float]:
        """The rows that `word` may be a slip for. With another digit, it is another word."""
        if not word.isalpha():
            return {}
        places = range(len(word) - 1 if len(word) in _SWAPPED_LENGTHS else 0)
        swaps = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in places)
        swapped = {row: _SWAPPED for row in map(self._lookup.rows.get, swaps) if row is not None}
        return {row: _EDITED for row in closest if _is_edit(word, self.words[row])} | swapped


class _Index:
    """The words that hold each n-gram."""

    def __init__(self, words: Sequence[str], counts: np.ndarray) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.familiarity = np.log1p(counts) ** (1 / _SHARPNESS)
        # A row rides in the low bits of its n-gram's hash, so that one plain sort orders both.
        self._mask = np.uint64((1 << len(words).bit_length()) - 1)
        hashes, rows = _ngrams(words)
        entries = np.sort(hashes & ~self._mask | rows.astype(np.uint64))
        entries = entries[np.r_[True, entries[1:] != entries[:-1]]]
        holders, keys = (entries & self._mask).astype(np.int32), entries & ~self._mask
        starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
        self._keys = keys[starts[:-1]]
        terms = self.familiarity[holders] / np.sqrt(np.bincount(rows)[holders])
        self._holders = _matrix(terms, holders, starts, len(words))

    def closest(self, words: Sequence[str]) -> list[dict[int, float]]:
        """For each word, the rows with the best resemblance times familiarity, and the former."""
        hashes, owners = _ngrams(words)
        keys = hashes & ~self._mask
        firsts = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        known = self._keys[firsts] == keys
        starts = owners[known].searchsorted(np.arange(len(words) + 1))
        ngrams = _matrix(np.ones(known.sum()), firsts[known], starts, len(self._keys))
        ngrams.sum_duplicates()
        scores = ngrams.sign() @ self._holders
        found, sizes = [], np.bincount(owners, minlength=len(words)).tolist()
        for size, (first, last) in zip(sizes, pairwise(scores.indptr.tolist()), strict=True):
            own = scores.data[first:last]
            best = (own >= _WEAKEST_SHARE * own.max(initial=0)).nonzero()[0]
            best = best[(-own[best]).argsort(kind="stable")[:_NEIGHBOURS]]
            rows = scores.indices[first:last][best]
            resemblance = own[best] / (self.familiarity[rows] * size**0.5)
            found.append(dict(zip(rows.tolist(), resemblance.tolist(), strict=True)))
        return found


def _matrix(values: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int) -> "csr_array":
    from scipy.sparse import csr_array  # known words must not wait for SciPy

    parts = values.astype(np.float32), columns.astype(np.int32), starts.astype(np.int32)
    return csr_array(parts, shape=(len(starts) - 1, width))


def _is_edit(word: str, other: str) -> bool:
    """Whether one letter after the first was added, dropped or changed.

    In a short word, that more often makes a new word than a slip.
    """
    if len(word) < _SHORTEST_EDITED or abs(len(word) - len(other)) > 1:
        return False
    shorter, longer = sorted((word, other), key=len)
    at = next((i for i, letter in enumerate(shorter) if letter != longer[i]), len(shorter))
    return at > 0 and shorter[at + (len(shorter) == len(longer)) :] == longer[at + 1 :]


def _ngrams(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The hash of every n-gram, word by word, and the index of the word that holds it."""
    text, lengths = Substrings([f"\n{word}\n" for word in words]), np.array(NGRAM_LENGTHS)
    n_grams = (text.lengths[:, None] - lengths + 1).clip(min=0).ravel()
    kinds, starts = spans(np.zeros_like(n_grams), n_grams)
    rows, kinds = np.divmod(kinds, len(lengths))
    # Multiplying spreads a difference in the first letter to the high bits, which the index keeps.
    return text.hashes(rows, starts, starts + lengths[kinds]) * np.uint64(0xBF58476D1CE4E5B9), rows
