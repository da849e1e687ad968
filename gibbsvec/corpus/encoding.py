"""Any corpus to shards of token ids."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gibbsvec.corpus.doubts import settle_doubts
from gibbsvec.corpus.read.given import OptionColumn
from gibbsvec.corpus.read.inputs import Inputs
from gibbsvec.corpus.read.markup_files import open_processes
from gibbsvec.corpus.read.shard_texts import ShardText
from gibbsvec.corpus.read.sources import Source
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Corpus, Shard, Spans
from gibbsvec.corpus.sharding import encode_shard
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.corpus.text.scanner import LONGEST_TOKEN
from gibbsvec.execution.executor import Executor, Ref, Task
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)


def encode_corpus(
    source: Any,
    settings: TextSettings,
    executor: Executor,
    *,
    tokenizer: Tokenizer | None = None,
    columns: Sequence[str] | None = (),
    metadata: Any = None,
    keep_text: bool = False,
) -> Corpus:
    """Read and tokenise a corpus.

    `source` is a file, folder, pattern or URL; a table; or an iterable of paths, texts or token
    lists. Each shard carries the metadata `columns`, or all of them for None. They come from the
    corpus's own tables, or from `metadata`: a table with a row for each file or text. With
    `keep_text`, it also carries its text as `written`, to be quoted.
    """
    if tokenizer is not None and not callable(tokenizer):
        raise InputError(f"the tokenizer must be a function, not {type(tokenizer).__name__}")
    inputs = Inputs(
        source, replace(settings, given_tokens=tokenizer is not None), columns, metadata
    )
    read = partial(_read, settings=inputs.settings)
    encode = partial(_encode, settings=inputs.settings, tokenizer=tokenizer, keep_text=keep_text)
    with _offering_choices(columns), open_processes(inputs.markup_files, executor) as map_markup:
        shards = executor.keep_streams("Reading text", read, encode, inputs.sources(map_markup))
    outlines = list(executor.collect("Reading text", _outline, [(ref,) for ref in shards]))
    given_tokens = inputs.has_given_tokens or any(outline.given_tokens for outline in outlines)
    text = replace(inputs.settings, given_tokens=inputs.settings.given_tokens or given_tokens)
    corpus = replace(_join(shards, outlines, text, executor), all_sets=bool(inputs.all_sets))
    _report(corpus, inputs, outlines)
    return settle_doubts(corpus, executor)


@contextmanager
def _offering_choices(columns: Sequence[str] | None) -> Iterator[None]:
    """A column that is missing may be a slip for another value of its option."""
    try:
        yield
    except InputError as error:
        for column in columns or ():
            if isinstance(column, OptionColumn) and f"no column {column!r}" in str(error):
                raise InputError(f"{column.choices}; {error}") from None
        raise


def _read(source: Source, settings: TextSettings) -> Iterator[Task]:
    return ((part,) for part in source.read(settings))


def _encode(
    part: ShardText | Shard, settings: TextSettings, tokenizer: Tokenizer | None, keep_text: bool
) -> Shard:
    if isinstance(part, Shard):
        return part
    shard = replace(encode_shard(part, settings, tokenizer), given_tokens=part.tokenized)
    if not keep_text:
        return shard
    letters, bounds = np.frombuffer(part.text, np.uint8), part.bounds.clip(*part.keep)
    return replace(shard, written=Spans(letters, bounds[:-1], bounds[1:]))


@dataclass(frozen=True)
class _Outline:
    size: int
    documents_begun: int
    skipped: int
    found_wrapped: bool
    given_tokens: bool
    first_break: Break = Break.NONE
    first_document: int = 0
    last_document: int = 0
    documents_with_words: int = 0


def _outline(shard: Shard) -> _Outline:
    totals = len(shard.tokens), shard.documents_begun, shard.skipped, shard.found_wrapped
    if not len(shard.tokens):
        return _Outline(*totals, shard.given_tokens)
    first, last = shard.documents[[0, -1]].tolist()
    count = len(shard.documents) - (first < 0)  # −1 began in an earlier shard
    return _Outline(*totals, shard.given_tokens, Break(shard.breaks[0]), first, last, count)


def _join(
    refs: list[Ref], outlines: list[_Outline], settings: TextSettings, executor: Executor
) -> Corpus:
    """Number the documents across shards, and drop the shards with no tokens."""
    shards, sizes, first_breaks, offsets = [], [], [], []
    documents, last_document = 0, -1
    for ref, outline in zip(refs, outlines, strict=True):
        if outline.size:
            first_break = outline.first_break
            if documents + outline.first_document > last_document and first_break < Break.DOCUMENT:
                # The document began in shards that held no word.
                [ref] = executor.keep("Reading text", _begin_document, [(ref,)])
                first_break = Break.DOCUMENT
            shards.append(ref)
            sizes.append(outline.size)
            first_breaks.append(first_break)
            offsets.append(documents)
            last_document = documents + outline.last_document
        documents += outline.documents_begun
    if not shards:
        raise InputError("the corpus is empty: it holds no words")
    return Corpus(shards, sizes, first_breaks, settings, offsets, documents)


def _begin_document(shard: Shard) -> Shard:
    breaks = shard.breaks.copy()
    breaks[0] = Break.DOCUMENT
    return replace(shard, breaks=breaks)


def _report(corpus: Corpus, inputs: Inputs, outlines: list[_Outline]) -> None:
    files = f" from {_counted(len(inputs.files), 'file')}" if inputs.files else ""
    words, documents = _counted(sum(corpus.sizes), "word"), corpus.document_count
    logger.info("Read %s in %s%s", words, _counted(documents, "document"), files)
    if empty := documents - sum(outline.documents_with_words for outline in outlines):
        column = inputs.settings.text_column or "text"
        rows = f", as where a row's {column!r} is missing or empty" if inputs.has_tables else ""
        level = logging.WARNING if inputs.has_tables else logging.INFO
        logger.log(level, "No words in %s of %s documents%s", f"{empty:,}", f"{documents:,}", rows)
    if skipped := sum(outline.skipped for outline in outlines):
        logger.warning("Skipped tokens longer than %d bytes: %d", LONGEST_TOKEN, skipped)
    if any(outline.found_wrapped for outline in outlines):
        logger.info("Joined the lines of hard-wrapped prose; --no-unwrap keeps them apart")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
