"""Where the microstates lie in a sharded corpus, and sums over them.

A microstate may span shards. Values for microstates are kept beside the shards: each shard has an
array with a value for every microstate that lies in it, wholly or in part.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import getitem
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.execution.executor import Executor, Ref, Task

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class ShardMicrostates:
    """The microstates that lie in one shard, wholly or in part."""

    boundary: int  # the `Break` level at which microstates start
    first: int = 0  # the first one's number in the corpus
    before: int = 0  # that microstate's tokens in earlier shards

    @property
    def own(self) -> slice:
        """Those that start in this shard."""
        return slice(int(self.before > 0), None)

    def sentences(self, shard: Shard) -> np.ndarray:
        """Each one's first sentence, then the number of sentences."""
        return np.flatnonzero(np.r_[True, shard.breaks[1:] >= self.boundary, True])

    def bounds(self, shard: Shard) -> np.ndarray:
        """Each one's first token, then the number of tokens."""
        return shard.starts[self.sentences(shard)]

    def positions(self, shard: Shard) -> np.ndarray:
        """Each token's place in its microstate."""
        bounds = self.bounds(shard)
        origins = np.r_[-self.before, bounds[1:-1]]
        return np.arange(len(shard.tokens)) - np.repeat(origins, np.diff(bounds))

    def numbers(self, shard: Shard) -> np.ndarray:
        """The number of each sentence's microstate."""
        return self.first + np.r_[0, np.cumsum(shard.breaks[1:] >= self.boundary)]

    def documents(self, shard: Shard) -> np.ndarray:
        """Which of the shard's documents each one lies in."""
        return ShardMicrostates(Break.DOCUMENT).numbers(shard)[self.sentences(shard)[:-1]]


class Microstates:
    """The runs of `corpus` that start at breaks of level `boundary` or more."""

    def __init__(self, corpus: Corpus, boundary: int, executor: Executor) -> None:
        self.corpus, self.executor = corpus, executor
        self.by_shard: list[ShardMicrostates] = []
        self.sizes: list[int] = []  # microstates in each shard
        self.count = before = 0
        tasks = [(shard, ShardMicrostates(boundary)) for shard in corpus.shards]
        outlines = executor.collect("Finding microstates", _outline, tasks)
        for (size, last_length), level in zip(outlines, corpus.first_breaks, strict=True):
            before = before if level < boundary else 0
            self.by_shard.append(ShardMicrostates(boundary, self.count - (before > 0), before))
            self.sizes.append(size)
            self.count = self.by_shard[-1].first + size
            before = last_length + (before if size == 1 else 0)

    def tasks(self, *each: list[Any], shared: tuple[Any, ...] = ()) -> list[Task]:
        """For each shard: the shard, its microstates, its item of every list, and `shared`."""
        return [
            (*task, *shared) for task in zip(self.corpus.shards, self.by_shard, *each, strict=True)
        ]

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """A value for each microstate, as an array for each shard."""
        return [
            values[states.first : states.first + size]
            for states, size in zip(self.by_shard, self.sizes, strict=True)
        ]

    def gather(self, values: list[Ref]) -> np.ndarray:
        """The inverse of `split`, brought to the caller."""
        tasks = [(kept, states.own) for kept, states in zip(values, self.by_shard, strict=True)]
        return np.concatenate(list(self.executor.collect("Gathering", getitem, tasks)))

    def totals(self, step: str, measure: Callable[..., np.ndarray], tasks: list[Task]) -> list[Ref]:
        """For each shard's microstates, the sum of `measure` over all the shards that they span."""
        parts = self.executor.keep(step, measure, tasks)
        if not any(states.before for states in self.by_shard):
            return parts
        ends = [
            sorted({states.first, states.first + size - 1})
            for states, size in zip(self.by_shard, self.sizes, strict=True)
        ]
        sums: dict[int, np.ndarray] = {}
        found = self.executor.collect(step, _ends, [(part,) for part in parts])
        for values, numbers in zip(found, ends, strict=True):
            for number, value in zip(numbers, values, strict=False):
                sums[number] = sums[number] + value if number in sums else value
        patches = [
            (part, sums[numbers[0]], sums[numbers[-1]])
            for part, numbers in zip(parts, ends, strict=True)
        ]
        return self.executor.keep(step, _with_ends, patches)

    def words(self) -> Iterator[list[str]]:
        """Each microstate's words, in order."""
        current: list[str] = []
        found = self.executor.collect("Reading microstates", _state_words, self.tasks())
        for state_words, states in zip(found, self.by_shard, strict=True):
            if states.before:
                current += state_words[0]
            for words in state_words[states.own]:
                if current:
                    yield current
                current = words
        yield current


def _outline(shard: Shard, states: ShardMicrostates) -> tuple[int, int]:
    bounds = states.bounds(shard)
    return len(bounds) - 1, int(bounds[-1] - bounds[-2])


def _ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values[:1].copy(), values[-1:].copy()


def _with_ends(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    values = values.copy()
    values[:1], values[-1:] = first, last
    return values


def _state_words(shard: Shard, states: ShardMicrostates) -> list[list[str]]:
    words = np.array(shard.words.strings(), object)[shard.tokens].tolist()
    return [words[start:end] for start, end in pairwise(states.bounds(shard).tolist())]


def cut_by_length(corpus: Corpus, length: int, executor: Executor) -> Corpus:
    """`corpus` with each document cut into sentences of `length` tokens, and a shorter last one."""
    documents = Microstates(corpus, Break.DOCUMENT, executor)
    return replace(
        corpus,
        shards=executor.keep("Cutting microstates", _cut, documents.tasks(shared=(length,))),
        first_breaks=[_first_break(states.before, length) for states in documents.by_shard],
    )


def _first_break(before: int, length: int) -> Break:
    if not before:
        return Break.DOCUMENT
    return Break.NONE if before % length else Break.SENTENCE


def _cut(shard: Shard, documents: ShardMicrostates, length: int) -> Shard:
    positions = documents.positions(shard)
    starts = np.flatnonzero(np.r_[True, positions[1:] % length == 0, True]).astype(np.int32)
    breaks = np.where(positions[starts[:-1]], Break.SENTENCE, Break.DOCUMENT).astype(np.uint8)
    breaks[0] = _first_break(documents.before, length)
    return replace(shard, starts=starts, breaks=breaks)


def count_matrix(microstates: Microstates, vocabulary: Vocabulary) -> "csr_array":
    """How often each word of `vocabulary` occurs in each microstate."""
    from scipy.sparse import csr_array  # training does not need it

    executor = microstates.executor
    tasks = microstates.tasks(shared=(executor.share(vocabulary),))
    rows, lengths = zip(*executor.collect("Counting", _rows_and_lengths, tasks), strict=True)
    starts = np.zeros(microstates.count + 1, np.int64)
    for totals, state_lengths in zip(microstates.split(starts[1:]), lengths, strict=True):
        totals += state_lengths
    columns, shape = np.concatenate(rows), (microstates.count, len(vocabulary))
    counts = csr_array((np.ones(len(columns)), columns, starts.cumsum()), shape=shape)
    counts.sum_duplicates()
    return counts


def _rows_and_lengths(
    shard: Shard, states: ShardMicrostates, vocabulary: Vocabulary
) -> tuple[np.ndarray, np.ndarray]:
    rows = vocabulary.rows(shard.words)[shard.tokens]
    known = np.flatnonzero(rows >= 0)
    return rows[known], np.diff(known.searchsorted(states.bounds(shard)))
