"""Tokens given other numbers, where each word may become one word, several, or none."""

import numpy as np
from numba import uint64

from gibbsvec.runtime.kernels import kernel


def renumber(
    tokens: np.ndarray, pieces: np.ndarray, n_words: int, sizes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Replace each token w by the next `sizes[w]` of `pieces`, or by `pieces[w]` alone.

    Returns the new tokens, how often each of their `n_words` words occurs, and where each old
    token's pieces begin among them, followed by their number.

    >>> renumber(np.array([1, 0, 2]), np.array([2, 0, 1]), 3, sizes=np.array([1, 2, 0]))
    (array([0, 1, 2], dtype=int32), array([1, 1, 1], dtype=int32), array([0, 2, 3, 3], dtype=int32))
    """
    tokens, pieces = tokens.astype(np.int32, copy=False), pieces.astype(np.int32, copy=False)
    if sizes is None:
        lone, firsts = pieces, np.zeros(0, np.int64)
    else:
        firsts = np.append(0, sizes.cumsum())
        lone = np.append(pieces, np.int32(-1))[np.where(sizes == 1, firsts[:-1], -1)]
    counts, places = np.zeros(n_words, np.int32), np.empty(len(tokens) + 1, np.int32)
    room = len(tokens) + len(tokens) // 8
    while True:
        renumbered = np.empty(room, np.int32)
        if _renumber(tokens, lone, firsts, pieces, renumbered, counts, places):
            return renumbered[: places[-1]], counts, places
        room, counts[:] = len(tokens) + int(np.diff(firsts)[tokens].sum()), 0


@kernel
def _renumber(
    tokens: np.ndarray,
    lone: np.ndarray,
    firsts: np.ndarray,
    pieces: np.ndarray,
    renumbered: np.ndarray,
    counts: np.ndarray,
    places: np.ndarray,
) -> bool:
    """`lone` has a word's piece if it has just one, or else -1. Returns whether there was room."""
    size = 0
    for place in range(len(tokens)):
        word = uint64(tokens[place])
        places[place], piece = size, lone[word]
        if piece >= 0:
            renumbered[uint64(size)] = piece
            counts[uint64(piece)] += 1
            size += 1
            continue
        first, end = firsts[word], firsts[word + uint64(1)]
        if size + end - first + len(tokens) - place > len(renumbered):
            return False
        for at in range(first, end):
            renumbered[size] = pieces[at]
            counts[pieces[at]] += 1
            size += 1
    places[len(tokens)] = size
    return True
