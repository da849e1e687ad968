"""Counting a corpus whose index does not fit in one machine's memory.

A segment is a run of shards whose index does fit. Each is indexed and counted on one machine, in
bands of rows, and only its counts are kept.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.shard import Corpus, Shard
from gibbsvec.embed.adding import add_rows, compact, count_in_runs
from gibbsvec.embed.blocks import even_cuts
from gibbsvec.embed.indexing import Contexts, ShardIndex, index_shard
from gibbsvec.embed.sparse import SparseRows
from gibbsvec.runtime.executor import Executor, Ref, Task

_ROOM_FOR_INDEX = 0.9


@dataclass(frozen=True)
class Band:
    """One segment's counts of the rows from `first` on."""

    first: int
    counts: tuple[SparseRows, ...]  # for each species


@dataclass(frozen=True)
class SegmentCounts:
    """Band i holds the rows from `firsts[i]`, and whole blocks only."""

    bands: list[Ref]
    firsts: list[int]

    def band_of(self, row: int) -> Ref:
        return self.bands[bisect_right(self.firsts, row) - 1]


def plan_segments(
    corpus: Corpus, contexts: Sequence[Contexts], boundary: int, executor: Executor
) -> list[tuple[int, int]]:
    """Ranges of shards: as few as fit, of about equal size, and as many for each machine."""
    radii = tuple(one.radius for one in contexts)
    tasks = [(shard, radii, boundary) for shard in corpus.shards]
    sizes = np.cumsum(list(executor.collect("Indexing", _index_bytes, tasks)))
    largest = np.diff(sizes, prepend=0).max()
    room = max(_ROOM_FOR_INDEX * executor.room - largest, largest)
    n_segments = int(np.ceil(sizes[-1] / room / executor.machines)) * executor.machines
    cuts = np.searchsorted(sizes, np.arange(1, n_segments) * sizes[-1] / n_segments, "right")
    return list(pairwise(sorted({0, *cuts.tolist(), len(sizes)})))


def _index_bytes(shard: Shard, radii: tuple[int, ...], boundary: int) -> int:
    """The size of the shard's index if subsampling kept every token."""
    per_token = 6 if shard.weights is None else 10
    n_microstates = int(np.count_nonzero(shard.breaks >= boundary))
    unpadded = per_token * len(shard.tokens) + 8 * len(shard.words)
    return len(radii) * unpadded + 2 * sum(radii) * n_microstates


def count_segments(
    tasks: list[list[Task]],
    contexts: tuple[Contexts, ...],
    shared_contexts: Ref,
    edges: list[int],
    executor: Executor,
    step: str,
) -> tuple[list[Ref], tuple[list[list[int]], list[np.ndarray]]]:
    """Count some segments at once, given `index_shard`'s tasks for each.

    Returns all their bands, then each segment's `SegmentCounts.firsts`, and `sum_occupations`.
    """
    indexes = executor.keep(step, index_shard, [task for segment in tasks for task in segment])
    occupations = sum_occupations(indexes, contexts, executor, step)
    band_tasks, firsts, edge_array = [], [], np.array(edges, np.int32)
    for segment in tasks:
        bundle, indexes = executor.bundle(indexes[: len(segment)]), indexes[len(segment) :]
        [tokens] = executor.collect(step, _block_tokens, [(bundle, edge_array)])
        rows = [edges[cut] for cut in even_cuts(tokens, np.diff(edges), contexts)]
        band_tasks += [(bundle, shared_contexts, *span) for span in pairwise(rows)]
        firsts.append(rows[:-1])
    return executor.keep(step, _count_band, band_tasks), (firsts, occupations)


def sum_occupations(
    indexes: list[Ref], contexts: Sequence[Contexts], executor: Executor, step: str
) -> list[np.ndarray]:
    """For each species, the weighted count of each of its column words."""
    n_words = tuple(one.n_words for one in contexts)
    occupations = [np.zeros(size) for size in n_words]
    for parts in executor.collect(step, _occupations, [(index, n_words) for index in indexes]):
        for total, part in zip(occupations, parts, strict=True):
            total += part
    return occupations


def _occupations(indexes: Sequence[ShardIndex], n_words: tuple[int, ...]) -> list[np.ndarray]:
    return [index.occupation(size) for index, size in zip(indexes, n_words, strict=True)]


def _block_tokens(shards: Iterable[Sequence[ShardIndex]], edges: np.ndarray) -> np.ndarray:
    """The tokens of each block of rows, in the species that keeps most."""
    tokens = np.zeros(len(edges) - 1, np.int64)
    for indexes in shards:
        tokens += np.max([np.diff(one.starts[one.rows.searchsorted(edges)]) for one in indexes], 0)
    return tokens


def _count_band(
    shards: Iterable[Sequence[ShardIndex]], contexts: tuple[Contexts, ...], first: int, last: int
) -> Band:
    by_species = zip(zip(*shards, strict=True), contexts, strict=True)
    return Band(first, tuple(compact(count_in_runs(*both, first, last)) for both in by_species))


def add_bands(
    bands: Iterable[Band], species: int, n_columns: int, first: int, last: int
) -> SparseRows:
    """One species' counts of rows `first` up to `last`, given each segment's band that has them."""
    parts = (band.counts[species].between(first - band.first, last - band.first) for band in bands)
    return add_rows(map(compact, parts), n_columns)
