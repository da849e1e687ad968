"""The file that holds an encoded corpus: Arrow IPC, with a record batch of one row for a shard."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.corpus.settings import TextSettings, upgraded
from gibbsvec.corpus.shard import Break, Corpus, Shard, WordList
from gibbsvec.io.files import open_bytes
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import flag

FORMAT_VERSION = 2

_KEY = b"gibbsvec.corpus"
_STORED_SETTINGS = ("keep_case", "pretokenized", "unwrap", "split_compounds")
_ARRAYS = {
    "tokens": np.int32,
    "starts": np.int32,
    "breaks": np.uint8,
    "documents": np.int64,
    "pauses": np.int32,
}
_SCHEMA = pa.schema(
    {
        "words": pa.list_(pa.large_string()),
        **{name: pa.list_(pa.from_numpy_dtype(kind)) for name, kind in _ARRAYS.items()},
        "documents_begun": pa.int64(),
        "metadata": pa.map_(pa.string(), pa.list_(pa.string())),
        "checksum": pa.uint32(),
    }
)
_SCHEMAS = {1: _SCHEMA.remove(_SCHEMA.get_field_index("pauses")), FORMAT_VERSION: _SCHEMA}


@dataclass(frozen=True)
class Header:
    path: str
    settings: dict[str, bool | None]
    given_tokens: bool
    shards: int
    stop_words: tuple[str, ...]
    max_words: int | None
    ids: bool
    all_sets: bool

    def adopt(self, settings: TextSettings) -> TextSettings:
        """`settings`, with what the corpus had switched on, and the words that it leaves out."""
        switches: dict[str, Any] = {name: True for name, on in self.settings.items() if on}
        if settings.pretokenized or settings.given_tokens:  # such text is not split further
            switches.pop("split_compounds", None)
        return replace(
            settings,
            **switches,
            stop_words=(*settings.stop_words, *self.stop_words),
            max_words=settings.max_words or self.max_words,
        )

    def check(self, settings: TextSettings) -> None:
        """Refuse to be read under other settings."""
        if settings.ids != self.ids:
            raise InputError(
                f"{self.path} was encoded {'with' if self.ids else 'without'} --preset items, "
                "unlike this run; give both the same preset"
            )
        if settings.given_tokens and not self.given_tokens:
            raise InputError(f"{self.path} was encoded without a tokenizer; encode it with yours")
        for name, is_lost in (
            ("stop_words", not set(self.stop_words) <= set(settings.stop_words)),
            ("max_words", self.max_words and not settings.max_words),
        ):
            if is_lost:
                raise InputError(
                    f"{self.path} was encoded with {flag(name)} of its own; give this run those too"
                )
        for name, stored in self.settings.items():
            if name == "split_compounds" and settings.given_tokens:
                continue
            chosen = getattr(settings, name)
            if chosen != stored and (stored or chosen is not None):
                option = flag(name if stored or chosen else f"no_{name}")
                raise InputError(
                    f"{self.path} was encoded {'with' if stored else 'without'} {option}, "
                    "unlike the rest of this run; use the same text options, or encode it again"
                )


def read_header(path: str) -> Header:
    with _opening(path) as file:
        described = json.loads(file.schema.metadata[_KEY])
        if (version := described["version"]) not in _SCHEMAS:
            raise InputError(
                f"{path} has format version {version}, and this gibbsvec reads up to "
                f"{FORMAT_VERSION}; upgrade gibbsvec, or encode the text again"
            )
        if version == 1:
            described = upgraded(described)
        settings = {name: _switch(name, described[name]) for name in _STORED_SETTINGS}
        if file.schema != _SCHEMAS[version] or file.num_record_batches != described["shards"]:
            raise ValueError
        if not isinstance(described["stop_words"], list):  # a string would name a file to read
            raise ValueError
        limits = tuple(described["stop_words"]), described["max_words"]
        given_tokens = bool(described["given_tokens"])
        ids, all_sets = bool(described.get("ids")), bool(described.get("all_sets"))
        return Header(path, settings, given_tokens, described["shards"], *limits, ids, all_sets)


def _switch(name: str, value: object) -> bool | None:
    """Only `unwrap` has a third state."""
    return None if name == "unwrap" and value is None else bool(value)


@dataclass(frozen=True)
class StoredShards:
    """Some shards of an encoded corpus."""

    path: str
    numbers: range
    columns: Sequence[str] | None

    def read(self, settings: TextSettings) -> Iterator[Shard]:
        with _opening(self.path) as file:
            for number in self.numbers:
                shard = _from_batch(file.get_batch(number), is_first=number == 0)
                yield replace(shard, metadata=self._select(shard))

    def _select(self, shard: Shard) -> pa.Table | None:
        if self.columns is not None and not self.columns:
            return None
        from gibbsvec.corpus.document_columns import select_columns

        try:
            return select_columns(shard.metadata, self.columns, [None] * len(shard.documents))
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None


def write_batches(path: Path, batches: Iterable[pa.RecordBatch], corpus: Corpus) -> None:
    """Write a batch for each shard of `corpus`."""
    names, settings = (*_STORED_SETTINGS, "given_tokens", "ids"), corpus.text
    stored = {name: _switch(name, getattr(settings, name)) for name in names}
    stored["all_sets"], count = corpus.all_sets, len(corpus.shards)
    limits = {"stop_words": settings.stop_words, "max_words": settings.max_words}
    described = json.dumps({"version": FORMAT_VERSION, "shards": count, **stored, **limits})
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_file(
        str(path), _SCHEMA.with_metadata({_KEY: described}), options=options
    ) as file:
        for batch in batches:
            file.write_batch(batch)


def to_batch(shard: Shard) -> pa.RecordBatch:
    words = shard.words
    buffers = pa.py_buffer(words.offsets), pa.py_buffer(words.letters)
    lists = {
        "words": pa.LargeStringArray.from_buffers(len(words), *buffers),
        **{name: pa.array(getattr(shard, name).astype(kind)) for name, kind in _ARRAYS.items()},
    }
    assert shard.metadata is not None  # every document has at least its file
    cells = [column.cast(pa.string()).combine_chunks() for column in shard.metadata.columns]
    bounds = np.arange(len(cells) + 1, dtype=np.int32) * len(shard.documents)
    columns = pa.ListArray.from_arrays(bounds, pa.concat_arrays(cells))
    row = {
        **{name: pa.ListArray.from_arrays([0, len(it)], it) for name, it in lists.items()},
        "documents_begun": [shard.documents_begun],
        "metadata": pa.MapArray.from_arrays([0, len(cells)], shard.metadata.column_names, columns),
        "checksum": [_checksum(shard)],
    }
    return pa.record_batch(row, _SCHEMA)


def _from_batch(batch: pa.RecordBatch, is_first: bool) -> Shard:
    """The shard, checked for all that kernels take on trust. Raises ValueError otherwise."""
    batch.validate(full=True)
    names = [name for name in _ARRAYS if name in batch.schema.names]
    arrays = {name: batch[name].flatten().to_numpy(False, writable=True) for name in names}
    if len(batch) != 1 or any(arrays[name].dtype != _ARRAYS[name] for name in names):
        raise ValueError
    _, offsets, letters = batch["words"].flatten().buffers()
    ends = np.frombuffer(offsets, np.int64, len(batch["words"].flatten()) + 1).copy()
    words = WordList(np.frombuffer(letters, np.uint8, ends[-1]).copy(), ends)
    if not 0 <= arrays["tokens"].min() <= arrays["tokens"].max() < len(words):
        raise ValueError
    columns = batch["metadata"]
    shard = Shard(
        words,
        counts=np.bincount(arrays["tokens"], minlength=len(words)),
        metadata=pa.table([cells.values for cells in columns.items], columns.keys.to_pylist()),
        documents_begun=batch["documents_begun"][0].as_py(),
        **arrays,
    )
    if _checksum(shard) != batch["checksum"][0].as_py() or not _is_sound(shard, is_first):
        raise ValueError
    return shard


def _is_sound(shard: Shard, is_first: bool) -> bool:
    words, starts, breaks, documents = shard.words, shard.starts, shard.breaks, shard.documents
    assert shard.metadata is not None
    return bool(
        all(np.all(it[1:] > it[:-1]) for it in (words.offsets, starts, documents))
        and words.offsets[0] == 0
        and words.letters.all()
        and np.all((shard.pauses >= 0) & (shard.pauses < len(shard.tokens)))
        and (starts[0], starts[-1], len(starts)) == (0, len(shard.tokens), len(breaks) + 1)
        and breaks.max() <= Break.DOCUMENT
        and breaks[1:].all()
        and len(documents) == len(shard.metadata) == 1 + np.sum(breaks[1:] == Break.DOCUMENT)
        and (0 if is_first else -1) <= documents[0] <= documents[-1] < shard.documents_begun
        and (documents[0] == -1 or breaks[0] == Break.DOCUMENT)
    )


def _checksum(shard: Shard) -> int:
    """CRC-32 of the words, their offsets, the arrays, and the rest as JSON."""
    assert shard.metadata is not None
    rest = json.dumps([shard.documents_begun, shard.metadata.to_pydict()]).encode()
    arrays = [np.asarray(getattr(shard, name), kind) for name, kind in _ARRAYS.items()]
    checksum = 0
    for part in (shard.words.letters, shard.words.offsets, *arrays):
        checksum = zlib.crc32(part.data, checksum)
    return zlib.crc32(rest, checksum)


@contextmanager
def _opening(path: str) -> Iterator[pa.ipc.RecordBatchFileReader]:
    with open_bytes(path) as stream:
        try:
            file = pa.ipc.open_file(stream, options=pa.ipc.IpcReadOptions(use_threads=False))
            if _KEY not in (file.schema.metadata or {}):
                raise InputError(f"{path} is not an encoded corpus; give a table as Parquet")
            yield file
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, OSError, pa.ArrowException):
            raise InputError(f"{path} is damaged or incomplete; encode its text again") from None
