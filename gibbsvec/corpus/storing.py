"""Tokenising a corpus once, for many runs."""

import os
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Shard
from gibbsvec.corpus.stored import read_header, to_batch, write_batches
from gibbsvec.corpus.text.custom import Tokenizer
from gibbsvec.execution.settings import RunSettings, open_executor
from gibbsvec.io.files import suffixes
from gibbsvec.io.outputs import StrPath, as_path, check_file, writing_file
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import split_options


@dataclass(frozen=True)
class Encoded:
    """An encoded corpus. It serves as its path."""

    path: Path
    tokens: int
    documents: int

    def __fspath__(self) -> str:
        return str(self.path)


def encode(
    corpus: Any,
    output: StrPath,
    *,
    preset: str = "default",
    tokenizer: Tokenizer | None = None,
    metadata: Any = None,
    **options: Any,
) -> Encoded:
    """Write a corpus's tokens and metadata to a file that `train` takes in place of the text.

    `options` are the fields of `TextSettings` and `RunSettings`. The `preset` "items" reads ids.
    """
    if preset not in ("default", "items"):
        raise InputError(f"--preset must be default or items for encoding, not {preset!r}")
    text, run = split_options({**options, "ids": preset == "items"}, TextSettings, RunSettings)
    _check_output(output)
    with writing_file(output) as draft, open_executor(run) as executor:
        read = encode_corpus(
            corpus, text, executor, tokenizer=tokenizer, columns=None, metadata=metadata
        )
        # Shards with no tokens are gone, so their documents are counted with a neighbour's.
        offsets = read.document_offsets
        spans = pairwise([0, *offsets[1:], read.document_count])
        tasks = [
            (shard, offset - start, end - start)
            for shard, offset, (start, end) in zip(read.shards, offsets, spans, strict=True)
        ]
        write_batches(draft, executor.collect("Writing", _pack, tasks), read)
        _check_output(output)
    return Encoded(as_path(output), sum(read.sizes), read.document_count)


def _pack(shard: Shard, shift: int, documents_begun: int) -> pa.RecordBatch:
    return to_batch(
        replace(shard, documents=shard.documents + shift, documents_begun=documents_begun)
    )


def _check_output(output: StrPath) -> None:
    if compression := suffixes(os.fspath(output))[1]:
        raise InputError(f"an encoded corpus is compressed already; name it without {compression}")
    check_file(output, "an encoded corpus that can be read", _is_encoded)


def _is_encoded(path: Path) -> bool:
    try:
        read_header(os.fspath(path))
    except InputError:
        return False
    return True
