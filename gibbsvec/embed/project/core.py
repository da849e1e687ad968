"""The commonest rows of the matrix, to which a basis is fitted, and products by their columns."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np

from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.project.panels import Panels, join_panels, pack
from gibbsvec.embed.project.products import multiply, multiply_transposed
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.runtime.errors import InputError

STEP = "Projecting"
_BLOCKS_IN_TASK = 48  # a cluster's worker holds all of a task's input at once
_COLUMNS_IN_TASK = 1500  # on average


class CoreMatrix:
    """A matrix A, in blocks of rows.

    Each species' cells are scaled by the root of its weight, which gives it its share of A's norm
    and A's rows a mean square of 1.
    """

    def __init__(
        self, blocks: list[Ref], n_rows: int, species: Sequence[Species], executor: Executor
    ) -> None:
        self.executor, self.blocks = executor, blocks
        totals = np.sum(list(executor.collect(STEP, _squares, [(b,) for b in blocks])), axis=0)
        if not totals.any():
            raise InputError(
                "no two words of the vocabulary stand near each other; give running text, "
                "lower --min-count or choose a longer --microstate"
            )
        shares = np.where(totals > 0, [one.share**2 for one in species], 0)
        self.weights = n_rows * shares / shares.sum() / np.where(totals > 0, totals, np.inf)
        self._spans = [_column_spans(one.contexts.n_columns) for one in species]

    def transposed_product(self, factors: list[Ref]) -> tuple[Panels, ...]:
        """AᵀY for each species, scaled again for the product with A.

        `factors` has Y's rows for each block, from `pack_for_transpose`. A task transposes only the
        columns that it needs, so the transpose is never held.
        """
        parts = [(species, *span) for species, spans in enumerate(self._spans) for span in spans]
        *earlier, final = (
            (self.blocks[first : first + _BLOCKS_IN_TASK], factors[first : first + _BLOCKS_IN_TASK])
            for first in range(0, len(self.blocks), _BLOCKS_IN_TASK)
        )
        sums: list[Ref] = [None] * len(parts)
        for some in earlier:
            steps = [(*some, *both) for both in zip(parts, sums, strict=True)]
            sums = self.executor.keep(STEP, _column_sums, steps)
        tasks = [
            (self.weights[part[0]], *final, part, so_far)
            for part, so_far in zip(parts, sums, strict=True)
        ]
        packed = self.executor.collect(STEP, _packed_column_sums, tasks)
        columns = tuple(join_panels([*islice(packed, len(spans))]) for spans in self._spans)
        next(packed, None)  # lets the step end
        return columns


def product(block: RowBlock, columns: Sequence[Panels]) -> np.ndarray:
    """The rows of `block` times a dense matrix that is packed by species."""
    sums = np.zeros((len(block[0]), len(columns[0].steps)), np.float32)
    for cells, panels in zip(block, columns, strict=True):
        multiply(cells, panels, sums)
    return sums


def pack_for_transpose(block: RowBlock, rows: np.ndarray) -> tuple[Panels, ...]:
    """A dense row for each of the block's. Each species' steps go with it, leaving its levels."""
    return tuple(pack(rows * cells.steps[:, None]) for cells in block)


def _column_spans(n_columns: int) -> list[tuple[int, int]]:
    # Early columns are the fullest, so their spans are the shortest.
    shares = np.linspace(0, 1, 1 - -n_columns // _COLUMNS_IN_TASK) ** 2
    return list(pairwise(np.round(shares * n_columns).astype(int).tolist()))


def _squares(block: RowBlock) -> list[float]:
    return [cells.square for cells in block]


def _column_sums(
    blocks: Iterable[RowBlock],
    factors: Iterable[tuple[Panels, ...]],
    part: tuple[int, int, int],
    so_far: np.ndarray | None,
) -> np.ndarray:
    """The sums `so_far` carried through more blocks, for a species and a span of its columns."""
    species, first, last = part
    sums = None if so_far is None else so_far.copy()
    for block, dense in zip(blocks, factors, strict=True):
        if sums is None:
            sums = np.zeros((last - first, len(dense[species].steps)), np.float32)
        multiply_transposed(block[species].levels, first, dense[species], sums)
    assert sums is not None  # a core has a block
    return sums


def _packed_column_sums(weight: float, *task: Any) -> Panels:
    packed = pack(_column_sums(*task))
    return Panels(packed.values, packed.steps * np.float32(weight))
