"""The commonest rows of the matrix, to which a basis is fitted, and products by their columns."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np

from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.sparse import SparseRows, transpose
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.project.panels import PANEL_WIDTH, join_panels, pack
from gibbsvec.embed.project.products import multiply
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.runtime.errors import InputError

STEP = "Projecting"
_BLOCKS_IN_TASK = 24  # a cluster's worker holds all of a task's input at once
_COLUMN_TASKS = 32


class CoreMatrix:
    """A matrix A, in blocks of rows. Each block is also held transposed.

    Each species' cells are scaled by the root of its weight, which gives it its share of A's norm
    and A's rows a mean square of 1.
    """

    def __init__(
        self, blocks: list[Ref], edges: list[int], species: Sequence[Species], executor: Executor
    ) -> None:
        self.executor, self.blocks = executor, blocks
        totals = np.sum(list(executor.collect(STEP, _squares, [(b,) for b in blocks])), axis=0)
        if not totals.any():
            raise InputError(
                "no two words of the vocabulary stand near each other; give running text, "
                "lower --min-count or choose a longer --microstate"
            )
        shares = np.where(totals > 0, [one.share**2 for one in species], 0)
        self.weights = edges[-1] * shares / shares.sum() / np.where(totals > 0, totals, np.inf)

        self.n_columns = tuple(one.contexts.n_columns for one in species)
        tasks = [(*both, self.n_columns) for both in zip(blocks, edges, strict=False)]
        self.transposed = executor.keep(STEP, _transposed, tasks)

    def transposed_product(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """Aᵀ times the packed `rows`, for each species, scaled again for the product with A."""
        shared: Ref = self.executor.share(rows)
        spans = [_column_spans(size) for size in self.n_columns]
        parts = [(species, *span) for species in range(len(spans)) for span in spans[species]]
        firsts = range(0, len(self.transposed), _BLOCKS_IN_TASK)
        *earlier, final = (self.transposed[first : first + _BLOCKS_IN_TASK] for first in firsts)
        sums: list[Ref] = [None] * len(parts)
        for transposed in earlier:
            steps = [(transposed, shared, *both) for both in zip(parts, sums, strict=True)]
            sums = self.executor.keep(STEP, _transposed_product, steps)
        tasks = [
            (self.weights[part[0]], final, shared, part, so_far)
            for part, so_far in zip(parts, sums, strict=True)
        ]
        packed = self.executor.collect(STEP, _packed_product, tasks)
        columns = tuple(
            join_panels(islice(packed, len(cuts)), size, len(rows) * PANEL_WIDTH)
            for cuts, size in zip(spans, self.n_columns, strict=True)
        )
        next(packed, None)  # lets the step end
        return columns


def _column_spans(n_columns: int) -> list[tuple[int, int]]:
    # Early columns are the fullest, so their spans are the shortest.
    n_spans = min(_COLUMN_TASKS, -(-n_columns // 512))
    edges = np.unique(np.round(np.linspace(0, 1, n_spans + 1) ** 2 * n_columns)).astype(int)
    return list(pairwise(edges.tolist()))


def _squares(block: RowBlock) -> tuple[float, ...]:
    return block.squares


def _transposed(
    block: RowBlock, first_row: int, n_columns: tuple[int, ...]
) -> tuple[int, tuple[SparseRows, ...]]:
    return first_row, tuple(map(transpose, block.cells, n_columns))


def _transposed_product(
    transposed: Iterable[tuple[int, tuple[SparseRows, ...]]],
    rows: np.ndarray,
    part: tuple[int, int, int],
    so_far: np.ndarray | None,
) -> np.ndarray:
    """The sums `so_far` carried through more blocks, for a species and a span of its columns."""
    species, first, last = part
    shape = last - first, len(rows) * PANEL_WIDTH
    sums = np.zeros(shape, np.float32) if so_far is None else so_far.copy()
    for first_row, by_species in transposed:
        multiply(by_species[species].between(first, last), rows, sums, first_row)
    return sums


def _packed_product(weight: float, *task: Any) -> np.ndarray:
    sums = _transposed_product(*task)
    sums *= np.float32(weight)
    return pack(sums)
