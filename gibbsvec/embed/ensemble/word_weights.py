"""What each word's occurrences weigh together."""

import logging

import numpy as np

from gibbsvec.corpus.shard import Corpus, Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

LIGHT_BELOW = 0.1  # of the mean microstate's weight


def weighted_counts(corpus: Corpus, vocabulary: Vocabulary, executor: Executor) -> np.ndarray:
    """Σ_s w_s N_sk for each word k. With equal weights, that is its count."""
    shared, totals = executor.share(vocabulary), vocabulary.counts.astype(np.float64)
    tasks = [(shard, shared) for shard in corpus.shards]
    for rows, excess in executor.collect("Weighing words", _excess_weights, tasks):
        totals[rows] += excess
    return totals


def _excess_weights(shard: Shard, vocabulary: Vocabulary) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the shard's words, and how much more each weighs there than its count."""
    if shard.weights is None:
        return np.zeros(0, np.int32), np.zeros(0)
    rows = vocabulary.rows(shard.words)
    excess = np.repeat(shard.weights - 1, np.diff(shard.starts))
    return rows[rows >= 0], np.bincount(shard.tokens, excess, len(rows))[rows >= 0]


def drop_negligible_words(
    corpus: Corpus, vocabulary: Vocabulary, min_count: int, executor: Executor
) -> Vocabulary:
    """`vocabulary` without the words of light text alone that weigh under `min_count` in all."""
    totals, counts = weighted_counts(corpus, vocabulary, executor), vocabulary.counts
    stays = totals >= np.minimum(LIGHT_BELOW * counts, min_count)
    if stays.all():
        return vocabulary
    if not stays.any():
        raise InputError(
            f"every word that occurs {min_count} times does so only in text of negligible weight; "
            "lower --min-count or bring --beta nearer 0"
        )
    [example] = vocabulary.words.take(np.flatnonzero(~stays)[:1]).strings()
    logger.info(
        "Words left out for occurring only in text of negligible weight: %d, such as %r",
        *(np.count_nonzero(~stays), example),
    )
    return Vocabulary(vocabulary.words.take(np.flatnonzero(stays)), counts[stays])
