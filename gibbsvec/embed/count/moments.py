"""The second moments of a corpus, ready to be read a block of rows at a time.

Where the corpus's index fits in memory, a block is counted when it is read, so raw counts are never
kept. Otherwise the corpus is cut into segments, which are runs of shards whose index does fit. Each
is counted on one machine, and a block is the sum of the segments' counts.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import cast

import numpy as np

from gibbsvec.corpus.shard import Shard
from gibbsvec.embed.count.adding import add_rows, compact, count_in_runs
from gibbsvec.embed.count.blocks import block_edges, even_cuts
from gibbsvec.embed.count.indexing import Contexts, ShardIndex, index_shard, index_tasks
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
    counts: tuple[SparseRows, ...]  # for each species


Source = Sequence[Sequence[ShardIndex]] | Sequence[SegmentCounts]
"""What a block is read from: each shard's index of each species, or each segment's counts."""


def read_block(
    source: Source, contexts: Sequence[Contexts], first: int, last: int
) -> Iterator[SparseRows]:
    """Each species' counts of rows `first` up to `last`."""
    for species, one in enumerate(contexts):
        if isinstance(source[0], SegmentCounts):
            parts = (
                compact(part.counts[species].between(first - part.first, last - part.first))
                for part in cast(Sequence[SegmentCounts], source)
            )
            yield add_rows(parts, one.n_columns)
        else:
            shards = cast(Sequence[Sequence[ShardIndex]], source)
            yield count_in_runs([indexes[species] for indexes in shards], one, first, last)


@dataclass(frozen=True)
class SecondMoments:
    """Σ_s w_s N_sj N_sk for each word j and column k. No work is done before `sources`."""

    weighed: WeighedCorpus
    species: Sequence[Species]
    core_rows: int  # a block ends here
    seed: int
    executor: Executor
    stage: Stage = unsaved

    @cached_property
    def contexts(self) -> tuple[Contexts, ...]:
        return tuple(one.contexts for one in self.species)

    @cached_property
    def edges(self) -> list[int]:
        """Block i holds the rows `edges[i]` up to `edges[i + 1]`."""
        return block_edges(self.weighed.vocabulary.counts, self.core_rows, self.contexts)

    def sources(self) -> tuple[list[Ref], list[np.ndarray]]:
        """A `Source` for each block, and for each species the weighted counts of its words."""
        executor, segments = self.executor, self._segments()
        if len(segments) == 1:
            indexes, occupations = self._index("Indexing", self._index_tasks)
            return [executor.bundle(indexes)] * (len(self.edges) - 1), occupations

        sources: list[list[Ref]] = [[] for _ in self.edges[1:]]
        occupations = [np.zeros(one.n_words) for one in self.contexts]
        rounds = range(0, len(segments), executor.machines)  # a segment for each machine
        for number, first in enumerate(rounds, 1):
            spans = segments[first : first + executor.machines]
            count = partial(self._count, f"Counting, part {number} of {len(rounds)}", spans)
            counted, (firsts, parts) = self.stage(f"{SEGMENT_STAGE}{number}", spans, count)
            unclaimed = iter(counted)
            for rows in firsts:
                own = [*islice(unclaimed, len(rows))]
                for source, row in zip(sources, self.edges, strict=False):
                    source.append(own[bisect_right(rows, row) - 1])
            occupations = [total + part for total, part in zip(occupations, parts, strict=True)]
        return sources, occupations

    @cached_property
    def _index_tasks(self) -> list[Task]:
        corpus, vocabulary, boundary = self.weighed
        shared = map(self.executor.share, (vocabulary, self.contexts))
        return index_tasks(corpus, boundary, *shared, self.seed)

    def _segments(self) -> list[tuple[int, int]]:
        """Ranges of shards: as few as fit, of about equal size, and as many for each machine."""
        executor, radii = self.executor, tuple(one.radius for one in self.contexts)
        tasks = [(shard, radii, self.weighed.boundary) for shard in self.weighed.corpus.shards]
        sizes = np.cumsum(list(executor.collect("Indexing", _index_bytes, tasks)))
        largest = np.diff(sizes, prepend=0).max()
        room = max(_ROOM_FOR_INDEX * executor.room - largest, largest)
        n_segments = int(np.ceil(sizes[-1] / room / executor.machines)) * executor.machines
        cuts = np.searchsorted(sizes, np.arange(1, n_segments) * sizes[-1] / n_segments, "right")
        return list(pairwise(sorted({0, *cuts.tolist(), len(sizes)})))

    def _index(self, step: str, tasks: list[Task]) -> tuple[list[Ref], list[np.ndarray]]:
        indexes = self.executor.keep(step, index_shard, tasks)
        n_words = tuple(one.n_words for one in self.contexts)
        occupations = [np.zeros(size) for size in n_words]
        for parts in self.executor.collect(step, _occupations, [(i, n_words) for i in indexes]):
            for total, part in zip(occupations, parts, strict=True):
                total += part
        return indexes, occupations

    def _count(
        self, step: str, spans: list[tuple[int, int]]
    ) -> tuple[list[Ref], tuple[list[list[int]], list[np.ndarray]]]:
        """All `SegmentCounts` of some segments, their first rows by segment, and occupations."""
        executor, edges = self.executor, self.edges
        indexes, occupations = self._index(step, self._index_tasks[spans[0][0] : spans[-1][1]])
        contexts, tasks, firsts = executor.share(self.contexts), [], []
        for first, last in spans:
            bundle, indexes = executor.bundle(indexes[: last - first]), indexes[last - first :]
            [tokens] = executor.collect(step, _block_tokens, [(bundle, np.array(edges, np.int32))])
            rows = [edges[cut] for cut in even_cuts(tokens, np.diff(edges), self.contexts)]
            tasks += [(bundle, contexts, *span) for span in pairwise(rows)]
            firsts.append(rows[:-1])
        return executor.keep(step, _count_rows, tasks), (firsts, occupations)


def _count_rows(
    shards: Source, contexts: tuple[Contexts, ...], first: int, last: int
) -> SegmentCounts:
    return SegmentCounts(first, tuple(map(compact, read_block(shards, contexts, first, last))))


def _index_bytes(shard: Shard, radii: tuple[int, ...], boundary: int) -> int:
    """The size of the shard's index if subsampling kept every token."""
    per_token = 6 if shard.weights is None else 10
    n_microstates = int(np.count_nonzero(shard.breaks >= boundary))
    unpadded = per_token * len(shard.tokens) + 8 * len(shard.words)
    return len(radii) * unpadded + 2 * sum(radii) * n_microstates


def _occupations(indexes: Sequence[ShardIndex], n_words: tuple[int, ...]) -> list[np.ndarray]:
    return [index.occupation(size) for index, size in zip(indexes, n_words, strict=True)]


def _block_tokens(shards: Iterable[Sequence[ShardIndex]], edges: np.ndarray) -> np.ndarray:
    """The tokens of each block of rows, in the species that keeps most."""
    tokens = np.zeros(len(edges) - 1, np.int64)
    for indexes in shards:
        tokens += np.max([np.diff(one.starts[one.rows.searchsorted(edges)]) for one in indexes], 0)
    return tokens
