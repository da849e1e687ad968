"""Where the microstates lie in a sharded corpus, and sums over them.

A microstate may span shards. Its part in one shard is a piece. Values for microstates are kept
beside the shards, as an array for each shard with a value for each piece.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import getitem
from typing import Any

import numpy as np

from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.runtime.executor import Executor, Ref, Task


@dataclass(frozen=True)
class Pieces:
    """How one shard divides into pieces."""

    boundary: int  # the `Break` level at which microstates start
    first: int = 0  # the number of the first piece's microstate in the corpus
    before: int = 0  # that microstate's tokens in earlier shards

    @property
    def own(self) -> slice:
        """The pieces whose microstates start in this shard."""
        return slice(int(self.before > 0), None)

    def sentences(self, shard: Shard) -> np.ndarray:
        """Each piece's first sentence, then the number of sentences."""
        return np.flatnonzero(np.r_[True, shard.breaks[1:] >= self.boundary, True])

    def bounds(self, shard: Shard) -> np.ndarray:
        """Each piece's first token, then the number of tokens."""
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
        """Which of the shard's documents each piece lies in."""
        return Pieces(Break.DOCUMENT).numbers(shard)[self.sentences(shard)[:-1]]


class Microstates:
    """The stretches of `corpus` that start at breaks of level `boundary` or more."""

    def __init__(self, corpus: Corpus, boundary: int, executor: Executor) -> None:
        self.corpus, self.executor = corpus, executor
        self.pieces: list[Pieces] = []
        self.sizes: list[int] = []  # pieces in each shard
        self.count = before = 0
        tasks = [(shard, Pieces(boundary)) for shard in corpus.shards]
        outlines = executor.collect("Finding microstates", _outline, tasks)
        for (size, last_length), level in zip(outlines, corpus.first_breaks, strict=True):
            before = before if level < boundary else 0
            self.pieces.append(Pieces(boundary, self.count - (before > 0), before))
            self.sizes.append(size)
            self.count = self.pieces[-1].first + size
            before = last_length + (before if size == 1 else 0)

    def tasks(self, *each: list[Any], shared: tuple[Any, ...] = ()) -> list[Task]:
        """For each shard: the shard, its `Pieces`, its item of every list, and `shared`."""
        return [
            (*task, *shared) for task in zip(self.corpus.shards, self.pieces, *each, strict=True)
        ]

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """A value for each microstate, as a value for each piece of each shard."""
        return [
            values[pieces.first : pieces.first + size]
            for pieces, size in zip(self.pieces, self.sizes, strict=True)
        ]

    def gather(self, values: list[Ref]) -> np.ndarray:
        """The inverse of `split`, brought to the caller."""
        tasks = [(kept, pieces.own) for kept, pieces in zip(values, self.pieces, strict=True)]
        return np.concatenate(list(self.executor.collect("Gathering", getitem, tasks)))

    def totals(self, step: str, measure: Callable[..., np.ndarray], tasks: list[Task]) -> list[Ref]:
        """For each piece, the sum of `measure` over all the pieces of its microstate."""
        parts = self.executor.keep(step, measure, tasks)
        if not any(pieces.before for pieces in self.pieces):
            return parts
        ends = [
            sorted({pieces.first, pieces.first + size - 1})
            for pieces, size in zip(self.pieces, self.sizes, strict=True)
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
        found = self.executor.collect("Reading microstates", _piece_words, self.tasks())
        for piece_words, pieces in zip(found, self.pieces, strict=True):
            if pieces.before:
                current += piece_words[0]
            for words in piece_words[pieces.own]:
                if current:
                    yield current
                current = words
        yield current


def _outline(shard: Shard, pieces: Pieces) -> tuple[int, int]:
    bounds = pieces.bounds(shard)
    return len(bounds) - 1, int(bounds[-1] - bounds[-2])


def _ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values[:1].copy(), values[-1:].copy()


def _with_ends(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    values = values.copy()
    values[:1], values[-1:] = first, last
    return values


def _piece_words(shard: Shard, pieces: Pieces) -> list[list[str]]:
    words = np.array(shard.words.strings(), object)[shard.tokens].tolist()
    return [words[start:end] for start, end in pairwise(pieces.bounds(shard).tolist())]


def cut_by_length(corpus: Corpus, length: int, executor: Executor) -> Corpus:
    """`corpus` with each document cut into sentences of `length` tokens, and a shorter last one."""
    documents = Microstates(corpus, Break.DOCUMENT, executor)
    return replace(
        corpus,
        shards=executor.keep("Cutting microstates", _cut, documents.tasks(shared=(length,))),
        first_breaks=[_first_break(pieces.before, length) for pieces in documents.pieces],
    )


def _first_break(before: int, length: int) -> Break:
    if not before:
        return Break.DOCUMENT
    return Break.NONE if before % length else Break.SENTENCE


def _cut(shard: Shard, documents: Pieces, length: int) -> Shard:
    positions = documents.positions(shard)
    starts = np.flatnonzero(np.r_[True, positions[1:] % length == 0, True]).astype(np.int32)
    breaks = np.where(positions[starts[:-1]], Break.SENTENCE, Break.DOCUMENT).astype(np.uint8)
    breaks[0] = _first_break(documents.before, length)
    return replace(shard, starts=starts, breaks=breaks)
