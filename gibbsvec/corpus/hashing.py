"""Hashes that are the same in every process."""

import numpy as np

from gibbsvec.corpus.shard import WordList
from gibbsvec.runtime.kernels import kernel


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
