"""Parts of the input that can each be read on their own, wherever a task runs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol

from gibbsvec.corpus.read.given import needs_items
from gibbsvec.corpus.read.shard_texts import Read, ShardText, cut, pack, start_of
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Shard
from gibbsvec.io.files import open_bytes, reader
from gibbsvec.runtime.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

# An object or a list, a fraction, or a sentence.
_NO_TOKEN = r'(?s)^(\{".*|\[["\[{\d].*|-?\d+\.\d+(e.*)?|(\S+\s+){3}.*[.!?]\W?)$'
_INTEGER = r"^-?\d+$"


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
    partition: Mapping[str, str | None] | None = None  # columns that the file's path holds
    row_groups: range | None = None  # of a Parquet file

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        import pyarrow as pa

        text, columns = settings.text_column or "text", self.columns
        batches = self._batches(text, settings.encoding)
        # A batch with no text at all cannot say whether the column holds lists.
        opening = []
        for rows in batches:
            opening.append(rows)
            if rows[text].null_count < len(rows):
                break
        are_tokens = bool(opening) and pa.types.is_list(opening[-1][text].type)
        waiting: list[pa.Table] = []  # metadata of the rows that are in no shard yet

        def texts() -> Iterator[bytes]:
            from gibbsvec.corpus.document_columns import select_columns

            for rows in chain(opening, batches):
                if columns is None or columns:
                    named = rows.drop_columns([] if text in (columns or ()) else [text])
                    waiting.append(select_columns(named, columns, [self.name] * len(rows)))
                yield from self._texts(rows[text], text, are_tokens, settings.ids)

        passed = 0
        for raw in pack(texts()):
            if waiting:
                # A long document's row serves all its shards, so it goes only when the next begins.
                rows = pa.concat_tables(waiting, promote_options="permissive")
                waiting[:] = [rows.slice(raw.first - passed)]
                passed = raw.first
            metadata = waiting[0].slice(0, len(raw)) if waiting else None
            yield replace(raw, tokenized=are_tokens, metadata=metadata)

    def _batches(self, text: str, encoding: str) -> Iterator[pa.Table]:
        from gibbsvec.corpus.document_columns import FILE, OTHERS
        from gibbsvec.io.tables.reader import read_batches

        return read_batches(
            self.table,
            [text, *(name for name in self.columns or () if name not in (text, FILE, OTHERS))],
            others=self.columns is None or not {FILE, OTHERS}.isdisjoint(self.columns),
            nested=[text],
            encoding=encoding,
            row_groups=self.row_groups,
            constants=self.partition,
        )

    def _texts(
        self, cells: pa.ChunkedArray, column: str, are_tokens: bool, are_ids: bool
    ) -> list[bytes]:
        """Each row's text, or its tokens with NUL between them."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if cells.null_count == len(cells):
            return [b""] * len(cells)
        place = f"{self.name or 'the table'}: column {column!r}"
        if pa.types.is_map(cells.type):
            raise InputError(f"{place} holds objects; name a key, as in --text-column {column}.KEY")
        if pa.types.is_list(cells.type) != are_tokens:
            raise InputError(f"{place} mixes texts and lists of tokens; use one of them")
        if are_tokens:
            lists = cells.combine_chunks()
            lists = pa.concat_arrays([lists.fill_null(pa.scalar([], lists.type))])
            tokens = lists.values if are_ids else pc.utf8_trim_whitespace(lists.values)
            if not are_ids and pc.all(pc.match_substring_regex(tokens[:1000], _INTEGER)).as_py():
                raise needs_items(f"{place} holds lists of integers, which")
            tokens = tokens.fill_null("")
            misfits = tokens[:1000].filter(pc.match_substring_regex(tokens[:1000], _NO_TOKEN))
            if 2 * len(misfits) > len(tokens[:1000]):
                raise InputError(
                    f"{place} holds lists of values like {misfits[0].as_py()[:40]!r}, not of "
                    "words or ids; give each row one text, or one list of tokens"
                )
            cells = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, tokens), "\0")
        return cells.cast(pa.large_binary()).fill_null(b"").to_pylist()


@dataclass(frozen=True)
class InMemory:
    """Text that only the calling process has."""

    raw: ShardText

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        yield self.raw
