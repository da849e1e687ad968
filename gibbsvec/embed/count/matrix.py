"""Second moments to the association matrix, in blocks of rows that an executor keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gibbsvec.embed.count.blocks import MOST_ROWS_IN_BLOCK
from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.count.moments import SecondMoments, Source, read_block
from gibbsvec.embed.count.sparse import SparseRows, stack
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.count.weighting import Weighting, weigh_rows
from gibbsvec.execution.executor import Executor, Ref

Plan = tuple[tuple[Contexts, Weighting], ...]
"""For each species, what is counted and how it is weighted."""

_CELLS_IN_MERGED_BLOCK = 2_500_000  # few enough for a transposition to stay in cache


@dataclass(frozen=True)
class RowBlock:
    """Consecutive rows of the matrix."""

    cells: tuple[SparseRows, ...]  # for each species
    squares: tuple[float, ...]  # the sum of each species' squared cells

    @classmethod
    def of(cls, by_species: Iterable[tuple[SparseRows, float]]) -> "RowBlock":
        return cls(*zip(*by_species, strict=True))


@dataclass(frozen=True)
class AssociationMatrix:
    """A row for each word. Block i holds the rows `edges[i]` up to `edges[i + 1]`."""

    blocks: list[Ref]
    edges: list[int]
    species: tuple[Species, ...]


def associate(moments: SecondMoments) -> AssociationMatrix:
    """Count, and normalise. The result does not depend on the memory, threads or machines."""
    executor = moments.executor

    def make() -> tuple[list[Ref], None]:
        sources, occupations = moments.sources()
        plan = executor.share(plan_weighting(moments.species, occupations))
        spans = zip(sources, pairwise(moments.edges), strict=True)
        return executor.keep("Counting", build_block, [(s, plan, *span) for s, span in spans]), None

    blocks, _ = moments.stage("cells", moments.edges, make)
    matrix = AssociationMatrix(blocks, moments.edges, tuple(moments.species))
    return merge_blocks(matrix, moments.core_rows, executor)


def plan_weighting(species: Sequence[Species], occupations: Iterable[np.ndarray]) -> Plan:
    """How counts become cells, given how often each species' column words occur."""
    pairs = zip(species, occupations, strict=True)
    return tuple((one.contexts, one.weighting(total)) for one, total in pairs)


def build_block(source: Source, plan: Plan, first: int, last: int) -> RowBlock:
    """The cells of rows `first` up to `last`."""
    contexts, weightings = zip(*plan, strict=True)
    return RowBlock.of(map(weigh_rows, read_block(source, contexts, first, last), weightings))


def merge_blocks(
    matrix: AssociationMatrix, core_rows: int, executor: Executor
) -> AssociationMatrix:
    """The same matrix in fewer blocks. One still ends where the core does.

    A product reads the whole dense matrix once for each block, so small blocks spend most of their
    time waiting for memory.
    """
    step = "Joining blocks"
    sizes = list(executor.collect(step, _size, [(block,) for block in matrix.blocks]))
    rows = np.array(matrix.edges[:-1])
    keys = np.cumsum(sizes) // _CELLS_IN_MERGED_BLOCK + rows // MOST_ROWS_IN_BLOCK
    cuts = [*np.flatnonzero(np.diff(keys + (rows >= core_rows), prepend=-1)).tolist(), len(sizes)]
    tasks = [(matrix.blocks[first:last],) for first, last in pairwise(cuts)]
    edges = [matrix.edges[cut] for cut in cuts]
    return AssociationMatrix(executor.keep(step, _merge, tasks), edges, matrix.species)


def _size(block: RowBlock) -> int:
    return sum(len(part.columns) for part in block.cells)


def _merge(blocks: Iterable[RowBlock]) -> RowBlock:
    cells, squares = zip(*((block.cells, block.squares) for block in blocks), strict=True)
    by_species = zip(*cells, strict=True)
    return RowBlock(tuple(map(stack, by_species)), tuple(np.sum(squares, axis=0).tolist()))
