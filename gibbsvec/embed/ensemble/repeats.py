"""The energy of repeated text: the logarithm of its copies, so that at β = 1 they weigh as one.

A token has as many copies as the commonest span of `SPAN_TOKENS` that it lies in. A sentence has as
many as most of its tokens do, or as the whole of it does if that is more. So a retweet is a copy
in spite of its prefix, and a stock phrase does not make a copy of the sentence around it.
"""

import numpy as np

from gibbsvec.corpus.hashing import word_hashes
from gibbsvec.corpus.shard import Break, Shard
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.embed.ensemble.repeated_keys import copies, find_repeated, tally
from gibbsvec.execution.executor import Ref
from gibbsvec.runtime.kernels import kernel

SPAN_TOKENS = 6

_STEP = "Finding repeats"
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def repeat_energies(microstates: Microstates, sentences: Microstates) -> list[Ref]:
    """For microstates other than sentences, exp(−energy) is the mean over tokens of 1 / copies."""
    executor = microstates.executor
    keys = sentences.totals(_STEP, _sentence_keys, sentences.tasks())
    tables = find_repeated(_STEP, executor.keep(_STEP, _tally, sentences.tasks(keys)), executor)
    tasks = microstates.tasks(sentences.corpus.shards, keys, tables)
    totals = microstates.totals(_STEP, _shares_and_lengths, tasks)
    return executor.keep(_STEP, _log_ratio, [(total,) for total in totals])


def _sentence_keys(shard: Shard, sentences: ShardMicrostates) -> np.ndarray:
    """A hash that is a sum over tokens, so that the parts of a sentence add up to its key."""
    keys = np.zeros(len(shard.starts) - 1, np.uint64)
    _hash_sentences(word_hashes(shard.words), shard.tokens, shard.starts, sentences.before, keys)
    return keys


def _span_keys(shard: Shard) -> tuple[np.ndarray, np.ndarray]:
    """The hash of the span that ends at each token, and whether that lies within a document."""
    keys, is_whole = np.empty(len(shard.tokens), np.uint64), np.ones(len(shard.tokens), bool)
    _hash_spans(word_hashes(shard.words), shard.tokens, SPAN_TOKENS, keys)
    firsts = ShardMicrostates(Break.DOCUMENT).bounds(shard)[:-1]
    is_whole[np.add.outer(firsts, range(SPAN_TOKENS - 1)).clip(max=len(keys) - 1)] = False
    return keys, is_whole


def _tally(shard: Shard, sentences: ShardMicrostates, sentence_keys: np.ndarray) -> np.ndarray:
    keys, is_whole = _span_keys(shard)
    return tally(np.concatenate([keys[is_whole], sentence_keys[sentences.own]]))


def _shares_and_lengths(
    shard: Shard, states: ShardMicrostates, uncut: Shard, whole_keys: np.ndarray, table: np.ndarray
) -> np.ndarray:
    keys, is_whole = _span_keys(uncut)
    of_spans = np.where(is_whole, copies(table, keys), 1)
    counts = copies(table, whole_keys)
    _raise_to_medians(of_spans, SPAN_TOKENS, uncut.starts, counts)
    shares = np.repeat(1 / counts, np.diff(uncut.starts))
    bounds = states.bounds(shard)
    return np.column_stack([np.add.reduceat(shares, bounds[:-1]), np.diff(bounds)])


def _log_ratio(totals: np.ndarray) -> np.ndarray:
    return np.log(totals[:, 1] / totals[:, 0])


@kernel
def _hash_sentences(
    hashes: np.ndarray, tokens: np.ndarray, starts: np.ndarray, before: int, keys: np.ndarray
) -> None:
    for sentence in range(len(keys)):
        origin = starts[sentence] if sentence else -before
        for place in range(starts[sentence], starts[sentence + 1]):
            term = (hashes[tokens[place]] + np.uint64(place - origin)) * _MULTIPLIER
            keys[sentence] += (term ^ term >> np.uint64(32)) * _MULTIPLIER


@kernel
def _hash_spans(hashes: np.ndarray, tokens: np.ndarray, length: int, keys: np.ndarray) -> None:
    """A polynomial in the words' hashes, which rolls from one span to the next."""
    key, power = np.uint64(0), np.uint64(1)
    for _ in range(length):
        power *= _MULTIPLIER
    for place in range(len(tokens)):
        key = key * _MULTIPLIER + hashes[tokens[place]]
        if place >= length:
            key -= hashes[tokens[place - length]] * power
        keys[place] = key


@kernel
def _raise_to_medians(
    found: np.ndarray, length: int, starts: np.ndarray, counts: np.ndarray
) -> None:
    """Raise each sentence's count to its tokens' lower median, from the copies `found` of spans."""
    for end in range(len(found)):
        if found[end] > 1:  # from here back, `found` has the copies of tokens
            for place in range(end - length + 1, end):
                found[place] = max(found[place], found[end])
    for sentence in range(len(counts)):
        own = found[starts[sentence] : starts[sentence + 1]]
        low, high = counts[sentence], own.max()
        while low < high:  # the most that over half of the tokens reach
            middle, n_reaching = (low + high + 1) // 2, 0
            for count in own:
                n_reaching += count >= middle
            low, high = (middle, high) if 2 * n_reaching > len(own) else (low, middle - 1)
        counts[sentence] = low
