"""The one reader of tables: CSV, TSV, JSON, Parquet, DataFrames and Arrow tables."""

import codecs
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from gibbsvec.io.files import codec_name, open_bytes, public_name, suffixes
from gibbsvec.io.kinds import UNREADABLE, Kind, kind_of
from gibbsvec.io.outputs import StrPath
from gibbsvec.io.tables.columns import Cells, Columns, as_nested, as_text, inner_columns, is_nested
from gibbsvec.io.tables.delimited import read_delimited
from gibbsvec.io.tables.folders import table_files
from gibbsvec.io.tables.json_rows import read_json
from gibbsvec.io.tables.layout import SAMPLE_BYTES
from gibbsvec.io.tables.names import find_columns, folded
from gibbsvec.io.tables.numbers import as_floats
from gibbsvec.io.tables.typed import open_parquet, read_from_memory, read_parquet
from gibbsvec.runtime.errors import InputError


def read_table(
    source: Any,
    columns: Sequence[str] | None = None,
    *,
    numeric: Sequence[str] = (),
    nested: Sequence[str] = (),
    optional: Sequence[str] = (),
    encoding: str = "utf-8",
) -> pa.Table:
    """Read some columns of a table, or all of them, under the names asked for.

    The `numeric` columns are float64 and the others are text, so NA, 007 and 1.0 are labels like
    any other. An empty cell is null. A name such as "example.premise" reaches into objects.

    The `nested` columns may also hold lists or objects, which come as lists of strings and as
    maps from string to string. Any other column that is named must hold single values. A column
    that is both `nested` and `numeric` is float64 if it can be. The `optional` columns come too,
    if the table has them.

    >>> rows = {"item": [{"text": "hi"}], "votes": [{"yes": 3}], "labels": [[1, 2]]}
    >>> read_table(rows, ["item.text", "votes", "labels"], nested=["votes", "labels"]).to_pylist()
    [{'item.text': 'hi', 'votes': [('yes', '3')], 'labels': ['1', '2']}]
    """
    reading = _Reading(columns, encoding, nested=nested, numeric=numeric, whole=True)
    reading.optional = optional
    parts = list(reading.tables(source))
    with _naming(source):
        table = _joined(parts)
        present = [name for name in numeric if name in table.column_names or name not in optional]
        for name, at in find_columns(table.column_names, present).items():
            with suppress(InputError) if name in nested else nullcontext():
                numbers = as_floats(table[at], name, semicolons=";" in reading.separators)
                table = table.set_column(at, table.column_names[at], numbers)
    return table


def read_batches(
    source: Any,
    columns: Sequence[str],
    *,
    others: bool = False,
    nested: Sequence[str] = (),
    encoding: str = "utf-8",
    row_groups: Sequence[int] | None = None,
    constants: Mapping[str, str | None] | None = None,
) -> Iterator[pa.Table]:
    """`read_table` a few megabytes at a time, with no column as numbers.

    With `others`, the remaining columns of single values come too, under their own names.
    `row_groups` picks a part of a Parquet file. `constants` are further columns of one value each.
    """
    reading = _Reading(columns, encoding, nested=nested, others=others, row_groups=row_groups)
    return reading.tables(source, constants)


def table_columns(source: Any, *, encoding: str = "utf-8") -> list[str]:
    """The names of a table's columns, and of its objects' keys, from its first few megabytes.

    >>> table_columns({"id": [1], "example": [{"premise": "It rains."}]})
    ['id', 'example', 'example.premise']
    """
    part, constants = next(_parts(source))
    with closing(_Reading((), encoding).batches(part)) as batches:
        names = [name for name, _ in _with_inner(next(batches)[1]) if name]
    return names + [name for name in constants if name not in names]


def parquet_columns(path: StrPath) -> list[str]:
    """The names of a Parquet file's columns; none if it is another kind of file."""
    try:
        with open_parquet(os.fspath(path)) as file:
            return file.schema_arrow.names
    except InputError:
        return []


@dataclass
class _Reading:
    """What a caller asks of a table."""

    columns: Sequence[str] | None
    encoding: str
    nested: Sequence[str] = ()
    numeric: Sequence[str] = ()
    optional: Sequence[str] = ()
    others: bool = False
    whole: bool = False
    row_groups: Sequence[int] | None = None
    separators: set[str] = field(default_factory=set)  # found while reading

    def tables(
        self, source: Any, constants: Mapping[str, str | None] | None = None
    ) -> Iterator[pa.Table]:
        for part, partition in _parts(source):
            for number, (length, found) in enumerate(self.batches(part)):
                names = {folded(name) for name, _ in found}
                found += [
                    (name, pa.chunked_array([pa.repeat(pa.scalar(value, pa.string()), length)]))
                    for name, value in {**partition, **(constants or {})}.items()
                    if folded(name) not in names
                ]
                with _naming(part):
                    table = self._select(found, length, is_first=number == 0)
                yield table

    def batches(self, source: Any) -> Any:
        """Runs of rows as the source has them, each as its length and its columns."""
        needed = None if self.others or self.columns is None else [*self.columns, *self.optional]
        if not isinstance(source, str | os.PathLike):
            yield from read_from_memory(source, needed, self.whole)
            return
        path = os.fspath(source)
        kind, suffix = kind_of(path), suffixes(path)[0]
        if kind in UNREADABLE:
            remedy = UNREADABLE[kind] if kind is Kind.ARCHIVE else "save it as CSV"
            raise InputError(f"{public_name(path)} is {kind.value}; {remedy}")
        if kind is Kind.PARQUET:
            with _naming(path):
                yield from read_parquet(path, needed, self.whole, self.row_groups)
            return
        with open_bytes(path, codec_name(self.encoding)) as stream, _naming(path):
            head = stream.read(SAMPLE_BYTES)
            # A pipe's name, or wiki_00, does not say which kind of table it is.
            is_object = head.removeprefix(codecs.BOM_UTF8).startswith(b'{"')
            if kind is Kind.JSON or (kind is not Kind.DELIMITED and is_object):
                yield from read_json(stream, head, self.columns, needed, suffix == ".json")
                return
            separator, tables = read_delimited(stream, head, suffix, self.columns or (), self.whole)
            self.separators.add(separator)
            for table in tables:
                yield len(table), list(zip(table.column_names, table.columns, strict=True))

    def _select(self, found: Columns, length: int, is_first: bool) -> pa.Table:
        header = [name for name, _ in found]
        if self.others or not set(self.columns or ()) <= set(header):
            found = _with_inner(found)
        if not is_first:  # JSON's rows need not all have every key
            names = {folded(name) for name, _ in found}
            found += [(it, [None] * length) for it in self.columns or () if folded(it) not in names]
        positions = find_columns([name for name, _ in found], self.columns)
        present = [name for name in self.optional if folded(name) in map(folded, header)]
        positions |= find_columns(header, present)
        columns = {name: self._convert(name, found[at][1]) for name, at in positions.items()}
        for at, (name, cells) in enumerate(found if self.others else ()):
            is_single = not is_nested(cells) and "binary" not in str(getattr(cells, "type", ""))
            if name and is_single and at not in positions.values():
                columns.setdefault(name, as_text(cells, name))
        return pa.table(columns)

    def _convert(self, name: str, cells: Cells) -> pa.ChunkedArray:
        if not is_nested(cells):
            if name in self.numeric and not isinstance(cells, list):
                return cells
        elif name in self.nested:
            return as_nested(cells, name)
        elif self.columns is not None:
            keys = [key for key, inner in inner_columns(name, cells) if not is_nested(inner)]
            remedy = f"; name one of its keys, such as {keys[0]!r}" if keys else ""
            raise InputError(f"column {name!r} holds lists or objects, not single values{remedy}")
        return as_text(cells, name)


def _parts(source: Any) -> Iterator[tuple[Any, Mapping[str, str | None]]]:
    """The files of a folder, each with the columns that its path holds; or else the source."""
    is_path = isinstance(source, str | os.PathLike)
    return iter(table_files(os.fspath(source)) if is_path else [(source, {})])


def _with_inner(columns: Columns) -> Columns:
    names = {name for name, _ in columns}
    inner = (found for column in columns for found in inner_columns(*column))
    return columns + [(name, cells) for name, cells in inner if name not in names]


def _joined(parts: list[pa.Table]) -> pa.Table:
    """One table. A part in which a column is all missing cannot know the column's type."""
    if len(parts) > 1:
        filled = {name for it in parts for name in it.column_names if it[name].null_count < len(it)}
        for number, part in enumerate(parts):
            for at, name in enumerate(part.column_names):
                if name in filled and part[at].null_count == len(part):
                    parts[number] = parts[number].set_column(at, name, pa.nulls(len(part)))
    return pa.concat_tables(parts, promote_options="permissive")


@contextmanager
def _naming(source: Any) -> Iterator[None]:
    """Put a file's name before what is wrong with its table."""
    try:
        yield
    except (InputError, pa.ArrowException) as error:
        is_path = isinstance(source, str | os.PathLike)
        name, message = public_name(os.fspath(source)) if is_path else "the table", str(error)
        is_named = message.startswith((f"{name} ", f"cannot read {name}"))
        kind = type(error) if isinstance(error, InputError) else InputError
        raise kind((message if is_named else f"{name}: {message}").splitlines()[0]) from None
