"""New text, read as the words of a base wherever it has them."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice

import numpy as np

from gibbsvec.corpus.compounds import split_rare_compounds
from gibbsvec.corpus.known.matching import Matcher
from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.text.joining import Phrases
from gibbsvec.corpus.text.scanner import scan
from gibbsvec.corpus.text.spelling import respell_all
from gibbsvec.corpus.text.splitting import TEXT
from gibbsvec.corpus.text.utf8 import ALPHABET
from gibbsvec.corpus.vocabulary import Vocabulary, choose_vocabulary
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.embed.ensemble.phrases import join_in_shard
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import WeighedCorpus, weigh_microstates
from gibbsvec.embed.ensemble.word_weights import drop_negligible_words
from gibbsvec.embed.extending.base import Base, check_splitting
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.errors import InputError

FEWEST_SHARED_WORDS = 10
LEAST_SHARED_TOKENS = 0.1  # as a share of the text

_STEP = "Finding the base's words"


def weigh_with_base(
    corpus: Corpus, base: Base, ensemble: EnsembleSettings, min_count: int, executor: Executor
) -> WeighedCorpus:
    """`method.weigh` for text that is added to `base`.

    The vocabulary has the new words that occur `min_count` times, and every word of the base that
    occurs at all: even a context that is seen once says much when its vector is known.
    """
    check_splitting(corpus.text, base)
    spelt = [word.replace("\0", "\ufffd") for word in base.embedding.words]
    words = WordList.split("\0".join([*spelt, ""]).encode(errors="replace"))
    max_words = corpus.text.max_words
    corpus = replace(corpus, text=replace(corpus.text, keep_case=base.keep_case, max_words=None))
    corpus = _respell(corpus, base, words, executor)
    split = split_rare_compounds(corpus, min_count, executor, words)
    corpus = corpus if split is corpus else _respell(split, base, words, executor)
    corpus = _join_known(corpus, base, ensemble, words, executor)
    corpus = weigh_microstates(corpus, ensemble, executor, min_count)

    table = WordTable.of(words)
    vocabulary = choose_vocabulary(corpus, min_count, executor, partial(_known, table))
    vocabulary = drop_negligible_words(corpus, vocabulary, min_count, executor)
    is_new = table.find(vocabulary.words) < 0
    _check_overlap(vocabulary.counts[~is_new], sum(corpus.sizes))
    if max_words is not None:
        rows = np.flatnonzero(~is_new | (is_new.cumsum() <= max_words - len(words)))
        vocabulary = Vocabulary(vocabulary.words.take(rows), vocabulary.counts[rows])
    return WeighedCorpus(corpus, vocabulary, ensemble.boundary)


def _known(table: WordTable, words: WordList) -> np.ndarray:
    return np.flatnonzero(table.find(words) >= 0)


def _check_overlap(shared_counts: np.ndarray, n_tokens: int) -> None:
    share = shared_counts.sum() / n_tokens
    if len(shared_counts) < FEWEST_SHARED_WORDS or share < LEAST_SHARED_TOKENS:
        raise InputError(
            f"the base shares too few words with the text: {len(shared_counts):,}, which make up "
            f"{share:.1%} of it, where {FEWEST_SHARED_WORDS} words and {LEAST_SHARED_TOKENS:.0%} "
            "are needed; choose a base in the text's language, or train without --base"
        )


def _respell(corpus: Corpus, base: Base, words: WordList, executor: Executor) -> Corpus:
    """`corpus` with each word as outside vectors spell it. Our own models spell as it does."""
    if base.embedding.text is not None or corpus.text.ids:
        return corpus
    shared = executor.share(base.embedding.matcher), executor.share(words), base.keep_case
    tasks = [(shard, *shared) for shard in corpus.shards]
    return replace(corpus, shards=executor.keep(_STEP, _respelt, tasks))


def _respelt(shard: Shard, matcher: Matcher, words: WordList, keep_case: bool) -> Shard:
    ALPHABET.admit(shard.words.letters)  # this process may not have read the text
    rows = matcher.rows(shard.words.spans)
    is_known = rows >= 0
    others, _ = respell_all(shard.words.spans.select(np.flatnonzero(~is_known)), keep_case)
    table, numbers = WordTable(len(rows)), np.empty(len(rows), np.int32)
    numbers[is_known] = table.add(words.spans.select(rows[is_known]))
    numbers[~is_known] = table.add(others)
    counts = np.bincount(numbers, shard.counts)
    tokens = numbers[shard.tokens]
    return replace(shard, words=table.words(), counts=counts, tokens=tokens, doubts=None)


def _join_known(
    corpus: Corpus, base: Base, ensemble: EnsembleSettings, words: WordList, executor: Executor
) -> Corpus:
    """`corpus` with each run of tokens joined that is one word of the base."""
    embedding, text = base.embedding, corpus.text
    has_phrases = bool(embedding.settings.get("phrases") or ensemble.describe()["phrases"])
    rows = KnownWords(embedding.words, embedding.text, has_phrases).phrases()
    if embedding.text is None and not (text.given_tokens or text.pretokenized):
        rows |= _unspaced_words(words)
    if not rows or text.ids:
        return corpus
    numbers = {part: number for number, part in enumerate(dict.fromkeys(chain(*rows)))}
    parts = Vocabulary(WordList.of(numbers), np.zeros(len(numbers), np.int64))
    phrases = Phrases([[numbers[part] for part in sequence] for sequence in rows])
    shared = [*map(executor.share, (parts, phrases, words.take(np.array([*rows.values()]))))]
    tasks = [(shard, *shared) for shard in corpus.shards]
    return corpus.with_shards(executor.keep(_STEP, join_in_shard, tasks), executor)


def _unspaced_words(words: WordList) -> dict[tuple[str, ...], int]:
    """The row of each word, such as one in Chinese, that we read as tokens with nothing between."""
    found = scan(words.spans, TEXT)
    sizes = np.diff(found.document_ends, prepend=0)
    owners = np.repeat(np.arange(len(words)), sizes)
    lengths = np.bincount(owners, found.spans.ends - found.spans.starts, len(words))
    is_run = (sizes > 1) & (lengths == np.diff(words.offsets))
    parts = iter(found.spans.select(np.flatnonzero(is_run[owners])).gather().strings())
    return {tuple(islice(parts, sizes[row])): row for row in np.flatnonzero(is_run).tolist()}
