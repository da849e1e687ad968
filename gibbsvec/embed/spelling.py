"""Vectors for unseen words, from the words of the vocabulary that are spelt most like them.

With end marks, "cats" has the 3-grams <ca, cat, ats and ts>. Two words resemble each other by the
cosine of their sets of n-grams. Swapping two letters breaks most of a short word's n-grams, so such
words are looked up as well.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from gibbsvec.embed.lengths import unit_rows
from gibbsvec.embed.substrings import Substrings, spans

NGRAM_LENGTHS = (3, 4)
LEAST_RESEMBLANCE = 0.3
_NEIGHBOURS = 10
_SHARPNESS = 6
_SWAP_RESEMBLANCE = 0.8
_SWAPPED_LENGTHS = range(3, 40)


class Letters(Protocol):
    """Builds a vector from a word's spelling."""

    def vector(self, word: str) -> np.ndarray | None:
        """None if the spelling says nothing."""


@dataclass(frozen=True)
class LookAlikes:
    """The `Letters` of our models. It needs nothing but the vocabulary and its vectors."""

    words: Sequence[str]
    vectors: np.ndarray
    counts: np.ndarray

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.uint64, np.ndarray]:
        """Each n-gram's hash with its word's row in the low bits, sorted; their mask; and sizes."""
        hashes, rows = _ngrams(self.words)
        mask = np.uint64((1 << len(self.words).bit_length()) - 1)
        entries = np.sort(hashes & ~mask | rows.astype(np.uint64))
        distinct = entries[np.append(True, entries[1:] != entries[:-1])]
        return distinct, mask, np.bincount(rows, minlength=len(self.words))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def vector(self, word: str) -> np.ndarray | None:
        rows, resemblance = self._sharing_ngrams(word)
        if swapped := [self._rows[other] for other in _swaps(word) if other in self._rows]:
            rows = np.append(rows, swapped)
            resemblance = np.append(resemblance, [_SWAP_RESEMBLANCE] * len(swapped))
        if resemblance.max(initial=0) < LEAST_RESEMBLANCE:
            return None
        weights = resemblance**_SHARPNESS * np.log1p(self.counts[rows])
        best = np.argsort(-weights, kind="stable")[:_NEIGHBOURS]
        return unit_rows(weights[None, best].astype(np.float32) @ self.vectors[rows[best]])[0]

    def _sharing_ngrams(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows that share an n-gram with `word`, and how much each resembles it."""
        entries, mask, sizes = self._index
        hashes, _ = _ngrams([word])
        keys = np.unique(hashes & ~mask)
        firsts = np.searchsorted(entries, keys)
        _, places = spans(firsts, np.searchsorted(entries, keys | mask, "right") - firsts)
        rows, shared = np.unique((entries[places] & mask).astype(np.int64), return_counts=True)
        return rows, shared / np.sqrt(sizes[rows] * len(hashes))


def _swaps(word: str) -> list[str]:
    """`word` with each two adjacent letters swapped. Digits in another order are no misspelling."""
    if not word.isalpha() or len(word) not in _SWAPPED_LENGTHS:
        return []
    return [word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1)]


def _ngrams(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The hash of every n-gram, and the index of the word that holds it."""
    text = Substrings([f"\n{word}\n" for word in words])
    hashes, owners = [], []
    for length in NGRAM_LENGTHS:
        rows, starts = spans(np.zeros_like(text.lengths), (text.lengths - length + 1).clip(min=0))
        hashes.append(text.hashes(rows, starts, starts + length))
        owners.append(rows)
    # Multiplying spreads a difference in the first letter to the high bits, which the index keeps.
    return np.concatenate(hashes) * np.uint64(0xBF58476D1CE4E5B9), np.concatenate(owners)
