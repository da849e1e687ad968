"""What callers give as a corpus, turned into sources."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain, groupby, islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gibbsvec.corpus.read import shard_texts
from gibbsvec.corpus.read.choosing import choose_files, report_skipped
from gibbsvec.corpus.read.given import corpus_items, item_kind, joined, needs_items, not_file_names
from gibbsvec.corpus.read.listing import File, Skipped, list_files
from gibbsvec.corpus.read.markup_files import Map, MarkupFiles
from gibbsvec.corpus.read.shard_texts import ShardText, pack, runs
from gibbsvec.corpus.read.sources import FileRange, InMemory, Source, TableRows, TextFiles
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.io.files import Location, is_plain_file, is_utf8, local_path
from gibbsvec.io.kinds import MARKUP, TABLES, Kind
from gibbsvec.runtime.errors import InputError

if TYPE_CHECKING:
    from gibbsvec.corpus.read.metadata import Metadata

_SOURCE_BYTES = 16 << 20


class Inputs:
    """A corpus as sources, in reading order. A generator is read once, as the sources are."""

    def __init__(
        self, corpus: Any, settings: TextSettings, columns: Sequence[str] | None, metadata: Any
    ) -> None:
        self.settings = settings
        self.files: list[File] = []
        # These are known once the sources have been read.
        self.has_tables = self.has_given_tokens = False
        self.all_sets: bool | None = None
        self._columns = None if columns is None else tuple(map(str, columns))
        self._metadata_source = metadata
        self._metadata: Metadata | None = None
        self._items = corpus_items(corpus)
        if columns is None or columns or metadata is not None:
            from gibbsvec.corpus.read import metadata as described

            self._metadata = described.Metadata(metadata, self._columns, settings.encoding)
        if isinstance(self._items, list):
            self._items = self._with_files(self._items)
            if encoded := [file for file in self.files if file.is_encoded]:
                from gibbsvec.corpus.stored import read_header

                self.settings = read_header(encoded[0].path).adopt(settings)
        if settings.text_column is not None:
            self._find_tables(corpus)

    @property
    def markup_files(self) -> list[File]:
        return [file for file in self.files if file.kind in MARKUP]

    def sources(self, map_markup: Map = starmap) -> Iterator[Source]:
        for kind, items in groupby(self._expanded(), _kind):
            if kind == "file":
                yield from self._from_files(items, map_markup)
            else:
                yield from map(InMemory, self._raw_texts(kind, items))
        if self._metadata:
            self._metadata.check_used()

    def _expanded(self) -> Iterator[Any]:
        for item in self._items:  # a generator may come to a path late
            yield from self._with_files([item]) if hasattr(item, "__fspath__") else [item]

    def _with_files(self, items: list[Any]) -> list[Any]:
        """The items, with files in place of paths. The metadata may lie among the texts."""
        skipped: Skipped = {}
        listed = (list_files(it, skipped) if hasattr(it, "__fspath__") else [it] for it in items)
        items = list(chain.from_iterable(listed))
        files = [item for item in items if isinstance(item, File)]
        if isinstance(self._metadata_source, str | os.PathLike):
            own = Path(local_path(os.fspath(self._metadata_source))).resolve()
            files = [file for file in files if not Path(file.path).resolve().is_relative_to(own)]
        column = self.settings.text_column or "text"
        files = choose_files(files, column, self.settings.encoding, skipped)
        report_skipped(skipped)
        self.files += files
        chosen = set(map(id, files))
        return [item for item in items if not isinstance(item, File) or id(item) in chosen]

    def _find_tables(self, corpus: Any) -> None:
        """A column was named. If no file's name is a table's, then the plain files are tables."""
        known = self._items
        if not isinstance(known, list):
            first = list(islice(known, 1))
            self._items = chain(first, known)
            known = list(corpus) if isinstance(corpus, list | tuple) else first
        if any(it.kind in TABLES if isinstance(it, File) else _kind(it) == "table" for it in known):
            return
        if not self.files or any(it.is_encoded or it.kind in MARKUP for it in self.files):
            raise InputError("--text-column names a table's column, but the corpus has no table")
        self._items = [
            replace(it, kind=Kind.DELIMITED) if isinstance(it, File) else it for it in known
        ]

    def _raw_texts(self, kind: str, items: Iterator[Any]) -> Iterator[ShardText]:
        if kind == "table":
            self.has_tables = True
            for table in items:
                self._note_sets(_holds_sets(table, self.settings.text_column or "text"))
                yield from TableRows(table, None, self._columns).read(self.settings)
            return
        self._note_sets(kind == "set")
        ids = self.settings.ids
        texts = not_file_names(items) if kind == "text" else (joined(it, ids) for it in items)
        for raw in pack(text.encode(errors="replace") for text in texts):
            rows = self._metadata and self._metadata.of_texts(len(raw), raw.continued)
            yield replace(raw, tokenized=kind != "text", metadata=rows)

    def _note_sets(self, are_sets: bool) -> None:
        if are_sets and not self.settings.ids:
            raise needs_items("sets")
        if self.all_sets not in (None, are_sets):
            raise InputError("the corpus mixes sets, which have no order, with lists or texts")
        self.all_sets = are_sets

    def _from_files(self, files: Iterable[File], map_markup: Map) -> Iterator[Source]:
        for way, found in groupby(files, self._way_to_read):
            alike = list(found)
            if not all(file.is_encoded for file in alike):
                self._note_sets(False)
            if way == "alone":
                yield from chain.from_iterable(map(self._from_file, alike))
                continue
            # Opening a file costs as much as reading a few kilobytes; a URL is a source alone.
            sizes = [_SOURCE_BYTES if it.size is None else it.size + 8192 for it in alike]
            for run in runs(sizes, _SOURCE_BYTES):
                group = alike[run.start : run.stop]
                rows = self._metadata and self._metadata.of_files(group)
                if way == "markup":
                    yield MarkupFiles(group, rows, map_markup)
                else:
                    yield TextFiles([file.path for file in group], rows)

    def _way_to_read(self, file: File) -> str:
        """As "markup" or "text", from start to end with other such files; or else "alone"."""
        if file.is_pipe or file.is_encoded or file.kind in TABLES:
            return "alone"
        if file.kind in MARKUP:
            return "markup"
        is_long = (file.size or 0) > shard_texts.SHARD_BYTES
        can_seek = is_plain_file(file.path) and is_utf8(self.settings.encoding)
        return "alone" if is_long and can_seek else "text"

    def _from_file(self, file: File) -> Iterable[Source]:
        path, columns = file.path, self._columns
        if file.is_encoded:
            from gibbsvec.corpus.stored import StoredShards, read_header

            header = read_header(path)
            header.check(self.settings)
            self.has_given_tokens |= header.given_tokens
            self._note_sets(header.all_sets)
            return [StoredShards(path, run, columns) for run in _shard_runs(header.shards)]
        self.has_tables |= file.kind in TABLES
        if file.kind is Kind.PARQUET:
            from gibbsvec.io.tables.typed import open_parquet, row_group_bytes

            with open_parquet(path) as table:
                parts = runs(row_group_bytes(table), _SOURCE_BYTES)
            return [TableRows(path, file.name, columns, file.partition, run) for run in parts]
        source: Source
        if file.kind in TABLES:
            source = TableRows(path, file.name, columns, file.partition)
        else:
            rows = self._metadata and self._metadata.of_files([file])
            if file.size:
                n_shards = -(-file.size // shard_texts.SHARD_BYTES)
                return [FileRange(path, run, rows) for run in _shard_runs(n_shards)]
            is_markup = file.kind in MARKUP
            source = MarkupFiles([file], rows, starmap) if is_markup else TextFiles([path], rows)
        return map(InMemory, source.read(self.settings)) if file.is_pipe else [source]


def corpus_files(corpus: Any) -> list[File] | None:
    """The files that a corpus may read, or None if any of it is in memory or can be read once."""
    if isinstance(corpus, str | os.PathLike):
        corpus = [Location(os.fspath(corpus))]
    if not isinstance(corpus, list | tuple) or not all(
        isinstance(it, os.PathLike) for it in corpus
    ):
        return None
    files = [file for location in corpus for file in list_files(location, {})]
    return None if any(file.is_pipe for file in files) else files


def _kind(item: Any) -> str:
    return "file" if isinstance(item, File) else item_kind(item)


def _holds_sets(table: Any, column: str) -> bool:
    """Of tables, only a DataFrame can."""
    if not hasattr(table, "iloc"):
        return False
    from gibbsvec.io.tables.names import folded

    found = (at for at, name in enumerate(table.columns) if folded(str(name)) == folded(column))
    return any(isinstance(it, Set) for at in found for it in table.iloc[:, at])


def _shard_runs(count: int) -> list[range]:
    return runs([shard_texts.SHARD_BYTES] * count, _SOURCE_BYTES)
