"""The words of a corpus that are common enough to keep."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gibbsvec.corpus.read.shard_texts import runs
from gibbsvec.corpus.shard import Corpus, Shard, Spans, WordList
from gibbsvec.corpus.text.readings import stop_spellings
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.runtime.errors import InputError

_WORDS_IN_TASK = 1 << 19  # about 40 MB if all are distinct
_BRANCHES = 16

Pick = Callable[[WordList], np.ndarray]
"""Returns the indices of some of the words."""


@dataclass(frozen=True)
class Vocabulary:
    """Distinct words by falling count, ties in the order of their bytes."""

    words: WordList
    counts: np.ndarray  # int64
    _table: WordTable = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_table", WordTable.of(self.words))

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


def choose_vocabulary(
    corpus: Corpus, min_count: int, executor: Executor, also: Pick | None = None
) -> Vocabulary:
    """The words that get vectors: `build_vocabulary`'s, less the stop words, up to `max_words`."""
    common, text = build_vocabulary(corpus, min_count, executor, also), corpus.text
    stopped = common.rows(WordList.of(stop_spellings(text)))
    rows = np.delete(np.arange(len(common)), stopped[stopped >= 0])[: text.max_words]
    if not len(rows):
        raise InputError(f"every word that occurs {min_count} times is one of the --stop-words")
    if len(rows) == len(common):
        return common
    return Vocabulary(common.words.take(rows), common.counts[rows])


def build_vocabulary(
    corpus: Corpus, min_count: int, executor: Executor, also: Pick | None = None
) -> Vocabulary:
    """The words that occur `min_count` times or more, and those that `also` picks, however rare."""
    words, counts, highest = common_words(corpus, min_count, executor)
    if also:
        picked, picked_counts, _ = common_words(corpus, 1, executor, also)
        rare = np.flatnonzero(picked_counts < min_count)
        words = WordList.concatenate([words, picked.take(rare)])
        counts = np.concatenate([counts, picked_counts[rare]])
    if not len(words):
        raise InputError(
            f"no word occurs {min_count} times (the commonest occurs {highest}); "
            "lower --min-count or give more text"
            + ", or for ids use --preset items"
            * (corpus.text.given_tokens and not corpus.text.ids)
        )
    order = _by_count_and_bytes(words, counts)
    return Vocabulary(words.take(order), counts[order])


def common_words(
    corpus: Corpus, min_count: int, executor: Executor, pick: Pick | None = None
) -> tuple[WordList, np.ndarray, int]:
    """The words that occur `min_count` times or more, their counts, and the highest of all counts.

    They come in no order. Given `pick`, only the words that it picks are counted.

    Runs of shards are tallied, and the tallies are summed one partition of the words at a time, so
    no task holds all the rare words and none of them reaches the caller.
    """
    shards = corpus.shards
    sizes = list(executor.collect("Counting words", _size, [(shard,) for shard in shards]))
    groups = runs(sizes, min(_WORDS_IN_TASK, sum(sizes) // executor.threads + 1))
    tasks = [(shards[group.start : group.stop], pick) for group in groups]
    tallies = executor.keep("Counting words", _tally, tasks)
    words, counts, highest = zip(*_common_words(tallies, 1, min_count, executor), strict=True)
    return WordList.concatenate(words), np.concatenate(counts), max(highest)


def _by_count_and_bytes(words: WordList, counts: np.ndarray) -> np.ndarray:
    """The order of a `Vocabulary`. Words that are still tied are sorted by a few more bytes."""
    order = np.argsort(-counts)
    places, keys = np.arange(len(order)), counts[order]
    width = (63 - len(order).bit_length()) // 8
    for depth in range(0, np.diff(words.offsets).max(), width):
        is_first = np.r_[True, keys[1:] != keys[:-1], True]
        is_tied = ~(is_first[:-1] & is_first[1:])
        places, keys = places[is_tied], is_first[:-1][is_tied].cumsum()
        if not len(places):
            break
        tied = words.spans.select(order[places])
        for at in range(depth, depth + width):
            letters = words.letters.take(tied.starts + at, mode="clip")
            keys = keys << 8 | letters * (tied.starts + at < tied.ends)
        by_key = np.argsort(keys)
        order[places], keys = order[places[by_key]], keys[by_key]
    return order


def _tally(shards: Iterable[Shard], pick: Pick | None) -> _Tally:
    def select(shard: Shard) -> tuple[Spans, np.ndarray]:
        if pick is None:
            return shard.words.spans, shard.counts
        picks = pick(shard.words)
        return shard.words.spans.select(picks), shard.counts[picks]

    return _tally_of(*add_up(map(select, shards)))


def _size(part: Shard | _Tally) -> int:
    return len(part.words)


def _common_words(
    tallies: list[Ref], divisor: int, min_count: int, executor: Executor
) -> Iterator[tuple[WordList, np.ndarray, int]]:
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
    def select(tally: _Tally) -> tuple[Spans, np.ndarray]:
        picks = np.flatnonzero(tally.hashes // divisor % partitions == partition)
        return tally.words.spans.select(picks), tally.counts[picks]

    return _tally_of(*add_up(map(select, tallies)))


def _sum(min_count: int, *partition: Any) -> tuple[WordList, np.ndarray, int]:
    """A partition's common words, their counts, and its highest count."""
    total = _partition(*partition)
    common = np.flatnonzero(total.counts >= min_count)
    return total.words.take(common), total.counts[common], total.counts.max(initial=0)


def _tally_of(table: WordTable, counts: np.ndarray) -> _Tally:
    return _Tally(table.words(), counts, table.hashes())


def add_up(parts: Iterable[tuple[Spans, np.ndarray]]) -> tuple[WordTable, np.ndarray]:
    """The words of some lists of distinct words with counts, and each one's int64 total."""
    table, totals = WordTable(1 << 18), np.zeros(0, np.int64)
    for words, counts in parts:
        numbers = table.add(words)
        if len(table) > len(totals):
            totals = np.pad(totals, (0, 2 * len(table) - len(totals)))
        totals[numbers] += counts
    return table, totals[: len(table)].copy()
