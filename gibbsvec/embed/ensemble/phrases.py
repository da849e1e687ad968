"""Word pairs as species: strongly correlated neighbours become one token, such as new_york."""

from dataclasses import replace

import numpy as np

from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.vocabulary import Vocabulary, build_vocabulary
from gibbsvec.embed.ensemble.key_counts import KeyCounts, look_up, merge_counts
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.kernels import kernel

MIN_COUNT = 10
MIN_CORRELATION = 0.6

# An odd multiplier spreads pairs of rows evenly over the keys, and its inverse recovers them.
_SPREAD = 0x9E3779B97F4A7C15
_UNSPREAD = pow(_SPREAD, -1, 2**64)


def join_phrases(corpus: Corpus, executor: Executor) -> Corpus:
    """`corpus` with each strongly correlated pair of neighbours in a sentence as one word.

    The correlation is normalised PMI, ln(p(ab) / (p(a) p(b))) / −ln p(ab) (Bouma 2009): 0 for
    independent words, and 1 for words that only occur together. Of two overlapping pairs, the
    stronger is joined.
    """
    vocabulary = build_vocabulary(corpus, 1, executor)
    shared = executor.share(vocabulary)
    parts = executor.keep("Counting pairs", _count_pairs, [(s, shared) for s in corpus.shards])
    ranges = merge_counts("Choosing phrases", parts, sum(corpus.sizes), executor)
    strong = [_strong_pairs(keys, counts, vocabulary.counts) for keys, counts in ranges]
    phrases = executor.share(tuple(map(np.concatenate, zip(*strong, strict=True))))
    shards = executor.keep("Joining phrases", _join, [(s, shared, phrases) for s in corpus.shards])
    sizes = executor.collect("Joining phrases", _size, [(shard,) for shard in shards])
    return replace(corpus, shards=shards, sizes=list(sizes))


def _neighbours(shard: Shard, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """The first token and the key of each pair of neighbours that could be a phrase."""
    word_rows = vocabulary.rows(shard.words)
    common = (vocabulary.counts[word_rows] >= MIN_COUNT)[shard.tokens]
    possible = common[:-1] & common[1:]
    possible[shard.starts[1:-1] - 1] = False
    places = np.flatnonzero(possible)
    rows = word_rows.astype(np.uint64)[shard.tokens]
    return places, (rows[places] << np.uint64(32) | rows[places + 1]) * np.uint64(_SPREAD)


def _count_pairs(shard: Shard, vocabulary: Vocabulary) -> KeyCounts:
    keys, counts = np.unique(_neighbours(shard, vocabulary)[1], return_counts=True)
    return keys, counts


def _strong_pairs(
    keys: np.ndarray, counts: np.ndarray, word_counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    keys, counts = keys[counts >= MIN_COUNT], counts[counts >= MIN_COUNT]
    left, right = np.divmod(keys * np.uint64(_UNSPREAD), np.uint64(2**32))
    n_tokens = word_counts.sum()
    pmi = np.log(counts / word_counts[left] / word_counts[right] * n_tokens)
    correlations = pmi / np.log(n_tokens / counts)
    strong = (correlations >= MIN_CORRELATION) & (left != right)
    return keys[strong], correlations[strong]


def _join(shard: Shard, vocabulary: Vocabulary, phrases: tuple[np.ndarray, np.ndarray]) -> Shard:
    places, keys = _neighbours(shard, vocabulary)
    strengths = np.zeros(len(shard.tokens))
    strengths[places] = look_up(phrases, keys, 0)
    _resolve_overlaps(strengths)
    joined = np.flatnonzero(strengths)

    words = shard.words.strings()
    index = {word: row for row, word in enumerate(words)}  # the text may hold new_york already
    pairs = shard.tokens[joined].astype(np.int64) * len(words) + shard.tokens[joined + 1]
    distinct, which = np.unique(pairs, return_inverse=True)
    names = (
        f"{words[pair // len(words)]}_{words[pair % len(words)]}" for pair in distinct.tolist()
    )
    rows = np.array([index.setdefault(name, len(index)) for name in names], np.int32)

    tokens = shard.tokens.copy()
    tokens[joined] = rows[which]
    tokens = np.delete(tokens, joined + 1)
    return replace(
        shard,
        words=WordList.of(index),
        counts=np.bincount(tokens, minlength=len(index)),
        tokens=tokens,
        starts=(shard.starts - joined.searchsorted(shard.starts)).astype(np.int32),
    )


@kernel
def _resolve_overlaps(strengths: np.ndarray) -> None:
    for place in range(len(strengths) - 1):
        if strengths[place] >= strengths[place + 1]:
            strengths[place + 1] = 0
        else:
            strengths[place] = 0


def _size(shard: Shard) -> int:
    return len(shard.tokens)
