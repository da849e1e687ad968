"""Parts of the input that can each be read on their own, wherever a task runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from gibbsvec.corpus.read.shard_texts import Read, ShardText, cut, pack, start_of
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Shard
from gibbsvec.io.files import open_bytes, reader

if TYPE_CHECKING:
    import pyarrow as pa


class Source(Protocol):
    def read(self, settings: TextSettings) -> Iterator[ShardText | Shard]: ...


@dataclass(frozen=True)
class TextFiles:
    """Files that are one document each."""

    paths: list[str]
    metadata: pa.Table | None = None  # a row for each

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        for raw in pack(self._open_each(settings.encoding)):
            files = self.paths[raw.first : raw.first + len(raw)]
            rows = None if self.metadata is None else self.metadata.slice(raw.first, len(raw))
            yield replace(raw, files=files, metadata=rows)

    def _open_each(self, encoding: str) -> Iterator[Read]:
        for path in self.paths:
            with open_bytes(path, encoding) as stream:
                yield reader(path, stream, encoding)


@dataclass(frozen=True)
class FileRange:
    """Some shards of a long, plain UTF-8 file."""

    path: str
    numbers: range
    metadata: pa.Table | None = None

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        with open_bytes(self.path) as stream:
            stream.seek(start_of(self.numbers.start))
            for raw in cut(reader(self.path, stream), self.numbers):
                yield replace(raw, files=[self.path], metadata=self.metadata)


@dataclass(frozen=True)
class TableRows:
    """A table whose rows are one document each."""

    table: Any  # a path, or a table in memory
    name: str | None
    columns: Sequence[str] | None
    row_groups: range | None = None  # of a Parquet file

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        import pyarrow as pa

        from gibbsvec.corpus.document_columns import FILE, select_columns
        from gibbsvec.io.tables.reader import read_batches

        waiting: list[pa.Table] = []  # metadata of the rows that are in no shard yet

        def texts() -> Iterator[bytes]:
            text, columns = settings.text_column, self.columns
            names = [text, *(name for name in columns or () if name not in (text, FILE))]
            others = columns is None or FILE in columns
            for rows in read_batches(
                self.table,
                names,
                others=others,
                encoding=settings.encoding,
                row_groups=self.row_groups,
            ):
                if columns is None or columns:
                    named = rows.drop_columns([text] if columns is None else [])
                    waiting.append(select_columns(named, columns, [self.name] * len(rows)))
                yield from rows[text].cast(pa.large_binary()).fill_null(b"").to_pylist()

        passed = 0
        for raw in pack(texts()):
            if not waiting:
                yield raw
                continue
            # A long document's row serves all of its shards, so it goes only when the next begins.
            rows = pa.concat_tables(waiting, promote_options="permissive")
            waiting[:] = [rows.slice(raw.first - passed)]
            passed = raw.first
            yield replace(raw, metadata=waiting[0].slice(0, len(raw)))


@dataclass(frozen=True)
class InMemory:
    """Text that only the calling process has."""

    raw: ShardText

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        yield self.raw
