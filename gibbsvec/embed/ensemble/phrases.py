"""Sequences of words as species: a phrase becomes one token, such as new_york."""

import logging
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from gibbsvec.corpus.known.matching import Matcher
from gibbsvec.corpus.known.texts import find_tokens
from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.text.joining import Phrases
from gibbsvec.corpus.vocabulary import Vocabulary, build_vocabulary
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.terms import find_terms
from gibbsvec.execution.executor import Executor

logger = logging.getLogger(__name__)

FEWEST_USES = 10  # of a phrase that is found; fewer say too little about how its words belong

_STEP = "Joining phrases"


def join_phrases(
    corpus: Corpus, settings: EnsembleSettings, min_count: int, executor: Executor
) -> Corpus:
    """`corpus` with the listed phrases joined, and then those that are found in what is left."""
    if settings.phrase_list:
        corpus = _join_listed(corpus, settings.phrase_list, min_count, executor)
    if settings.phrases:
        vocabulary = build_vocabulary(corpus, min_count, executor)
        fewest = max(min_count, FEWEST_USES)
        terms = find_terms(corpus, vocabulary, settings.threshold, fewest, executor)
        corpus, joined = _join(corpus, vocabulary, terms, fewest, executor)
        logger.info("Found %s phrases", f"{len(joined):,}")
    return corpus


def _join_listed(
    corpus: Corpus, listed: tuple[str, ...], min_count: int, executor: Executor
) -> Corpus:
    vocabulary = build_vocabulary(corpus, min_count, executor)
    known = KnownWords(vocabulary.words.strings(), replace(corpus.text, stop_words=None))
    found = find_tokens([phrase.replace("_", " ") for phrase in listed], Matcher(known))
    rows = [tuple(found.columns[start:end].tolist()) for start, end in pairwise(found.starts)]
    possible = [it for it in dict.fromkeys(rows) if len(it) > 1 and max(it) < len(vocabulary)]
    corpus, joined = _join(corpus, vocabulary, possible, min_count, executor)
    are_words = {*joined, *(it for it in rows if len(it) == 1 and it[0] < len(vocabulary))}
    if missed := [phrase for phrase, it in zip(listed, rows, strict=True) if it not in are_words]:
        logger.warning(
            "%d of the %d entries of --phrase-list occur fewer than %d times, first %r",
            *(len(missed), len(listed), min_count, missed[0]),
        )
    return corpus


def _join(
    corpus: Corpus,
    vocabulary: Vocabulary,
    sequences: list[tuple[int, ...]],
    fewest: int,
    executor: Executor,
) -> tuple[Corpus, list[tuple[int, ...]]]:
    """Join the sequences that would then be used `fewest` times. Returns those too."""
    shared = executor.share(vocabulary)
    phrases = executor.share(Phrases(sequences))
    uses = np.zeros(len(sequences), np.int64)
    for used in executor.collect(_STEP, _uses, [(s, shared, phrases) for s in corpus.shards]):
        uses[: len(used)] += used
    if not (sequences := list(compress(sequences, uses >= fewest))):
        return corpus, []
    words = vocabulary.words.strings()
    names = WordList.of("_".join(words[row] for row in rows) for rows in sequences)
    phrases, named = executor.share(Phrases(sequences)), executor.share(names)
    tasks = [(shard, shared, phrases, named) for shard in corpus.shards]
    shards = executor.keep(_STEP, join_in_shard, tasks)
    return corpus.with_shards(shards, executor), sequences


def _find(shard: Shard, vocabulary: Vocabulary, phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
    return phrases.find(vocabulary.rows(shard.words).take(shard.tokens), shard.phrase_bars())


def _uses(shard: Shard, vocabulary: Vocabulary, phrases: Phrases) -> np.ndarray:
    _, which = _find(shard, vocabulary, phrases)
    return np.bincount(which[which >= 0])


def join_in_shard(shard: Shard, vocabulary: Vocabulary, phrases: Phrases, names: WordList) -> Shard:
    """`shard` with `phrases`, which are rows of `vocabulary`, replaced by their `names`."""
    firsts, which = _find(shard, vocabulary, phrases)
    table = WordTable.of(shard.words)  # the text may hold new_york already
    tokens = shard.tokens[firsts].astype(np.int32)
    tokens[which >= 0] = table.add(names.spans.select(which[which >= 0]))
    return replace(
        shard,
        words=table.words(),
        counts=np.bincount(tokens, minlength=len(table)),
        tokens=tokens,
        starts=firsts.searchsorted(shard.starts).astype(np.int32),
        pauses=firsts.searchsorted(shard.pauses).astype(np.int32),
        doubts=None,
    )
