"""The second moments of a corpus, ready to be read a block of rows at a time.

Where the corpus's index fits in memory, a block is counted when it is read, so raw counts are never
kept. Otherwise the corpus is cut into segments, which are runs of shards whose index does fit. Each
is counted on one machine, and a block is the sum of the segments' counts.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import cast

import numpy as np

from gibbsvec.embed.count.adding import add_rows, compact, count_in_runs
from gibbsvec.embed.count.blocks import even_cuts
from gibbsvec.embed.count.indexing import (
    Contexts,
    NumberedShard,
    ShardIndex,
    index_shard,
    index_tasks,
)
from gibbsvec.embed.count.sparse import SparseRows
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.resuming import SEGMENT_STAGE, Stage, unsaved
from gibbsvec.execution.executor import Executor, Ref, Task

_ROOM_FOR_INDEX = 0.9


@dataclass(frozen=True)
class SegmentCounts:
    """One segment's counts of whole blocks, from row `first` on."""

    first: int
    counts: SparseRows


Source = Sequence[ShardIndex] | Sequence[SegmentCounts]
"""What a block is read from: each shard's index, or each segment's counts."""


def read_block(source: Source, contexts: Contexts, first: int, last: int) -> SparseRows:
    """The counts of rows `first` up to `last`."""
    if isinstance(source[0], ShardIndex):
        return count_in_runs(list(cast(Sequence[ShardIndex], source)), contexts, first, last)
    parts = (
        compact(part.counts.between(first - part.first, last - part.first))
        for part in cast(Sequence[SegmentCounts], source)
    )
    return add_rows(parts, contexts.n_columns)


@dataclass(frozen=True)
class SecondMoments:
    """Σ_s w_s N_sj N_sk for each word j and column k. No work is done before `sources`."""

    weighed: WeighedCorpus
    species: Sequence[Species]
    seed: int
    executor: Executor
    stage: Stage = unsaved
    frees_corpus: bool = False  # as soon as it can be spared

    def sources(self, species: Species, edges: list[int]) -> tuple[list[Ref], np.ndarray]:
        """A `Source` for each block between `edges`, and the weighted counts of column words."""
        segments = self._segments(species.contexts)
        if len(segments) == 1:
            indexes, occupation = self._index("Indexing", species.contexts, *segments[0])
            sources = [self.executor.bundle(indexes)] * (len(edges) - 1)
        else:
            sources, occupation = self._count_segments(species, segments, edges)
        if self.frees_corpus and species is self.species[-1]:
            self._tasks.clear()
        return sources, occupation

    @cached_property
    def _tasks(self) -> list[Task]:
        tasks = index_tasks(self.weighed, self.executor)
        if self.frees_corpus:
            self.weighed.corpus.shards.clear()
        return tasks

    def _segments(self, contexts: Contexts) -> list[tuple[int, int]]:
        """Ranges of shards: as few as fit, of about equal size, and as many for each machine."""
        executor = self.executor
        tasks = [(shard, contexts.radius) for _, shard, *_ in self._tasks]
        sizes = np.cumsum(list(executor.collect("Indexing", _index_bytes, tasks)))
        largest = np.diff(sizes, prepend=0).max()
        room = max(_ROOM_FOR_INDEX * executor.room - largest, largest)
        n_segments = int(np.ceil(sizes[-1] / room / executor.machines)) * executor.machines
        cuts = np.searchsorted(sizes, np.arange(1, n_segments) * sizes[-1] / n_segments, "right")
        return list(pairwise(sorted({0, *cuts.tolist(), len(sizes)})))

    def _index(
        self, step: str, contexts: Contexts, first: int, last: int
    ) -> tuple[list[Ref], np.ndarray]:
        executor = self.executor
        shared = executor.share(contexts), self.seed
        tasks = [(*task, *shared) for task in self._tasks[first:last]]
        indexes = executor.keep(step, index_shard, tasks)
        tasks = [(index, contexts.n_words) for index in indexes]
        occupation = np.zeros(contexts.n_words)
        return indexes, sum(executor.collect(step, ShardIndex.occupation, tasks), occupation)

    def _count_segments(
        self, species: Species, segments: list[tuple[int, int]], edges: list[int]
    ) -> tuple[list[Ref], np.ndarray]:
        """In rounds of one segment for each machine. A work folder keeps each round."""
        sources: list[list[Ref]] = [[] for _ in edges[1:]]
        occupation, machines = np.zeros(species.contexts.n_words), self.executor.machines
        rounds = range(0, len(segments), machines)
        for number, first in enumerate(rounds, 1):
            spans = segments[first : first + machines]
            step = f"Counting, part {number} of {len(rounds)} of the {species.name}"
            counted, (firsts, part) = self.stage(
                f"{SEGMENT_STAGE}{species.name}-{number}",
                [spans, edges],
                partial(self._count_round, step, species.contexts, spans, edges),
            )
            unclaimed = iter(counted)
            for rows in firsts:
                own = [*islice(unclaimed, len(rows))]
                for source, row in zip(sources, edges, strict=False):
                    source.append(own[bisect_right(rows, row) - 1])
            occupation += part
        return sources, occupation

    def _count_round(
        self, step: str, contexts: Contexts, spans: list[tuple[int, int]], edges: list[int]
    ) -> tuple[list[Ref], tuple[list[list[int]], np.ndarray]]:
        """All `SegmentCounts` of some segments, their first rows by segment, and the occupation."""
        executor = self.executor
        indexes, occupation = self._index(step, contexts, spans[0][0], spans[-1][1])
        shared, tasks, firsts = executor.share(contexts), [], []
        for first, last in spans:
            bundle, indexes = executor.bundle(indexes[: last - first]), indexes[last - first :]
            [tokens] = executor.collect(step, _block_tokens, [(bundle, np.array(edges, np.int32))])
            rows = [edges[cut] for cut in even_cuts(tokens, np.diff(edges), [contexts])]
            tasks += [(bundle, shared, *span) for span in pairwise(rows)]
            firsts.append(rows[:-1])
        return executor.keep(step, _count_rows, tasks), (firsts, occupation)


def _count_rows(indexes: Source, contexts: Contexts, first: int, last: int) -> SegmentCounts:
    return SegmentCounts(first, compact(read_block(indexes, contexts, first, last)))


def _index_bytes(shard: NumberedShard, radius: int) -> int:
    """The size of the shard's index if subsampling kept every token."""
    per_token = 10 if len(shard.weights) else 6
    return per_token * len(shard.tokens) + 8 * len(shard.rows) + 2 * radius * len(shard.starts)


def _block_tokens(indexes: Iterable[ShardIndex], edges: np.ndarray) -> np.ndarray:
    parts = (np.diff(index.starts[index.rows.searchsorted(edges)]) for index in indexes)
    return sum(parts, np.zeros(len(edges) - 1, np.int64))
