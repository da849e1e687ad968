"""Second moments to the association matrix, in blocks of rows that an executor keeps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gibbsvec.embed.count.blocks import MOST_ROWS_IN_BLOCK, block_edges
from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.count.moments import SecondMoments, Source, read_block
from gibbsvec.embed.count.sparse import Cells, stack
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.count.weighting import Weighting, weigh_rows
from gibbsvec.execution.executor import Executor, Ref, Task

RowBlock = tuple[Cells, ...]
"""Consecutive rows of the matrix, for each species."""

_CELLS_IN_JOINED_BLOCK = 2_000_000


@dataclass(frozen=True)
class AssociationMatrix:
    """A row for each word. Block i holds the rows `edges[i]` up to `edges[i + 1]`."""

    blocks: list[Ref]
    edges: list[int]
    species: Sequence[Species]


def associate(moments: SecondMoments, ends: Sequence[int]) -> AssociationMatrix:
    """Count and normalise, in blocks of which one ends at each of the rows `ends`.

    The result does not depend on the memory, threads or machines.
    """
    contexts = [one.contexts for one in moments.species]
    edges = block_edges(moments.weighed.vocabulary.counts, contexts, ends)

    def make() -> tuple[list[Ref], list[int]]:
        # One species at a time, so that only one index is held.
        by_species = [_count_species(moments, one, edges) for one in moments.species]
        return join_blocks(by_species, edges, ends, moments.executor)

    return AssociationMatrix(*moments.stage("cells", [edges, ends], make), moments.species)


def _count_species(moments: SecondMoments, species: Species, edges: list[int]) -> list[Ref]:
    sources, occupation = moments.sources(species, edges)
    shared = [*map(moments.executor.share, (species.contexts, species.weighting(occupation)))]
    tasks = [
        (source, *shared, *span) for source, span in zip(sources, pairwise(edges), strict=True)
    ]
    return moments.executor.keep("Counting", count_cells, tasks)


def count_cells(
    source: Source, contexts: Contexts, weighting: Weighting, first: int, last: int
) -> Cells:
    """One species' cells of rows `first` up to `last`."""
    return weigh_rows(read_block(source, contexts, first, last), weighting)


def join_blocks(
    by_species: list[list[Ref]], edges: list[int], ends: Sequence[int], executor: Executor
) -> tuple[list[Ref], list[int]]:
    """Each species' `Cells`, which are used up, as fewer `RowBlock`s; and the edges of those.

    A product reads the whole dense matrix once for each block, so small blocks spend most of their
    time waiting for memory.
    """
    step = "Joining blocks"
    sizes = list(executor.collect(step, _size, list(zip(*by_species, strict=True))))
    cuts, size = [0], 0
    for block, (row, next_row) in enumerate(pairwise(edges)):
        is_full = size >= _CELLS_IN_JOINED_BLOCK or next_row - edges[cuts[-1]] > MOST_ROWS_IN_BLOCK
        if block and (is_full or row in ends):
            cuts.append(block)
            size = 0
        size += sizes[block]
    cuts.append(len(sizes))

    def tasks() -> Iterator[Task]:
        for n_blocks in np.diff(cuts):
            yield tuple([blocks.pop(0) for _ in range(n_blocks)] for blocks in by_species)

    return executor.keep(step, _join, tasks()), [edges[cut] for cut in cuts]


def _size(*block: Cells) -> int:
    return sum(len(cells.levels.columns) for cells in block)


def _join(*by_species: Iterable[Cells]) -> RowBlock:
    return tuple(stack(list(blocks)) for blocks in by_species)
