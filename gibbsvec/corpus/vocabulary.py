"""The words of a corpus that are common enough to keep."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gibbsvec.corpus.hashing import word_hashes
from gibbsvec.corpus.read.shard_texts import runs
from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.runtime.errors import InputError

_WORDS_IN_TASK = 1 << 19  # about 40 MB if all are distinct
_BRANCHES = 16


@dataclass(frozen=True)
class Vocabulary:
    """Distinct words by falling count, ties in the order of their bytes."""

    words: WordList
    counts: np.ndarray  # int64
    _table: WordTable = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_table", WordTable(len(self.words)))
        self._table.add(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def rows(self, words: WordList) -> np.ndarray:
        """The int32 row of each word, or -1 where it is absent."""
        return self._table.find(words)


@dataclass(frozen=True)
class _Tally:
    words: WordList
    counts: np.ndarray
    hashes: np.ndarray


def build_vocabulary(corpus: Corpus, min_count: int, executor: Executor) -> Vocabulary:
    """The words that occur `min_count` times or more.

    Runs of shards are tallied, and the tallies are summed one partition of the words at a time, so
    no task holds all the rare words and none of them reaches the caller.
    """
    shards = corpus.shards
    sizes = list(executor.collect("Counting words", _size, [(shard,) for shard in shards]))
    groups = runs(sizes, min(_WORDS_IN_TASK, sum(sizes) // executor.threads + 1))
    tallies = executor.keep(
        "Counting words", _tally, [(shards[group.start : group.stop],) for group in groups]
    )
    joined, parts, highest = zip(*_common_words(tallies, 1, min_count, executor), strict=True)
    if max(highest) < min_count:
        raise InputError(
            f"no word occurs {min_count} times (the commonest occurs {max(highest)}); "
            "lower --min-count or give more text"
        )
    text, counts = b"".join(joined), np.concatenate(parts)
    spellings = text.split(b"\0")
    order = np.array(sorted(range(len(counts)), key=spellings.__getitem__))
    order = order[np.argsort(-counts[order], kind="stable")]
    return Vocabulary(WordList.split(text).take(order), counts[order])


def _tally(shards: Iterable[Shard]) -> _Tally:
    return _merge((shard.words, None, shard.counts) for shard in shards)


def _size(part: Shard | _Tally) -> int:
    return len(part.words)


def _common_words(
    tallies: list[Ref], divisor: int, min_count: int, executor: Executor
) -> Iterator[tuple[bytes, np.ndarray, int]]:
    """`_sum` for each partition of some tallies, whose hashes differ only above `divisor`.

    Each partition reads every tally, so many tallies are first divided, a digit of the hash at a
    time, to keep the work near linear.
    """
    step = "Choosing words"
    sizes = list(executor.collect(step, _size, [(tally,) for tally in tallies]))
    partitions = -(-sum(sizes) // _WORDS_IN_TASK)
    if partitions <= _BRANCHES or divisor * _BRANCHES >= 2**32:
        partitions = max(partitions, min(len(tallies), executor.threads))
        tasks = [(min_count, tallies, divisor, i, partitions) for i in range(partitions)]
        yield from executor.collect(step, _sum, tasks)
        return
    groups = [tallies[run.start : run.stop] for run in runs(sizes, _BRANCHES * _WORDS_IN_TASK)]
    for branch in range(_BRANCHES):
        parts = executor.keep(step, _partition, [(g, divisor, branch, _BRANCHES) for g in groups])
        yield from _common_words(parts, divisor * _BRANCHES, min_count, executor)


def _partition(tallies: Iterable[_Tally], divisor: int, partition: int, partitions: int) -> _Tally:
    def select(tally: _Tally) -> tuple[WordList, np.ndarray, np.ndarray]:
        picks = np.flatnonzero(tally.hashes // divisor % partitions == partition)
        return tally.words, picks, tally.counts[picks]

    return _merge(map(select, tallies))


def _sum(min_count: int, *partition: Any) -> tuple[bytes, np.ndarray, int]:
    """A partition's common words, their counts, and its highest count."""
    total = _partition(*partition)
    common = np.flatnonzero(total.counts >= min_count)
    return total.words.take(common).joined(), total.counts[common], total.counts.max(initial=0)


def _merge(parts: Iterable[tuple[WordList, np.ndarray | None, np.ndarray]]) -> _Tally:
    table, totals = WordTable(1 << 17), np.zeros(0, np.int64)
    for words, picks, counts in parts:
        numbers = table.add(words, picks)
        if len(table) > len(totals):
            totals = np.pad(totals, (0, 2 * len(table) - len(totals)))
        np.add.at(totals, numbers, counts)
    distinct = table.words()
    return _Tally(distinct, totals[: len(table)].copy(), word_hashes(distinct).astype(np.uint32))
