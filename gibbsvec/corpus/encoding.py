"""Any corpus to shards of token ids."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gibbsvec.corpus.blocks import Block
from gibbsvec.corpus.inputs import find_sources
from gibbsvec.corpus.scanner import LONGEST_TOKEN
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.corpus.sharding import Tokenizer, encode_block
from gibbsvec.corpus.sources import Source
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import Executor, Ref, Task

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
    """Read and tokenise a corpus."""
    sources = find_sources(source)
    read = partial(_read, settings=settings)
    encode = partial(_encode, settings=settings, tokenizer=tokenizer)
    return _join(executor.keep_streams("Reading text", read, encode, sources), settings, executor)


def _read(source: Source, settings: TextSettings) -> Iterator[Task]:
    return ((part,) for part in source.read(settings))


def _encode(part: Block | Shard, settings: TextSettings, tokenizer: Tokenizer | None) -> Shard:
    return part if isinstance(part, Shard) else encode_block(part, settings, tokenizer)


@dataclass(frozen=True)
class _Outline:
    size: int
    documents_begun: int
    skipped: int
    first_break: Break = Break.NONE
    first_document: int = 0
    last_document: int = 0


def _outline(shard: Shard) -> _Outline:
    totals = len(shard.tokens), shard.documents_begun, shard.skipped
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
                # The document began in blocks that held no word.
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
    if not shards:
        raise InputError("the corpus is empty: it holds no words")
    return Corpus(shards, sizes, first_breaks, settings, offsets, documents)


def _begin_document(shard: Shard) -> Shard:
    breaks = shard.breaks.copy()
    breaks[0] = Break.DOCUMENT
    return replace(shard, breaks=breaks)
