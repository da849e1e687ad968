"""A word's vector as a sum of shares, one for each group of text.

A cell of the whole corpus is divided among the groups as their counts are, so group g's share of
word j is

    Σ_k (count_jkg / count_jk) · cell_jk · column_k

The shares add up to the model's vector before letters. Giving the groups other weights, as a slice,
a kernel or a bootstrap does, is then a weighted sum, and nothing is counted again. Each occurrence
adds its own term, so fewer occurrences make a vector noisier but do not turn it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np

from gibbsvec.embed.count.adding import count_in_runs
from gibbsvec.embed.count.blocks import block_edges
from gibbsvec.embed.count.indexing import Contexts, ShardIndex, index_tasks
from gibbsvec.embed.count.sparse import Cells, SparseRows
from gibbsvec.embed.count.weighting import weigh_rows
from gibbsvec.embed.recipe import RECIPE
from gibbsvec.embed.studies.reweighting.folds import Groups
from gibbsvec.embed.studies.reweighting.occurrences import Occurrences, find_occurrences
from gibbsvec.embed.studies.reweighting.space import DividedRows
from gibbsvec.embed.studies.reweighting.study import Study
from gibbsvec.execution.executor import Task
from gibbsvec.runtime.kernels import kernel
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import run_ahead

Result = TypeVar("Result")

_VALUES_IN_BLOCK = 4_000_000
_SHIFT_WORDS = 1000


@dataclass(frozen=True)
class Shares:
    """Some words in each group. Over the whole corpus, a word's vectors add up to a unit vector."""

    rows: np.ndarray
    vectors: np.ndarray  # float32 (words, groups, dimensions)
    fractions: np.ndarray  # (words, groups): of the word's weighted occurrences
    whole: np.ndarray  # (words, dimensions): that unit vector, or zero for a word with no contexts


class WordIndex:
    """Where the words `rows`, ascending, occur. It finds their shares under any grouping."""

    def __init__(self, study: Study, rows: np.ndarray) -> None:
        self.study, self.rows = study, rows
        self._species = species = study.space.species
        tasks = index_tasks(study.weighed, study.microstates.executor)
        self._by_species, occupations = zip(
            *(self._find(tasks, it.contexts) for it in species), strict=True
        )
        self._weightings = [it.weighting(n) for it, n in zip(species, occupations, strict=True)]
        self._every = self._by_species[0]  # with no occurrence thinned out
        if (keep := species[0].contexts.keep).min() < 1:
            self._every, _ = self._find(tasks, Contexts((1,), (1.0,), 1, np.ones_like(keep)))

    def counts(self, rows: np.ndarray, groups: Groups) -> np.ndarray:
        """How often each of `rows` occurs in each group."""
        totals = np.zeros(len(rows) * (groups.count + 1), np.int64)
        for index in self._grouped(self._narrowed(self._every, rows), groups):
            totals[index.rows] += np.diff(index.starts)
        return totals.reshape(len(rows), -1)[:, :-1]

    def support(self, units: np.ndarray) -> np.ndarray:
        """For each word, (Σ n)² / Σ n² over its counts n in the units, given each microstate's."""
        keys = [
            np.repeat(shard.index.rows.astype(np.int64) << 32, np.diff(shard.index.starts))
            | units[shard.microstates]
            for shard in self._every
        ]
        pairs, counts = np.unique(np.concatenate(keys), return_counts=True)
        return np.bincount(pairs >> 32, counts) ** 2 / np.bincount(pairs >> 32, counts**2)

    def shares(self, rows: np.ndarray, groups: Groups, shifts: np.ndarray | None = None) -> Shares:
        """The shares of a few words, all at once."""
        blocks = self.map_shares(lambda it: tuple(vars(it).values()), rows, groups, shifts)
        return Shares(*map(np.concatenate, zip(*blocks, strict=True)))

    def map_shares(
        self,
        function: Callable[[Shares], Result],
        rows: np.ndarray,
        groups: Groups,
        shifts: np.ndarray | None = None,
    ) -> Iterator[Result]:
        """`function` of the shares of `rows`, a block at a time, less each group's `shifts`."""
        space, width = self.study.space, groups.count + 1  # the last holds the text in no group
        contexts, dim = [one.contexts for one in self._species], space.model.dim
        counts = self.study.vocabulary.counts[rows]
        narrowed = [self._narrowed(shards, rows) for shards in self._by_species]
        grouped = [self._grouped(shards, groups) for shards in narrowed]
        every = grouped[0]
        if self._every is not self._by_species[0]:
            every = self._grouped(self._narrowed(self._every, rows), groups)
        weights = np.zeros((len(rows), width))
        for index in every:
            weights += index.occupation(weights.size).reshape(-1, width)
        fractions = weights / weights.sum(axis=1, keepdims=True)

        def block(first: int, last: int) -> Result:
            totals = [
                count_in_runs([one.index for one in shards], around, first, last)
                for shards, around in zip(narrowed, contexts, strict=True)
            ]
            parts = [
                count_in_runs(shards, around, first * width, last * width)
                for shards, around in zip(grouped, contexts, strict=True)
            ]

            def add_product(at: int, cells: Cells, columns: np.ndarray, out: np.ndarray) -> None:
                total, levels, part = map(_arrays, (totals[at], cells.levels, parts[at]))
                _add_shares(*total, *levels, cells.steps, *part, columns, out)

            own, cells = fractions[first:last], tuple(map(weigh_rows, totals, self._weightings))
            divided = DividedRows(cells, own.astype(np.float32), add_product)
            vectors = space.shares(divided)
            whole, vectors, own = vectors.sum(axis=1), vectors[:, :-1], own[:, :-1]
            if shifts is not None:
                vectors -= (divided.fractions[:, :-1] * whole.any(axis=1)[:, None])[
                    ..., None
                ] * shifts
            return function(Shares(rows[first:last], vectors, own, whole))

        ends = range(0, len(rows), max(_VALUES_IN_BLOCK // (width * dim), 1))
        edges = block_edges(counts, contexts, ends)
        found = run_ahead(block, pairwise(edges), self.study.threads)
        return track(found, "Reweighting", len(edges) - 1)

    def shifts(self, groups: Groups) -> np.ndarray:
        """How far the average word in each group lies from its place in the whole corpus.

        An era or a genre moves all its words one way. Left in, that would raise every cosine in an
        unusual slice. It is measured on a sample of the reliable words.
        """

        def add_up(shares: Shares) -> tuple[np.ndarray, np.ndarray]:
            moved = shares.vectors.sum(axis=0) - shares.fractions.T @ shares.whole
            return moved, shares.fractions.sum(axis=0)

        reliable = self.study.vocabulary.counts[self.rows] >= RECIPE.reliable_count
        rows = self.rows[: max(np.count_nonzero(reliable), _SHIFT_WORDS)]
        step = -(-len(rows) // _SHIFT_WORDS)
        sums = self.map_shares(add_up, rows[step // 2 :: step], groups)
        moved, fractions = map(sum, zip(*sums, strict=True))
        return (moved / np.where(fractions > 0, fractions, 1)[:, None]).astype(np.float32)

    def _find(self, tasks: list[Task], contexts: Contexts) -> tuple[list[Occurrences], np.ndarray]:
        study = self.study
        states, share = study.microstates, study.microstates.executor.share
        shared = share(contexts), study.settings.seed, share(self.rows)
        tasks = [(*task, *shared, own) for task, own in zip(tasks, states.by_shard, strict=True)]
        shards, occupation = [], np.zeros(contexts.n_words)
        for found, own_occupation in states.executor.collect("Indexing", find_occurrences, tasks):
            shards.append(found)
            occupation += own_occupation
        return shards, occupation

    def _narrowed(self, shards: list[Occurrences], rows: np.ndarray) -> list[Occurrences]:
        if len(rows) == len(self.rows):
            return shards
        numbers = self.rows.searchsorted(rows)
        return [*run_ahead(Occurrences.of_rows, [(s, numbers) for s in shards], self.study.threads)]

    def _grouped(self, shards: list[Occurrences], groups: Groups) -> list[ShardIndex]:
        width = groups.count + 1
        numbers = groups.of_microstates % width
        tasks = [(shard, numbers, width) for shard in shards]
        return [*run_ahead(Occurrences.grouped, tasks, self.study.threads)]


def _arrays(rows: SparseRows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return rows.starts, rows.columns, rows.values


@kernel
def _add_shares(
    total_starts: np.ndarray,
    total_columns: np.ndarray,
    totals: np.ndarray,
    cell_starts: np.ndarray,
    cell_columns: np.ndarray,
    levels: np.ndarray,
    steps: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    column_vectors: np.ndarray,
    shares: np.ndarray,
) -> None:
    per_count, n_groups = np.zeros(len(column_vectors)), shares.shape[1]
    for row in range(len(shares)):
        for cell in range(cell_starts[row], cell_starts[row + 1]):
            per_count[cell_columns[cell]] = levels[cell] * steps[row]
        for cell in range(total_starts[row], total_starts[row + 1]):
            per_count[total_columns[cell]] /= totals[cell]
        for group in range(n_groups):
            share, at = shares[row, group], row * n_groups + group
            for cell in range(starts[at], starts[at + 1]):
                factor = np.float32(per_count[columns[cell]] * counts[cell])
                if factor > 0:
                    vector = column_vectors[columns[cell]]
                    for axis in range(len(share)):
                        share[axis] += factor * vector[axis]
        for cell in range(cell_starts[row], cell_starts[row + 1]):
            per_count[cell_columns[cell]] = 0
