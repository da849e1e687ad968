from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Corpus, Shard, WordList
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.count.counting import count_rows
from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.count.subsampling import keep_probabilities, uniform
from gibbsvec.execution.executor import LocalExecutor
from tests.embed.matrices import index_corpus

sentences = st.lists(
    st.tuples(st.lists(st.sampled_from("aaabbcdefg"), min_size=1, max_size=12), st.integers(1, 4)),
    min_size=1,
    max_size=12,
).map(lambda found: [*found, (list("aab"), 1)])


def make_corpus(weighted_sentences, cuts, executor):
    """Shards that begin at the token numbers `cuts`, whether or not a sentence does."""
    tokens = [
        (word, Break.NONE if place else Break.SENTENCE, weight)
        for words, weight in weighted_sentences
        for place, word in enumerate(words)
    ]
    edges = sorted({0, len(tokens), *(cut for cut in cuts if cut < len(tokens))})
    shards = []
    for first, last in pairwise(edges):
        words, breaks, weights = map(np.array, zip(*tokens[first:last], strict=True))
        distinct, ids, counts = np.unique(words, return_inverse=True, return_counts=True)
        starts = np.union1d(0, np.flatnonzero(breaks))
        shards.append(
            Shard(
                WordList.of(distinct),
                counts,
                ids.astype(np.int32),
                np.append(starts, len(ids)).astype(np.int32),
                breaks[starts].astype(np.uint8),
                weights=weights[starts].astype(float),
            )
        )
    return Corpus(
        [executor.share(shard) for shard in shards],
        [len(shard.tokens) for shard in shards],
        [Break(shard.breaks[0]) for shard in shards],
        TextSettings(),
    )


def count(corpus, vocabulary, contexts, executor, seed=0):
    indexes = index_corpus(corpus, vocabulary, contexts, executor, seed)
    found = Counter()
    halves = [(0, len(vocabulary) // 2), (len(vocabulary) // 2, len(vocabulary))]
    blocks = executor.collect("", count_rows, [(indexes, contexts, *half) for half in halves])
    for (first, _), block in zip(halves, blocks, strict=True):
        for row in range(len(block)):
            for cell in range(block.starts[row], block.starts[row + 1]):
                assert (first + row, block.columns[cell]) not in found
                found[first + row, block.columns[cell]] = block.values[cell]
    return found


def oracle(weighted_sentences, words, contexts, seed=0):
    expected, place = Counter(), 0
    for sentence, weight in weighted_sentences:
        kept = []
        for word in sentence:
            if word not in words:
                kept += [None] * contexts.keep_gaps
            elif uniform(seed, place) < contexts.keep[words.index(word)]:
                kept.append(words.index(word))
            place += 1
        for i, row in enumerate(kept):
            for slot, offset in enumerate(contexts.offsets):
                other = kept[i + offset] if 0 <= i + offset < len(kept) else None
                if row is not None and other is not None and other < contexts.n_words:
                    column = other * len(contexts.offsets) + slot if contexts.by_offset else other
                    expected[row, column] += weight * contexts.weights[slot]
    return expected


@given(
    sentences,
    st.integers(1, 60),
    st.booleans(),
    st.sampled_from([0, 0.05]),
    st.integers(1, 7),
    st.integers(1, 2),
    st.integers(0, 3),
)
def test_counts_equal_brute_force(text, cut, positions, subsample, columns, threads, seed):
    executor = LocalExecutor(threads)
    corpus = make_corpus(text, [cut], executor)
    vocabulary = build_vocabulary(corpus, 2, executor)
    contexts = Contexts(
        offsets=(-3, -1, 1, 2),
        weights=(0.25, 1, 1, 0.5),
        n_words=min(columns, len(vocabulary)),
        keep=keep_probabilities(vocabulary.counts, subsample),
        by_offset=positions,
        keep_gaps=positions,
    )
    expected = oracle(text, vocabulary.words.strings(), contexts, seed)
    assert count(corpus, vocabulary, contexts, executor, seed) == expected


def test_a_sentence_across_many_shards_loses_no_pair():
    text = [(list("abcdefg" * 40), 2)]
    executor = LocalExecutor(2)
    corpus = make_corpus(text, range(0, 280, 9), executor)
    vocabulary = build_vocabulary(corpus, 1, executor)
    contexts = Contexts((-8, -1, 1, 8), (1, 1, 1, 1), 7, np.ones(7, np.float32))
    assert count(corpus, vocabulary, contexts, executor) == oracle(text, list("abcdefg"), contexts)


def test_subsampling_keeps_the_stated_share():
    assert keep_probabilities(np.array([9000, 990, 10]), 0.009) == pytest.approx(
        [0.1, 0.3015, 1], 1e-3
    )
    draws = np.array([[uniform(seed, place) for place in range(20_000)] for seed in (0, 1)])
    assert (draws < 0.1).mean(axis=1) == pytest.approx(0.1, abs=0.01)
    assert abs(np.corrcoef(draws)[0, 1]) < 0.03
