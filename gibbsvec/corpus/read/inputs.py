"""What callers give as a corpus, turned into sources."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gibbsvec.corpus.read import shard_texts
from gibbsvec.corpus.read.listing import File, list_files
from gibbsvec.corpus.read.shard_texts import ShardText, pack, runs
from gibbsvec.corpus.read.sources import FileRange, InMemory, Source, TableRows, TextFiles
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.io.files import PARQUET, TABLES, Location, is_url, is_utf8, suffixes
from gibbsvec.runtime.errors import InputError

if TYPE_CHECKING:
    from gibbsvec.corpus.read.metadata import Metadata

logger = logging.getLogger(__name__)

_SOURCE_BYTES = 16 << 20


class Inputs:
    """A corpus as sources, in reading order. A generator is read once, as the sources are."""

    def __init__(
        self, corpus: Any, settings: TextSettings, columns: Sequence[str] | None, metadata: Any
    ) -> None:
        self.settings = settings
        self.has_given_tokens = False  # known once the sources have been read
        self._columns = None if columns is None else tuple(columns)
        self._metadata_source = metadata
        self._metadata: Metadata | None = None
        self._items = _items(corpus)
        if columns is None or columns or metadata is not None:
            from gibbsvec.corpus.read import metadata as described

            self._metadata = described.Metadata(metadata, self._columns, settings.encoding)
        if isinstance(self._items, list):
            self._items = list(self._expanded(self._items))
            _warn_of_repeats(self._items)
            if encoded := [it for it in self._items if isinstance(it, File) and it.is_encoded]:
                from gibbsvec.corpus.stored import read_header

                self.settings = read_header(encoded[0].path).adopt(settings)

    def sources(self) -> Iterator[Source]:
        for kind, items in groupby(self._expanded(self._items), _kind):
            if kind == "file":
                yield from self._from_files(items)
            else:
                yield from map(InMemory, self._raw_texts(kind, items))
        if self._metadata:
            self._metadata.check_used()

    def _expanded(self, items: Iterable[Any]) -> Iterator[Any]:
        """The items, with files in place of paths. The metadata may lie among the texts."""
        metadata = self._metadata_source
        own = Path(metadata).resolve() if isinstance(metadata, str | os.PathLike) else None
        for item in items:
            if not hasattr(item, "__fspath__"):
                yield item
                continue
            for file in list_files(item):
                if own is None or Path(file.path).resolve() != own:
                    yield file

    def _raw_texts(self, kind: str, items: Iterator[Any]) -> Iterator[ShardText]:
        if kind == "table":
            for table in items:
                yield from TableRows(table, None, self._columns).read(self.settings)
            return
        self.has_given_tokens |= kind == "tokens"
        texts = map(_joined, items) if kind == "tokens" else _not_file_names(items)
        for raw in pack(text.encode(errors="replace") for text in texts):
            rows = self._metadata and self._metadata.of_texts(len(raw), raw.continued)
            yield replace(raw, tokenized=kind == "tokens", metadata=rows)

    def _from_files(self, files: Iterable[File]) -> Iterator[Source]:
        for are_ordinary, found in groupby(files, self._is_ordinary):
            alike = list(found)
            if not are_ordinary:
                yield from chain.from_iterable(map(self._from_file, alike))
                continue
            # Opening a file costs as much as reading a few kilobytes; a URL is a source alone.
            sizes = [_SOURCE_BYTES if it.size is None else it.size + 8192 for it in alike]
            for run in runs(sizes, _SOURCE_BYTES):
                group = alike[run.start : run.stop]
                rows = self._metadata and self._metadata.of_files(group)
                yield TextFiles([file.path for file in group], rows)

    def _is_ordinary(self, file: File) -> bool:
        """Whether a file is text that is read from its start to its end in one task."""
        suffix, compression = suffixes(file.path)
        if file.is_pipe or file.is_encoded or suffix in TABLES:
            return False
        is_long = (file.size or 0) > shard_texts.SHARD_BYTES
        return not (is_long and not compression and is_utf8(self.settings.encoding))

    def _from_file(self, file: File) -> Iterable[Source]:
        path, suffix, columns = file.path, suffixes(file.path)[0], self._columns
        if file.is_encoded:
            from gibbsvec.corpus.stored import StoredShards, read_header

            header = read_header(path)
            header.check(self.settings)
            self.has_given_tokens |= header.given_tokens
            return [StoredShards(path, run, columns) for run in _shard_runs(header.shards)]
        if suffix in PARQUET:
            from gibbsvec.io.tables.typed import open_parquet, row_group_bytes

            with open_parquet(path) as table:
                parts = runs(row_group_bytes(table), _SOURCE_BYTES)
            return [TableRows(path, file.name, columns, run) for run in parts]
        source: Source
        if suffix in TABLES:
            source = TableRows(path, file.name, columns)
        else:
            rows = self._metadata and self._metadata.of_files([file])
            if file.size:
                n_shards = -(-file.size // shard_texts.SHARD_BYTES)
                return [FileRange(path, run, rows) for run in _shard_runs(n_shards)]
            source = TextFiles([path], rows)
        return map(InMemory, source.read(self.settings)) if file.is_pipe else [source]


def corpus_files(corpus: Any) -> list[File] | None:
    """The files that a corpus stands for, or None if any of it is in memory or can be read once."""
    if isinstance(corpus, str | os.PathLike):
        corpus = [Location(os.fspath(corpus))]
    if not isinstance(corpus, list | tuple) or not all(
        isinstance(it, os.PathLike) for it in corpus
    ):
        return None
    files = [file for location in corpus for file in list_files(location)]
    return None if any(file.is_pipe for file in files) else files


def _warn_of_repeats(items: list[Any]) -> None:
    """Folders and patterns overlap by mistake, but a file may also be named twice on purpose."""
    uses = Counter(item.path for item in items if isinstance(item, File) and item.size)
    if repeated := [path for path, count in uses.items() if count > 1]:
        logger.warning("%d file(s) count more than once, first %s", len(repeated), repeated[0])


def _items(corpus: Any) -> Iterable[Any]:
    """A list if there are paths to look at before reading begins."""
    if isinstance(corpus, str | os.PathLike):
        return [Location(os.fspath(corpus))]
    if _is_table(corpus):
        return [corpus]
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | Mapping | Set):
        raise InputError(
            "a corpus must be a path, a table, or a sequence of paths, texts or token lists, "
            f"not {type(corpus).__name__}"
        )
    items = iter(corpus)
    first = list(islice(items, 1))
    known = corpus if isinstance(corpus, list | tuple) else first
    if any(issubclass(kind, os.PathLike) for kind in set(map(type, known))):
        return [*first, *items]
    return chain(first, items)


def _is_table(item: Any) -> bool:
    kind = type(item)
    return hasattr(kind, "columns") or hasattr(kind, "read_next_batch")


def _kind(item: Any) -> str:
    if isinstance(item, str):
        return "text"
    if isinstance(item, list | tuple):
        return "tokens"
    if isinstance(item, File):
        return "file"
    if _is_table(item):
        return "table"
    if isinstance(item, Iterable) and not isinstance(item, bytes | Mapping | Set):
        return "tokens"
    raise InputError(
        "a corpus holds texts, lists of tokens or paths, "
        f"but one item is of type {type(item).__name__}: {item!r:.60}"
    )


def _joined(tokens: Iterable[str]) -> str:
    try:
        return "\0".join(map(str.strip, tokens))
    except TypeError:
        kinds = [type(token).__name__ for token in tokens if not isinstance(token, str)]
        raise InputError(f"tokens must be strings, not {[*kinds, 'other values'][0]}") from None


def _not_file_names(texts: Iterator[str]) -> Iterator[str]:
    """The texts, unless they look like a list of files. To open them unasked could leak a file."""

    def is_name(text: str) -> bool:
        looks_like = len(text.split()) == 1 and (
            is_url(text) or suffixes(text)[0] in (".txt", *TABLES)
        )
        return looks_like or os.path.exists(text)  # noqa: PTH110 (Path's raises on a long text)

    first = list(islice(texts, 100))
    if all(map(is_name, first)):
        raise InputError(
            f"strings in a list are texts, but {first[0]!r} names a file; "
            "wrap each name in pathlib.Path, or each URL in gibbsvec.corpus.Location"
        )
    return chain(first, texts)


def _shard_runs(count: int) -> list[range]:
    return runs([shard_texts.SHARD_BYTES] * count, _SOURCE_BYTES)
