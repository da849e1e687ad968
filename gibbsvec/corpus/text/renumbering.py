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
    firsts = np.arange(len(pieces) + 1) if sizes is None else np.append(0, sizes.cumsum())
    counts, places = np.zeros(n_words, np.int32), np.empty(len(tokens) + 1, np.int32)
    room = len(tokens) + len(tokens) // 8
    while True:
        renumbered = np.empty(room, np.int32)
        if _renumber(tokens, firsts, pieces, renumbered, counts, places):
            return renumbered[: places[-1]], counts, places
        room, counts[:] = int(np.diff(firsts)[tokens].sum()), 0


@kernel
def _renumber(
    tokens: np.ndarray,
    firsts: np.ndarray,
    pieces: np.ndarray,
    renumbered: np.ndarray,
    counts: np.ndarray,
    places: np.ndarray,
) -> bool:
    """Returns whether `renumbered` had room."""
    size = uint64(0)
    for place in range(len(tokens)):
        word = uint64(tokens[place])
        at, end = uint64(firsts[word]), uint64(firsts[word + uint64(1)])
        if size + (end - at) > uint64(len(renumbered)):
            return False
        places[place] = size
        while at < end:
            renumbered[size] = pieces[at]
            counts[uint64(pieces[at])] += 1
            at, size = at + uint64(1), size + uint64(1)
    places[len(tokens)] = size
    return True
