"""An inverted index of one shard: where each word occurs, and what stands around it."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.corpus.shard import Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.count.subsampling import thin_out
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.execution.executor import Executor, Task
from gibbsvec.runtime.kernels import kernel

BLANKS = 16
"""Gaps and words that are not columns become one of this many spare columns. With only one, each
addition to it would wait for the one before."""


@dataclass(frozen=True)
class Contexts:
    """What is counted around each token.

    The word at `offsets[i]` adds `weights[i]` to its column. With `by_offset`, a word has a column
    for each offset: word k at `offsets[i]` is column k·len(offsets) + i.
    """

    offsets: tuple[int, ...]
    weights: tuple[float, ...]
    n_words: int  # only the commonest words are columns
    keep: np.ndarray  # float32, the chance that subsampling keeps each word
    by_offset: bool = False
    keep_gaps: bool = False  # whether words outside the vocabulary still take up a place
    wraps: bool = False  # whether the other words share those columns: word k has k mod n_words

    @property
    def radius(self) -> int:
        return max(map(abs, self.offsets))

    @property
    def columns_per_word(self) -> int:
        return len(self.offsets) if self.by_offset else 1

    @property
    def n_columns(self) -> int:
        return self.n_words * self.columns_per_word


@dataclass(frozen=True)
class ShardIndex:
    """Word `rows[i]` stands at `places[starts[i]:starts[i + 1]]` of `stream`."""

    stream: np.ndarray  # uint16 kept words, with blanks between microstates
    rows: np.ndarray  # int32, ascending
    starts: np.ndarray  # int32
    places: np.ndarray  # uint32
    weights: np.ndarray  # float32 for each of `places`; empty when all are 1
    wraps: bool = False  # as in `Contexts`

    def occupation(self, n_words: int) -> np.ndarray:
        """The weighted count of each of the `n_words` commonest words."""
        totals = np.diff(self.starts)
        if len(self.weights):
            totals = np.add.reduceat(self.weights, self.starts[:-1], dtype=np.float64)
        common = len(self.rows) if self.wraps else np.searchsorted(self.rows, n_words)
        return np.bincount(self.rows[:common] % n_words, totals[:common], n_words)


@dataclass(frozen=True)
class NumberedShard:
    """All that counting needs of a shard, which is about half of it."""

    rows: np.ndarray  # int32, the vocabulary's row for each of the shard's words, or -1
    tokens: np.ndarray  # indices into `rows`
    starts: np.ndarray  # int32, each microstate's first token, then len(tokens)
    weights: np.ndarray  # float32 for each microstate; empty when all are 1

    @classmethod
    def of(cls, shard: Shard, vocabulary: Vocabulary, boundary: int) -> "NumberedShard":
        """Microstates start at breaks of level `boundary` or more."""
        opens = shard.breaks >= boundary
        opens[0] = True
        weights = np.empty(0) if shard.weights is None else shard.weights[opens]
        starts = shard.starts[np.append(opens, True)]
        return cls(vocabulary.rows(shard.words), shard.tokens, starts, weights.astype(np.float32))


def index_tasks(weighed: WeighedCorpus, executor: Executor) -> list[Task]:
    """For each shard, the arguments of `index_shard` that all species share."""
    corpus, vocabulary, boundary = weighed
    shared = executor.share(vocabulary)
    shards = executor.keep(
        "Indexing", NumberedShard.of, [(shard, shared, boundary) for shard in corpus.shards]
    )
    joined = [False, *(level < boundary for level in corpus.first_breaks[1:]), False]
    places = np.cumsum([0, *corpus.sizes]).tolist()
    return [
        (
            shards[i - 1] if joined[i] else None,
            shard,
            shards[i + 1] if joined[i + 1] else None,
            places[i],
        )
        for i, shard in enumerate(shards)
    ]


def index_shard(
    before: NumberedShard | None,
    shard: NumberedShard,
    after: NumberedShard | None,
    place: int,
    contexts: Contexts,
    seed: int,
) -> ShardIndex:
    """Index `shard`, whose first token is number `place` of the corpus.

    A microstate that runs on from `before` or into `after` sees the words across that border.
    """
    rows, lead = shard.rows.take(shard.tokens), 0
    if before:
        rows = np.concatenate([before.rows.take(before.tokens[before.starts[-2] :]), rows])
        lead = len(rows) - len(shard.tokens)
    if after:
        rows = np.concatenate([rows, after.rows.take(after.tokens[: after.starts[1]])])
    return _index(rows, shard.starts + lead, shard.weights, place - lead, contexts, seed)


def _index(
    rows: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    place: int,
    contexts: Contexts,
    seed: int,
) -> ShardIndex:
    """Tokens outside `starts` extend the first and last microstates, but are not indexed."""
    kept, kept_starts = thin_out(rows, starts, contexts.keep, contexts.keep_gaps, seed, place)
    counts = np.bincount(
        kept[kept_starts[0] : kept_starts[-1]] + 1, minlength=len(contexts.keep) + 1
    )
    counts[0] = 0
    cursors = counts.cumsum(dtype=np.int32)
    present = np.flatnonzero(counts[1:]).astype(np.int32)
    index = ShardIndex(
        np.empty(len(kept) + contexts.radius * len(starts), np.uint16),
        present,
        np.append(cursors[present], cursors[-1]),
        np.empty(cursors[-1], np.uint32),
        np.empty(cursors[-1] if len(weights) else 0, np.float32),
        contexts.wraps,
    )
    columns = kept % contexts.n_words if contexts.wraps else kept
    _fill(
        *(kept, columns, kept_starts, weights, contexts.n_words, contexts.radius, cursors),
        *(index.stream, index.places, index.weights),
    )
    return index


@kernel
def _fill(
    rows: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    n_words: int,
    radius: int,
    cursors: np.ndarray,
    stream: np.ndarray,
    places: np.ndarray,
    place_weights: np.ndarray,
) -> None:
    for place in range(len(stream)):
        stream[place] = n_words + place % BLANKS
    n_states = len(starts) - 1
    for state in range(n_states):
        first = starts[state] if state else 0
        last = starts[state + 1] if state + 1 < n_states else len(rows)
        for token in range(first, last):
            row, place = rows[token], token + radius * (state + 1)
            if row < 0:
                continue
            stream[place] = columns[token] if columns[token] < n_words else stream[place]
            if starts[0] <= token < starts[-1]:
                places[cursors[row]] = place
                if len(weights):
                    place_weights[cursors[row]] = weights[state]
                cursors[row] += 1
