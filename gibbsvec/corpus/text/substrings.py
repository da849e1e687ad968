"""Hashes of any parts of many words at once, for finding the words that share them."""

from collections.abc import Sequence

import numpy as np

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)


class Substrings:
    """Polynomial hashes modulo 2⁶⁴, as differences of running sums over the code points."""

    def __init__(self, words: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, words), np.int64, len(words))
        self._firsts = np.cumsum(self.lengths) - self.lengths
        letters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4")
        terms = np.full(len(letters), _BASE, np.uint64).cumprod() * (letters + 1)
        self._sums = np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])
        self._shifts = np.full(len(self._sums), _INVERSE, np.uint64).cumprod()

    def hashes(self, words: np.ndarray, start: np.ndarray | int, end: np.ndarray) -> np.ndarray:
        """The hash of `word[start:end]` for each of `words`, which are indices. Empty gives 0."""
        first = self._firsts[words] + start
        return (self._sums[self._firsts[words] + end] - self._sums[first]) * self._shifts[first]


def spans(firsts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number of each range(first, first + length), beside the index of its range."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (firsts + lengths - np.cumsum(lengths))[owners]
