"""Where the word-by-context matrix is cut into blocks of rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from gibbsvec.embed.count.indexing import Contexts

_FEWEST_TOKENS_IN_BLOCK = 100_000
_BLOCKS = 128
MOST_ROWS_IN_BLOCK = 2048
_MOST_CELLS_IN_BLOCK = 1_500_000


def block_edges(
    counts: np.ndarray, contexts: Sequence[Contexts], ends: Iterable[int] = ()
) -> list[int]:
    """Blocks of similar cost that depend on the vocabulary alone. One ends at each of `ends`."""
    by_rows = range(0, len(counts), MOST_ROWS_IN_BLOCK)
    return sorted({*even_cuts(counts, 1, contexts), *by_rows, *ends})


def even_cuts(
    tokens: np.ndarray, rows: np.ndarray | int, contexts: Sequence[Contexts]
) -> list[int]:
    """Cut a list of spans, of so many `rows` and `tokens`, into tasks of bounded time and cells."""
    # Few rows come near their bound, but the fullest do, so those count double.
    bounds = [np.minimum(tokens * len(one.offsets), 2 * rows * one.n_columns) for one in contexts]
    cells = np.max(bounds, axis=0)
    step = max(_FEWEST_TOKENS_IN_BLOCK, tokens.sum() // _BLOCKS)
    costs = np.maximum(tokens, cells * (step / _MOST_CELLS_IN_BLOCK)).cumsum()
    cuts = np.searchsorted(costs, np.arange(step, costs[-1], step))
    return sorted({0, *cuts.tolist(), len(tokens)})
