"""Finding the terms of a corpus, such as "cold war" and "secretary of state", in any language."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.text.joining import as_words
from gibbsvec.corpus.text.readings import stop_spellings
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.embed.ensemble.key_counts import KeyCounts, merge_counts
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.kernels import kernel

MOST_WORDS = 4  # in a term
ECHO_REACH = 50  # tokens
COMMON_SHARE = 0.6  # of the text, which the words that may be function words make up
LEAST_CLUSTERING = 1.4

# An odd multiplier spreads pairs of numbers evenly over the keys, and its inverse recovers them.
_SPREAD = 0x9E3779B97F4A7C15
_UNSPREAD = pow(_SPREAD, -1, 2**64)
_STEP = "Finding phrases"


@dataclass(frozen=True)
class _Sequences:
    """The common sequences of one length."""

    rows: np.ndarray  # int32, each one's words
    counts: np.ndarray
    table: WordTable  # numbers them

    @classmethod
    def of(cls, rows: np.ndarray, counts: np.ndarray) -> "_Sequences":
        table = WordTable(len(rows), 4 * rows.size)
        table.add(as_words(*rows.T))
        return cls(rows, counts, table)


def find_terms(
    corpus: Corpus, vocabulary: Vocabulary, threshold: float, min_count: int, executor: Executor
) -> list[tuple[int, ...]]:
    """The sequences of rows that occur `min_count` times, and whose words belong together.

    A sequence s that is cut into a and b has the normalised PMI (Bouma 2009)

        ln(p(s) / (p(a) p(b))) / −ln p(s)

    which is 0 for independent parts and 1 for parts that only occur together. Function words at
    the cut belong to neither part. Every cut must reach `threshold`, and a function word at either
    end raises that by a third of the way to 1: "has been" needs much more than "cold war".
    """
    is_stop = np.zeros(len(vocabulary) + 1, bool)
    is_stop[vocabulary.rows(WordList.of(stop_spellings(corpus.text)))] = True
    is_function = function_words(corpus, vocabulary, executor) | is_stop[:-1]
    # An underscore would make the term's name ambiguous.
    may_join = [any(map(str.isalpha, w)) and "_" not in w for w in vocabulary.words.strings()]
    rows = np.flatnonzero(np.array(may_join, bool) & (vocabulary.counts >= min_count))
    found = [_Sequences.of(rows[:, None].astype(np.int32), vocabulary.counts[rows])]
    terms: list[tuple[int, ...]] = []
    for _ in range(MOST_WORDS - 1):
        found.append(_longer_sequences(corpus, vocabulary, found[-1], min_count, executor))
        ends = found[-1].rows[:, [0, -1]]
        needed = threshold + (1 - threshold) / 3 * is_function[ends].sum(axis=1)
        is_term = _weakest_cut(found, is_function, sum(corpus.sizes)) >= needed
        is_term &= (ends[:, 0] != ends[:, 1]) & ~is_stop[ends].any(axis=1)
        terms += map(tuple, found[-1].rows[is_term].tolist())
    return terms


def function_words(corpus: Corpus, vocabulary: Vocabulary, executor: Executor) -> np.ndarray:
    """Whether each word is like "of" or "been": common, and spread evenly through the text.

    A word with a subject, such as "war", comes in clusters. A word's clustering is how many times
    its usual rate it has just after itself (Church 2000). The commoner the word, the more of that
    it must show: `LEAST_CLUSTERING` over the share of the text that it and commoner words make up.
    """
    n_tokens = sum(corpus.sizes)
    shares = vocabulary.counts.cumsum() / n_tokens
    n_common = int(np.searchsorted(shares, COMMON_SHARE))
    shared = executor.share(vocabulary)
    tasks = [(shard, shared, n_common) for shard in corpus.shards]
    echoes, counts = sum(executor.collect(_STEP, _echoes, tasks)), vocabulary.counts[:n_common]
    rates = -np.log1p(-echoes / counts) / ECHO_REACH  # of a Poisson process with as many echoes
    is_function = np.zeros(len(vocabulary), bool)
    is_function[:n_common] = rates / (counts / n_tokens) < LEAST_CLUSTERING / shares[:n_common]
    return is_function


def _echoes(shard: Shard, vocabulary: Vocabulary, n_common: int) -> np.ndarray:
    echoes = np.zeros(n_common, np.int64)
    _count_echoes(vocabulary.rows(shard.words).take(shard.tokens), echoes)
    return echoes


@kernel
def _count_echoes(rows: np.ndarray, echoes: np.ndarray) -> None:
    """Count how often each of the first rows recurs within `ECHO_REACH` tokens."""
    last_places = np.full(len(echoes), -ECHO_REACH - 1)
    for place, row in enumerate(rows):
        if 0 <= row < len(echoes):
            echoes[row] += place - last_places[row] <= ECHO_REACH
            last_places[row] = place


def _longer_sequences(
    corpus: Corpus, vocabulary: Vocabulary, shorter: _Sequences, min_count: int, executor: Executor
) -> _Sequences:
    """The common sequences that are one word longer."""
    shared = executor.share(vocabulary), executor.share(shorter)
    parts = executor.keep(_STEP, _count_longer, [(shard, *shared) for shard in corpus.shards])
    common = [
        (keys[counts >= min_count], counts[counts >= min_count])
        for keys, counts in merge_counts(_STEP, parts, executor)
    ]
    keys, counts = map(np.concatenate, zip(*common, strict=True))
    beginnings, lasts = np.divmod(keys * np.uint64(_UNSPREAD), np.uint64(2**32))
    return _Sequences.of(np.c_[shorter.rows[beginnings], lasts.astype(np.int32)], counts)


def _count_longer(shard: Shard, vocabulary: Vocabulary, shorter: _Sequences) -> KeyCounts:
    """Only a sequence that begins and ends with common ones can be common."""
    rows, length = vocabulary.rows(shard.words).take(shard.tokens), shorter.rows.shape[1]
    n_places = max(len(rows) - length + 1, 0)
    numbers = shorter.table.find(as_words(*(rows[at : at + n_places] for at in range(length))))
    stretches = np.bincount(shard.phrase_bars(), minlength=len(rows) + 1)[:-1].cumsum()
    is_unbroken = stretches[length:] == stretches[: len(stretches[length:])]
    places = np.flatnonzero((numbers[:-1] >= 0) & (numbers[1:] >= 0) & is_unbroken)
    pairs = numbers[places].astype(np.int64) << 32 | rows[places + length]
    keys, counts = np.unique(pairs.view(np.uint64) * np.uint64(_SPREAD), return_counts=True)
    return keys, counts.astype(np.int32)


def _weakest_cut(found: list[_Sequences], is_function: np.ndarray, n_tokens: int) -> np.ndarray:
    """The least normalised PMI of each of the longest sequences in `found`."""
    rows, frequencies = found[-1].rows, found[-1].counts / n_tokens

    def frequency(part: np.ndarray) -> np.ndarray:
        sequences = found[part.shape[1] - 1]
        return sequences.counts[sequences.table.find(as_words(*part.T))] / n_tokens

    is_link = is_function[rows]
    is_link[:, [0, -1]] = False
    weakest = np.full(len(rows), np.inf)
    for last, first in combinations(range(rows.shape[1]), 2):
        is_cut = is_link[:, last + 1 : first].all(axis=1) & ~is_link[:, [last, first]].any(axis=1)
        pmi = np.log(frequencies / frequency(rows[:, : last + 1]) / frequency(rows[:, first:]))
        weakest = np.where(is_cut, np.minimum(weakest, pmi / -np.log(frequencies)), weakest)
    return weakest
