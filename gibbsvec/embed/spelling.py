"""Vectors for unseen words, from the words of the vocabulary that are spelt most like them.

With end marks, "cats" has the 3-grams <ca, cat, ats and ts>. Two words resemble each other by the
cosine of their sets of n-grams. One slip of the hand can break half of them, so words one slip away
count as well.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Protocol

import numpy as np

from gibbsvec.embed.lengths import unit_rows
from gibbsvec.embed.substrings import Substrings, spans

NGRAM_LENGTHS = (3, 4)
LEAST_RESEMBLANCE = 0.3
_NEIGHBOURS = 10
_SHARPNESS = 6
_EDIT_RESEMBLANCE, _SWAP_RESEMBLANCE = 0.8, 1.0
_SHORTEST_SWAPPED, _SHORTEST_EDITED, _LONGEST_CORRECTED = 3, 7, 40
_ALPHABET_SIZE = 40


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

    @cached_property
    def _alphabet(self) -> str:
        letters = Counter(filter(str.isalpha, "".join(self.words[:2000])))
        return "".join(letter for letter, _ in letters.most_common(_ALPHABET_SIZE))

    def vector(self, word: str) -> np.ndarray | None:
        rows, resemblance = self._sharing_ngrams(word)
        for other, closeness in _corrections(word, self._alphabet).items():
            if (row := self._rows.get(other)) is not None:
                rows, resemblance = np.append(rows, row), np.append(resemblance, closeness)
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


def _corrections(word: str, alphabet: str) -> dict[str, float]:
    """What `word` may be a slip for, and its resemblance. Another digit makes another word."""
    if not word.isalpha() or not _SHORTEST_SWAPPED <= len(word) <= _LONGEST_CORRECTED:
        return {}
    # So does another letter in a short word.
    places = range(1, len(word) if len(word) >= _SHORTEST_EDITED else 0)
    edits = product(places, ["", *alphabet], (0, 1))
    edited = (word[:i] + letter + word[i + dropped :] for i, letter, dropped in edits)
    swapped = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1))
    return dict.fromkeys(edited, _EDIT_RESEMBLANCE) | dict.fromkeys(swapped, _SWAP_RESEMBLANCE)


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
