"""Blocks as counting cut them, joined into blocks that suit the products.

A product reads the whole dense matrix once for each block, so small blocks spend most of their
time waiting for memory.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gibbsvec.embed.blocks import MOST_ROWS_IN_BLOCK
from gibbsvec.embed.cells import Block, Cells
from gibbsvec.embed.sparse import stack
from gibbsvec.runtime.executor import Executor

_CELLS_IN_BLOCK = 2_500_000  # few enough for a transposition to stay in cache
_STEP = "Joining blocks"


def merge_blocks(cells: Cells, core_rows: int, executor: Executor) -> Cells:
    """The same matrix in fewer blocks. One still ends where the core does."""
    sizes = list(executor.collect(_STEP, _size, [(block,) for block in cells.blocks]))
    rows = np.array(cells.edges[:-1])
    keys = np.cumsum(sizes) // _CELLS_IN_BLOCK + rows // MOST_ROWS_IN_BLOCK + (rows >= core_rows)
    cuts = [*np.flatnonzero(np.diff(keys, prepend=-1)).tolist(), len(sizes)]
    tasks = [(cells.blocks[first:last],) for first, last in pairwise(cuts)]
    return Cells(executor.keep(_STEP, _merge, tasks), [cells.edges[i] for i in cuts], cells.species)


def _size(block: Block) -> int:
    return sum(len(part.columns) for part in block.cells)


def _merge(blocks: Iterable[Block]) -> Block:
    cells, squares = zip(*((block.cells, block.squares) for block in blocks), strict=True)
    by_species = zip(*cells, strict=True)
    return Block(tuple(map(stack, by_species)), tuple(np.sum(squares, axis=0).tolist()))
