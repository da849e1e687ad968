"""The words of a corpus that are common enough to keep."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from gibbsvec.corpus.blocks import runs
from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import Executor

_WORDS_IN_TASK = 1 << 19  # about 40 MB if all are distinct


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
    entries = sum(executor.collect("Counting words", _size, [(tally,) for tally in tallies]))
    partitions = max(min(len(groups), executor.threads), -(-entries // _WORDS_IN_TASK))
    tasks = [(tallies, partition, partitions, min_count) for partition in range(partitions)]
    joined, parts, highest = zip(*executor.collect("Choosing words", _sum, tasks), strict=True)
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


def _sum(
    tallies: Iterable[_Tally], partition: int, partitions: int, min_count: int
) -> tuple[bytes, np.ndarray, int]:
    """A partition's common words, their counts, and its highest count."""

    def select(tally: _Tally) -> tuple[WordList, np.ndarray, np.ndarray]:
        picks = np.flatnonzero(tally.hashes % partitions == partition)
        return tally.words, picks, tally.counts[picks]

    total = _merge(map(select, tallies))
    common = np.flatnonzero(total.counts >= min_count)
    return total.words.take(common).joined(), total.counts[common], total.counts.max(initial=0)


def _merge(parts: Iterable[tuple[WordList, np.ndarray | None, np.ndarray]]) -> _Tally:
    table, totals = WordTable(1 << 17), np.zeros(0, np.int64)
    for words, picks, counts in parts:
        numbers = table.add(words, picks)
        if len(table) > len(totals):
            totals = np.pad(totals, (0, 2 * len(table) - len(totals)))
        np.add.at(totals, numbers, counts)
    return _Tally(table.words(), totals[: len(table)].copy(), table.hashes())
