"""A corpus to the weighted word-by-context matrix, in blocks of rows that an executor keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice, pairwise

import numpy as np

from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.adding import count_in_runs
from gibbsvec.embed.blocks import block_edges
from gibbsvec.embed.indexing import Contexts, ShardIndex, index_shard, index_tasks
from gibbsvec.embed.resuming import SEGMENT_STAGE, Stage, unsaved
from gibbsvec.embed.segments import (
    Band,
    SegmentCounts,
    add_bands,
    count_segments,
    plan_segments,
    sum_occupations,
)
from gibbsvec.embed.settings import Recipe
from gibbsvec.embed.sparse import SparseRows
from gibbsvec.embed.species import Species
from gibbsvec.embed.weighting import Weighting, weigh_rows
from gibbsvec.runtime.executor import Executor, Ref, Task

Plan = tuple[tuple[Contexts, Weighting], ...]
"""For each species, what is counted and how it is weighted."""


@dataclass(frozen=True)
class Block:
    """Consecutive rows of the matrix."""

    cells: tuple[SparseRows, ...]  # for each species
    squares: tuple[float, ...]  # the sum of each species' squared cells

    @classmethod
    def of(cls, by_species: Iterable[tuple[SparseRows, float]]) -> "Block":
        return cls(*zip(*by_species, strict=True))


@dataclass(frozen=True)
class Cells:
    """Block i holds the rows `edges[i]` up to `edges[i + 1]`."""

    blocks: list[Ref]
    edges: list[int]
    species: tuple[Species, ...]


def build_cells(
    corpus: Corpus,
    vocabulary: Vocabulary,
    species: Sequence[Species],
    executor: Executor,
    *,
    boundary: int,
    seed: int,
    recipe: Recipe,
    stage: Stage = unsaved,
) -> Cells:
    """Count and weight. The result does not depend on the memory, threads or machines."""
    contexts = tuple(one.contexts for one in species)
    edges = block_edges(vocabulary.counts, recipe.core_rows, contexts)
    shared_contexts = executor.share(contexts)
    tasks = index_tasks(corpus, boundary, executor.share(vocabulary), shared_contexts, seed)
    counter = _Counter(species, contexts, shared_contexts, tasks, edges, recipe, executor)
    made_from = [boundary, seed, asdict(recipe), edges]

    def make() -> tuple[list[Ref], None]:
        segments = plan_segments(corpus, contexts, boundary, executor)
        if len(segments) == 1:
            return counter.count_whole(), None
        return counter.count_by_segment(segments, stage, made_from), None

    blocks, _ = stage("cells", made_from, make)
    return Cells(blocks, edges, tuple(species))


@dataclass(frozen=True)
class _Counter:
    species: Sequence[Species]
    contexts: tuple[Contexts, ...]
    shared_contexts: Ref
    index_tasks: list[Task]
    edges: list[int]
    recipe: Recipe
    executor: Executor

    def count_whole(self) -> list[Ref]:
        """Each block is weighted as it is counted, so raw counts are never kept."""
        executor = self.executor
        indexes = executor.keep("Indexing", index_shard, self.index_tasks)
        plan = self._share_plan(sum_occupations(indexes, self.contexts, executor, "Indexing"))
        bundle = executor.bundle(indexes)
        tasks = [(bundle, plan, *span) for span in pairwise(self.edges)]
        return executor.keep("Counting", build_block, tasks)

    def count_by_segment(
        self, segments: list[tuple[int, int]], stage: Stage, made_from: list[object]
    ) -> list[Ref]:
        """In rounds of one segment for each machine. Then each block's counts are added."""
        executor, counted = self.executor, []
        occupations = [np.zeros(one.n_words) for one in self.contexts]
        rounds = range(0, len(segments), executor.machines)
        for number, first in enumerate(rounds, 1):
            spans = segments[first : first + executor.machines]
            count = partial(
                count_segments,
                [self.index_tasks[slice(*span)] for span in spans],
                *(self.contexts, self.shared_contexts, self.edges, executor),
                f"Counting, part {number} of {len(rounds)}",
            )
            bands, (firsts, parts) = stage(f"{SEGMENT_STAGE}{number}", [made_from, spans], count)
            unclaimed = iter(bands)
            counted += [SegmentCounts([*islice(unclaimed, len(rows))], rows) for rows in firsts]
            occupations = [total + part for total, part in zip(occupations, parts, strict=True)]
        plan = self._share_plan(occupations)
        tasks = [
            ([segment.band_of(first) for segment in counted], plan, first, last)
            for first, last in pairwise(self.edges)
        ]
        return executor.keep("Adding counts", _add_block, tasks)

    def _share_plan(self, occupations: list[np.ndarray]) -> Ref:
        pairs = zip(self.species, occupations, strict=True)
        plan = tuple((one.contexts, one.weighting(total, self.recipe)) for one, total in pairs)
        return self.executor.share(plan)


def build_block(shards: Iterable[Sequence[ShardIndex]], plan: Plan, first: int, last: int) -> Block:
    """Rows `first` up to `last`, from each shard's index of each species."""
    by_species = zip(zip(*shards, strict=True), plan, strict=True)
    return Block.of(
        weigh_rows(count_in_runs(indexes, contexts, first, last), weighting)
        for indexes, (contexts, weighting) in by_species
    )


def _add_block(bands: Sequence[Band], plan: Plan, first: int, last: int) -> Block:
    return Block.of(
        weigh_rows(add_bands(bands, species, contexts.n_columns, first, last), weighting)
        for species, (contexts, weighting) in enumerate(plan)
    )
