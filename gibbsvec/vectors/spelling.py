"""Vectors for unseen words, from the words of the vocabulary that are spelt most like them.

With end marks, "cats" has the 3-grams <ca, cat, ats and ts>. Two words resemble each other by the
cosine of their sets of n-grams. Those that very many words hold, such as "ing>", say little about
meaning and take most of the time, so they are left out. One slip of the hand can break half of the
rest, so a word one slip away resembles by a fixed amount.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from gibbsvec.corpus.text.substrings import Substrings, spans
from gibbsvec.vectors.lengths import unit_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NGRAM_LENGTHS = (3, 4)
LEAST_RESEMBLANCE = 0.3
_MOST_HOLDERS = 200  # of an n-gram that counts, in each 80,000 words
_NEIGHBOURS = 10
_SHARPNESS = 4
_WEAKEST_SHARE = 0.6  # of the best score; a word below it would weigh an eighth as much
_EDITED, _SWAPPED = 1.0, 1.5  # resemblances
_SHORTEST_EDITED = 7  # in a shorter word, a changed letter more often makes a new word
_SWAPPED_LENGTHS = range(3, 40)
_BATCH_WORDS = 2048


class Letters(Protocol):
    """Builds vectors from spelling."""

    def build(self, words: Sequence[str]) -> np.ndarray:
        """A float32 row for each word, zero if its spelling says nothing."""


@dataclass(frozen=True)
class LookAlikes:
    """The `Letters` of our models. It needs nothing but the vocabulary and its vectors."""

    words: Sequence[str]
    vectors: np.ndarray
    counts: np.ndarray | None

    @cached_property
    def _lookup(self) -> _Index:
        return _Index(self.words, self.counts)

    def build(self, words: Sequence[str]) -> np.ndarray:
        built = np.empty((len(words), self.vectors.shape[1]), np.float32)
        for first in range(0, len(words), _BATCH_WORDS):
            batch = slice(first, first + _BATCH_WORDS)
            built[batch] = unit_rows(self.weights(words[batch]) @ self.vectors)
        return built

    def weights(self, words: Sequence[str]) -> csr_array:
        """For each word, resemblance⁴ · ln(1 + count) of the ten known words with the most.

        There may be no more `words` than one batch has.
        """
        index = self._lookup
        owners, rows, resemblances = index.closest(words)
        resemblances[index.edited(words, owners, rows)] = _EDITED
        swapped = index.swapped(words)
        owners, rows = np.append(owners, swapped[0]), np.append(rows, swapped[1])
        resemblances = np.append(resemblances, np.full(swapped.shape[1], _SWAPPED))
        is_resembled = np.zeros(len(words), bool)
        is_resembled[owners[resemblances >= LEAST_RESEMBLANCE]] = True
        weights = (resemblances * index.familiarity[rows]) ** _SHARPNESS

        order = np.flatnonzero(is_resembled[owners])
        order = order[np.argsort(owners[order] + 1 / (2 + weights[order]), kind="stable")]
        ranks = np.arange(len(order)) - _starts(owners[order], len(words))[owners[order]]
        kept = order[ranks < _NEIGHBOURS]
        return _matrix(
            weights[kept], rows[kept], _starts(owners[kept], len(words)), len(self.words)
        )


class _Index:
    """The words that hold each n-gram."""

    def __init__(self, words: Sequence[str], counts: np.ndarray | None) -> None:
        self._words, self._rows = words, dict(zip(words, range(len(words)), strict=True))
        self._lengths, self._initials, bags = _outlines(words)
        self._bags = np.sort(bags)
        seen = np.ones(len(words)) if counts is None else counts.clip(1)
        self.familiarity = np.log1p(seen) ** (1 / _SHARPNESS)
        self._bits = np.uint64(max(len(words), _BATCH_WORDS).bit_length())
        keys, holders = self._ngrams(words)
        firsts = np.flatnonzero(np.diff(keys, prepend=~keys[:1]))
        sizes = np.diff(firsts, append=len(keys))
        self._keys = np.append(keys[firsts], ~np.uint64(0))  # so that every search finds a place
        self._is_common = np.append(sizes > _MOST_HOLDERS * max(len(words) / 80_000, 1), False)
        holders = holders[np.repeat(~self._is_common[:-1], sizes)]
        starts = np.append(0, np.cumsum(np.append(sizes, 0) * ~self._is_common))
        terms = self.familiarity[holders] / np.sqrt(np.bincount(holders)[holders])
        self._holders = _matrix(terms, holders, starts, len(words))

    def closest(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pairs of a word's index and a row that is near its best, with their resemblance."""
        keys, owners = self._ngrams(words)
        places = self._keys.searchsorted(keys)
        is_held = self._keys[places] == keys
        sizes = np.bincount(owners[~(is_held & self._is_common[places])], minlength=len(words))
        order = np.flatnonzero(is_held)[owners[is_held].argsort(kind="stable")]
        starts = _starts(owners[order], len(words))
        scores = (
            _matrix(np.ones(len(order)), places[order], starts, len(self._keys)) @ self._holders
        )
        found = np.diff(scores.indptr)
        bests = np.maximum.reduceat(scores.data, scores.indptr[:-1][found > 0])
        kept = np.flatnonzero(scores.data >= np.repeat(_WEAKEST_SHARE * bests, found[found > 0]))
        owners, rows = scores.indptr.searchsorted(kept, "right") - 1, scores.indices[kept]
        return owners, rows, scores.data[kept] / (self.familiarity[rows] * np.sqrt(sizes[owners]))

    def edited(self, words: Sequence[str], owners: np.ndarray, rows: np.ndarray) -> list[int]:
        """The pairs in which a letter after the first was added, dropped or changed."""
        lengths, initials, _ = (one[owners] for one in _outlines(words))
        may_be = (lengths >= _SHORTEST_EDITED) & (abs(lengths - self._lengths[rows]) <= 1)
        picks = np.flatnonzero(may_be & (initials == self._initials[rows]))
        pairs = zip(picks.tolist(), owners[picks].tolist(), rows[picks].tolist(), strict=True)
        return [pick for pick, at, row in pairs if is_edit(words[at], self._words[row])]

    def swapped(self, words: Sequence[str]) -> np.ndarray:
        """Words' indices, above the rows that they become when two letters change places."""
        bags = _outlines(words)[2]
        has_anagram = self._bags.take(self._bags.searchsorted(bags), mode="clip") == bags
        pairs = [
            (at, self._rows[other])
            for at in np.flatnonzero(has_anagram).tolist()
            for other in swaps(words[at])
            if other in self._rows
        ]
        return np.array(pairs, np.int64).reshape(-1, 2).T

    def _ngrams(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The hash of each n-gram and the index of each word that holds it, sorted by both."""
        text, lengths = Substrings([f"\n{word}\n" for word in words]), np.array(NGRAM_LENGTHS)
        n_grams = (text.lengths[:, None] - lengths + 1).clip(min=0).ravel()
        kinds, starts = spans(np.zeros_like(n_grams), n_grams)
        owners, kinds = np.divmod(kinds, len(lengths))
        # Multiplying spreads a difference in the first letter to the high bits, which are kept.
        hashes = text.hashes(owners, starts, starts + lengths[kinds]) * np.uint64(
            0xBF58476D1CE4E5B9
        )
        # An index rides in the low bits, so that one plain sort orders both.
        entries = np.sort(hashes >> self._bits << self._bits | owners.astype(np.uint64))
        entries = entries[np.diff(entries, prepend=~entries[:1]) != 0]
        keys = entries >> self._bits
        return keys, (entries - (keys << self._bits)).astype(np.int32)


def swaps(word: str) -> list[str]:
    """The other spellings that two neighbouring letters give by changing places."""
    places = range(len(word) - 1 if len(word) in _SWAPPED_LENGTHS else 0)
    return [
        word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in places if word[i] != word[i + 1]
    ]


def is_edit(word: str, other: str) -> bool:
    """Whether at most one letter was added, dropped or changed."""
    shorter, longer = (word, other) if len(word) <= len(other) else (other, word)
    at = 0
    while at < len(shorter) and shorter[at] == longer[at]:
        at += 1
    return shorter[at + (len(shorter) == len(longer)) :] == longer[at + 1 :]


def _outlines(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's length, its first letter, and a hash of its letters that ignores their order."""
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    letters = np.frombuffer("\0".join([*words, ""]).encode("utf-32-le", "surrogatepass"), "<u4")
    firsts = np.cumsum(lengths + 1) - lengths - 1
    mixed = letters.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return lengths, letters[firsts], np.add.reduceat(mixed * (mixed >> np.uint64(29)), firsts)


def _starts(owners: np.ndarray, count: int) -> np.ndarray:
    return owners.searchsorted(np.arange(count + 1))


def _matrix(values: np.ndarray, columns: np.ndarray, starts: np.ndarray, width: int) -> csr_array:
    from scipy.sparse import csr_array  # known words must not wait for SciPy

    parts = values.astype(np.float32), columns.astype(np.int32), starts.astype(np.int32)
    return csr_array(parts, shape=(len(starts) - 1, width))
