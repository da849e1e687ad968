"""Settling which word a doubtful spelling is, by the words that the rest of its corpus has."""

from dataclasses import replace

import numpy as np

from gibbsvec.corpus.shard import Corpus, Shard, Spans, WordList
from gibbsvec.corpus.text.spelling import all_readings
from gibbsvec.corpus.vocabulary import add_up
from gibbsvec.corpus.word_table import WordTable, distinct
from gibbsvec.execution.executor import Executor

# A spelling joins no word that is this many times rarer: one stray "ı" must not claim every "I".
MOST_OUTNUMBERED = 100

_STEP = "Reading text"


def settle_doubts(corpus: Corpus, executor: Executor) -> Corpus:
    """`corpus` with each doubtful spelling read as the commonest of its `readings`.

    So "Işık" becomes "ışık" where the corpus has that word, and stays "işık" where it has not. A
    reading is counted only where it is written beyond doubt.
    """
    tasks = [(shard,) for shard in corpus.shards]
    table, uses = add_up(filter(None, executor.collect(_STEP, _count_doubts, tasks)))
    if not len(table):
        return corpus
    spellings = table.words()
    readings, usual = all_readings(spellings, corpus.text.keep_case)
    words, word_of = distinct(readings)
    shared = executor.share(WordTable.of(words))
    evidence = np.zeros(len(words), np.int64)
    for found, counts in executor.collect(_STEP, _count_words, [(*t, shared) for t in tasks]):
        evidence[found] += counts
    np.subtract.at(evidence, word_of[usual], uses)

    owners = np.repeat(np.arange(len(usual)), np.diff(usual, append=len(word_of)))
    best = word_of[np.lexsort((-evidence[word_of], owners))[usual]]
    changed = np.flatnonzero((best != word_of[usual]) & (evidence[best] * MOST_OUTNUMBERED >= uses))
    if not len(changed):
        return corpus
    choices = executor.share((WordTable.of(spellings.take(changed)), words.take(best[changed])))
    return replace(corpus, shards=executor.keep(_STEP, _settle, [(*t, choices) for t in tasks]))


def _count_doubts(shard: Shard) -> tuple[Spans, np.ndarray] | None:
    doubts = shard.doubts
    return None if doubts is None else (doubts.spellings.spans, np.bincount(doubts.numbers))


def _count_words(shard: Shard, sought: WordTable) -> tuple[np.ndarray, np.ndarray]:
    numbers = sought.find(shard.words)
    return numbers[numbers >= 0], shard.counts[numbers >= 0]


def _settle(shard: Shard, choices: tuple[WordTable, WordList]) -> Shard:
    spellings, readings = choices
    if (doubts := shard.doubts) is None:
        return shard
    chosen = spellings.find(doubts.spellings)[doubts.numbers]
    if not (is_changed := chosen >= 0).any():
        return replace(shard, doubts=None)
    table, tokens = WordTable.of(shard.words), shard.tokens.astype(np.int32)
    tokens[doubts.places[is_changed]] = table.add(readings.spans.select(chosen[is_changed]))
    counts = np.bincount(tokens, minlength=len(table))
    return replace(shard, words=table.words(), counts=counts, tokens=tokens, doubts=None)
