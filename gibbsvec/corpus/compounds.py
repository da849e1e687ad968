"""Compounds that are too rare to be words, given back to their parts."""

from dataclasses import replace

import numpy as np

from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.text.cutting import cut_words
from gibbsvec.corpus.text.readings import stop_spellings
from gibbsvec.corpus.text.renumbering import renumber
from gibbsvec.corpus.text.splitting import PARTS, TEXT, corpus_splitting
from gibbsvec.corpus.text.utf8 import ALPHABET
from gibbsvec.corpus.vocabulary import common_words
from gibbsvec.corpus.word_table import WordTable, distinct
from gibbsvec.execution.executor import Executor

_STEP = "Splitting rare compounds"


def split_rare_compounds(
    corpus: Corpus, min_count: int, executor: Executor, *known: WordList
) -> Corpus:
    """`corpus` with each compound that will get no vector cut into the longest words that may.

    A rare "covid-19-related" becomes "covid-19" and "related", which so keep its contexts. The
    `known` words have vectors already.
    """
    text = corpus.text
    if min_count == 1 and text.max_words is None:
        return corpus
    if text.given_tokens or corpus_splitting(text) is not TEXT:
        return corpus
    stop_words = WordList.of(stop_spellings(text))
    if text.max_words is not None:
        words, counts, _ = common_words(corpus, min_count, executor)
        counts = np.sort(counts[WordTable.of(stop_words).find(words) < 0])
        if len(counts) > text.max_words:
            min_count = counts[-text.max_words - 1] + 1
    common, _, _ = common_words(corpus, min_count, executor, _with_signs)
    kept = executor.share(WordTable.of(WordList.concatenate([common, stop_words, *known])))
    shards = executor.keep(_STEP, _split, [(shard, kept) for shard in corpus.shards])
    return corpus.with_shards(shards, executor)


def _with_signs(words: WordList) -> np.ndarray:
    """The words that may be compounds. Once respelt, each of those holds one of #&+-.@"""
    letters = words.letters
    is_sign = (letters <= ord(".")) & (letters != ord("'")) | (letters == ord("@"))
    owners = words.offsets.searchsorted(np.flatnonzero(is_sign), "right") - 1
    return owners[np.diff(owners, prepend=-1) > 0]


def _split(shard: Shard, kept: WordTable) -> Shard:
    spans, compounds = shard.words.spans, _with_signs(shard.words)
    rare = compounds[kept.find(spans.select(compounds)) < 0]
    if not len(rare):
        return shard
    ALPHABET.admit(shard.words.letters)  # this process may not have read the text
    pieces, sizes = cut_words(spans, rare, PARTS, lambda runs: kept.find(runs) >= 0)
    words, word_of = distinct(pieces)
    tokens, counts, places = renumber(shard.tokens, word_of, len(words), sizes)
    moved = {"starts": places[shard.starts], "pauses": places[shard.pauses]}
    return replace(shard, words=words, counts=counts, tokens=tokens, doubts=None, **moved)
