"""A corpus to the weighted word-by-context matrix, in blocks of rows that an executor keeps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.shard import Corpus
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.counting import count_rows
from gibbsvec.embed.indexing import Contexts, ShardIndex, index_shard, index_tasks
from gibbsvec.embed.settings import Recipe
from gibbsvec.embed.sparse import SparseRows
from gibbsvec.embed.species import Species
from gibbsvec.embed.weighting import Weighting, weigh_rows
from gibbsvec.runtime.executor import Executor, Ref

_FEWEST_TOKENS_IN_BLOCK = 100_000
_BLOCKS = 128
_MOST_ROWS_IN_BLOCK = 4096


@dataclass(frozen=True)
class Block:
    """Consecutive rows of the matrix."""

    cells: tuple[SparseRows, ...]  # for each species
    squares: np.ndarray  # (species, rows): sums of squared cells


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
) -> Cells:
    """Count and weight. Each block is weighted as it is counted, so raw counts are never kept."""
    species = tuple(species)
    contexts = tuple(one.contexts for one in species)
    shared = executor.share(vocabulary), executor.share(contexts), seed
    indexes = executor.keep("Indexing", index_shard, index_tasks(corpus, boundary, *shared))

    n_words = tuple(one.n_words for one in contexts)
    occupations = [np.zeros(size) for size in n_words]
    for parts in executor.collect("Indexing", _occupations, [(i, n_words) for i in indexes]):
        for total, part in zip(occupations, parts, strict=True):
            total += part
    weightings = [one.weighting(n, recipe) for one, n in zip(species, occupations, strict=True)]

    plan = executor.share(tuple(zip(contexts, weightings, strict=True)))
    edges = block_edges(vocabulary.counts, recipe.core_rows)
    tasks = [(indexes, plan, first, last) for first, last in pairwise(edges)]
    return Cells(executor.keep("Counting", build_block, tasks), edges, species)


def block_edges(counts: np.ndarray, core_rows: int) -> list[int]:
    """Blocks of similar cost that depend on the vocabulary alone. One ends where the core does."""
    costs = np.cumsum(counts)
    step = max(_FEWEST_TOKENS_IN_BLOCK, costs[-1] // _BLOCKS)
    by_cost = np.searchsorted(costs, np.arange(step, costs[-1], step))
    by_rows = range(0, len(counts), _MOST_ROWS_IN_BLOCK)
    return sorted({*by_cost.tolist(), *by_rows, min(core_rows, len(counts)), len(counts)})


def _occupations(indexes: Sequence[ShardIndex], n_words: tuple[int, ...]) -> list[np.ndarray]:
    return [index.occupation(size) for index, size in zip(indexes, n_words, strict=True)]


def build_block(
    shards: Iterable[Sequence[ShardIndex]],
    plan: tuple[tuple[Contexts, Weighting], ...],
    first: int,
    last: int,
) -> Block:
    """Rows `first` up to `last`, from each shard's index of each species."""
    cells, squares = zip(
        *(
            weigh_rows(count_rows(indexes, contexts, first, last), weighting)
            for indexes, (contexts, weighting) in zip(zip(*shards, strict=True), plan, strict=True)
        ),
        strict=True,
    )
    return Block(cells, np.array(squares))
