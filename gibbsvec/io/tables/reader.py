"""The one reader of tables: CSV, TSV, JSON Lines, Parquet, DataFrames and Arrow tables."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from gibbsvec.io.files import JSON_LINES, PARQUET, codec_name, open_bytes, suffixes
from gibbsvec.io.outputs import StrPath
from gibbsvec.io.tables.columns import as_floats, as_text, find_columns
from gibbsvec.io.tables.delimited import read_delimited
from gibbsvec.io.tables.json_lines import read_json_lines
from gibbsvec.runtime.errors import InputError

_BATCH_BYTES = 4 << 20


def read_table(
    source: Any,
    columns: Sequence[str] | None = None,
    *,
    numeric: Sequence[str] = (),
    encoding: str = "utf-8",
) -> pa.Table:
    """Read some columns of a table, or all of them, under the names asked for.

    The `numeric` columns are float64 and the others are text, so NA, 007 and 1.0 are labels like
    any other. An empty cell is null.
    """
    parts = list(_read(source, columns, encoding, whole=True))
    table = pa.concat_tables([_convert(part, keep=numeric) for part in parts])
    with _naming(source):
        for name, at in find_columns(table.column_names, numeric).items():
            table = table.set_column(at, table.column_names[at], as_floats(table[at], name))
    return table


def read_batches(
    source: Any,
    columns: Sequence[str],
    *,
    others: bool = False,
    encoding: str = "utf-8",
    row_groups: Sequence[int] | None = None,
) -> Iterator[pa.Table]:
    """`read_table` a few megabytes at a time, with every column as text.

    With `others`, the remaining columns of single values come too, under their own names.
    `row_groups` picks a part of a Parquet file.
    """
    for part in _read(
        source, None if others else columns, encoding, whole=False, row_groups=row_groups
    ):
        if others:
            with _naming(source):
                found = find_columns(part.column_names, columns)
            plain = [at for at, it in enumerate(part.schema) if _is_single_value(it.type)]
            found |= {part.column_names[at]: at for at in plain if at not in found.values()}
            part = part.select(list(found.values())).rename_columns(list(found))
        yield _convert(part)


def row_group_bytes(path: str) -> list[int]:
    """The size of each row group of a Parquet file, decompressed."""
    import pyarrow.parquet as pq

    with open_bytes(path) as stream, _naming(path):
        return _row_group_bytes(pq.ParquetFile(stream))


def parquet_columns(path: StrPath) -> list[str]:
    """The names of a Parquet file's columns; none if it is another kind of file."""
    import pyarrow.parquet as pq

    with open_bytes(os.fspath(path)) as stream:
        try:
            return pq.read_schema(stream).names
        except pa.ArrowException:
            return []


def _row_group_bytes(file: Any) -> list[int]:
    return [file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)]


def _is_single_value(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or "binary" in str(kind))


@contextmanager
def _naming(source: Any) -> Iterator[None]:
    """Put a file's name before what is wrong with its table."""
    try:
        yield
    except (InputError, pa.ArrowException) as error:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the table"
        raise InputError(f"{name}: {error}".splitlines()[0]) from None


def _convert(table: pa.Table, keep: Sequence[str] = ()) -> pa.Table:
    named = zip(table.column_names, table.columns, strict=True)
    return pa.table({name: it if name in keep else as_text(it, name) for name, it in named})


def _read(
    source: Any,
    columns: Sequence[str] | None,
    encoding: str,
    whole: bool,
    row_groups: Sequence[int] | None = None,
) -> Iterator[pa.Table]:
    if not isinstance(source, str | os.PathLike):
        table = _from_memory(source, columns)
        yield from [table] if whole else map(pa.table, table.to_batches(_batch_rows(table)))
        return
    path = os.fspath(source)
    suffix = suffixes(path)[0]
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a spreadsheet; save it as CSV")
    encoding = "utf-8" if suffix in PARQUET else codec_name(encoding)
    with open_bytes(path, encoding) as stream, _naming(path):
        if suffix in PARQUET:
            yield from _read_parquet(stream, columns, whole, row_groups)
        elif suffix in JSON_LINES:
            # Batches may differ in which of their columns Arrow took as integers.
            yield from map(_convert, read_json_lines(stream, columns))
        else:
            yield from read_delimited(stream, suffix, columns, whole)


def _read_parquet(
    stream: Any, columns: Sequence[str] | None, whole: bool, row_groups: Sequence[int] | None
) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(stream, buffer_size=0 if whole else _BATCH_BYTES, pre_buffer=False)
    header = file.schema_arrow.names
    stored = {name: header[at] for name, at in find_columns(header, columns).items()}
    names = list(dict.fromkeys(stored.values()))
    if whole or not file.metadata.num_rows:
        parts = [file.read(names)]
    else:
        size = sum(_row_group_bytes(file))
        rows = min(_BATCH_BYTES * file.metadata.num_rows // (size + 1) + 1, 1 << 16)
        parts = file.iter_batches(rows, row_groups, names, use_threads=False)
    for part in parts:
        yield pa.table({name: part[key] for name, key in stored.items()})


def _batch_rows(table: pa.Table) -> int:
    return _BATCH_BYTES * len(table) // (table.nbytes + 1) + 1


def _from_memory(source: Any, columns: Sequence[str] | None) -> pa.Table:
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        positions = find_columns([str(name) for name in source.columns], columns)
        return pa.table({name: _from_series(source.iloc[:, at]) for name, at in positions.items()})
    try:
        table = pa.table(source)
    except (TypeError, ValueError, pa.ArrowException):
        raise InputError(
            f"a table must be a file, a DataFrame or an Arrow table, not {type(source).__name__}"
        ) from None
    positions = find_columns(table.column_names, columns)
    return pa.table({name: table[at] for name, at in positions.items()})


def _from_series(series: Any) -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # values of several types
        return pa.array(series.map(str, na_action="ignore"), from_pandas=True)
