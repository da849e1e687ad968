"""Hashes that are the same in every process, and counts of keys over all shards."""

from collections.abc import Iterator

import numpy as np

from gibbsvec.corpus.shard import WordList
from gibbsvec.runtime.executor import Executor, Ref
from gibbsvec.runtime.kernels import kernel

_KEYS_AT_ONCE = 2**22

KeyCounts = tuple[np.ndarray, np.ndarray]
"""Distinct uint64 keys, ascending and evenly spread, and how often each occurs."""


def scramble(keys: np.ndarray) -> np.ndarray:
    """A one-to-one map of uint64 that spreads keys evenly (MurmurHash3's finaliser)."""
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        keys = (keys ^ keys >> np.uint64(33)) * np.uint64(multiplier)
    return keys ^ keys >> np.uint64(33)


def word_hashes(words: WordList) -> np.ndarray:
    """A uint64 for each word that depends only on its spelling (FNV-1a, scrambled)."""
    hashes = np.full(len(words), 0xCBF29CE484222325, np.uint64)
    _hash_letters(words.letters, words.offsets, hashes)
    return scramble(hashes)


@kernel
def _hash_letters(letters: np.ndarray, offsets: np.ndarray, hashes: np.ndarray) -> None:
    for word in range(len(hashes)):
        for letter in letters[offsets[word] : offsets[word + 1]]:
            hashes[word] = (hashes[word] ^ np.uint64(letter)) * np.uint64(0x100000001B3)


def merge_counts(
    step: str, parts: list[Ref], most_keys: int, executor: Executor
) -> Iterator[KeyCounts]:
    """Add up the `KeyCounts` of all shards, one range of keys at a time to bound memory."""
    n_ranges = most_keys // _KEYS_AT_ONCE + 1
    for index in range(n_ranges):
        lowest, highest = index * 2**64 // n_ranges, (index + 1) * 2**64 // n_ranges - 1
        found = executor.collect(step, _between, [(part, lowest, highest) for part in parts])
        keys, counts = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(keys, kind="stable")  # merges the sorted runs
        keys = keys[order]
        firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
        yield keys[firsts], np.add.reduceat(counts[order], firsts)


def _between(part: KeyCounts, lowest: int, highest: int) -> KeyCounts:
    keys, counts = part
    span = slice(
        keys.searchsorted(np.uint64(lowest)), keys.searchsorted(np.uint64(highest), "right")
    )
    return keys[span], counts[span]


def look_up(table: tuple[np.ndarray, np.ndarray], keys: np.ndarray, default: float) -> np.ndarray:
    """The value of each of `keys` in a table of ascending keys and their values."""
    known, values = table
    if not len(known):
        return np.full(len(keys), default, np.float64)
    places = known.searchsorted(keys).clip(max=len(known) - 1)
    return np.where(known[places] == keys, values[places], default)
