"""Any corpus to shards of token ids."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gibbsvec.corpus.read.inputs import Inputs
from gibbsvec.corpus.read.shard_texts import ShardText
from gibbsvec.corpus.read.sources import Source
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Corpus, Shard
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
) -> Corpus:
    """Read and tokenise a corpus.

    `source` is a file, folder, pattern or URL; a table; or an iterable of paths, texts or token
    lists. Each shard carries the metadata `columns`, or all of them for None. They come from the
    corpus's own tables, or from `metadata`: a table with a row for each file or text.
    """
    if tokenizer is not None and not callable(tokenizer):
        raise InputError(f"the tokenizer must be a function, not {type(tokenizer).__name__}")
    inputs = Inputs(
        source, replace(settings, given_tokens=tokenizer is not None), columns, metadata
    )
    read = partial(_read, settings=inputs.settings)
    encode = partial(_encode, settings=inputs.settings, tokenizer=tokenizer)
    shards = executor.keep_streams("Reading text", read, encode, inputs.sources())
    given_tokens = inputs.settings.given_tokens or inputs.has_given_tokens
    return _join(shards, replace(inputs.settings, given_tokens=given_tokens), executor)


def _read(source: Source, settings: TextSettings) -> Iterator[Task]:
    return ((part,) for part in source.read(settings))


def _encode(part: ShardText | Shard, settings: TextSettings, tokenizer: Tokenizer | None) -> Shard:
    return part if isinstance(part, Shard) else encode_shard(part, settings, tokenizer)


@dataclass(frozen=True)
class _Outline:
    size: int
    documents_begun: int
    skipped: int
    found_wrapped: bool
    first_break: Break = Break.NONE
    first_document: int = 0
    last_document: int = 0


def _outline(shard: Shard) -> _Outline:
    totals = len(shard.tokens), shard.documents_begun, shard.skipped, shard.found_wrapped
    if not len(shard.tokens):
        return _Outline(*totals)
    return _Outline(*totals, Break(shard.breaks[0]), *shard.documents[[0, -1]].tolist())


def _join(refs: list[Ref], settings: TextSettings, executor: Executor) -> Corpus:
    """Number the documents across shards, and drop the shards with no tokens."""
    shards, sizes, first_breaks, offsets = [], [], [], []
    documents, last_document, skipped = 0, -1, 0
    outlines = list(executor.collect("Reading text", _outline, [(ref,) for ref in refs]))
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
        skipped += outline.skipped
    if skipped:
        logger.warning("Skipped tokens longer than %d bytes: %d", LONGEST_TOKEN, skipped)
    if any(outline.found_wrapped for outline in outlines):
        logger.info("Joined the lines of hard-wrapped prose; --no-unwrap keeps them apart")
    if not shards:
        raise InputError("the corpus is empty: it holds no words")
    return Corpus(shards, sizes, first_breaks, settings, offsets, documents)


def _begin_document(shard: Shard) -> Shard:
    breaks = shard.breaks.copy()
    breaks[0] = Break.DOCUMENT
    return replace(shard, breaks=breaks)
