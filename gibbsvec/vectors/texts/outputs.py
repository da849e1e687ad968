"""Texts' vectors and columns, written a batch at a time as Parquet or .npy."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gibbsvec.io.digests import digest
from gibbsvec.io.outputs import check_file, writing_file
from gibbsvec.io.tables.typed import open_parquet
from gibbsvec.runtime.errors import InputError

Batch = tuple[pa.Table, np.ndarray]
"""Some texts' columns, and their vectors."""

_MARK = b"gibbsvec.texts"  # in a table's metadata; beside an array, its value identifies that array


def write_batches(batches: Iterable[Batch], path: Path) -> None:
    """Write one batch or more. An array's columns go to a table beside it."""
    with writing_file(table_path := check_outputs(path)) as table:
        if path == table_path:
            _write_table(table, (_with_vectors(*batch) for batch in batches))
        else:
            with writing_file(path) as array, array.open("wb") as stream:
                _write_table(table, _spill_vectors(batches, stream), array)


def check_outputs(path: Path) -> Path:
    """Where the table goes: to `path`, or beside the array there."""
    table_path = path
    if path.suffix.lower() == ".npy":
        table_path = path.with_suffix(".metadata.parquet")
        kind = f"an earlier output of embed, with its {table_path.name} beside it"
        check_file(path, kind, lambda file: _mark_of(table_path) == _identify(file))
    elif path.suffix.lower() != ".parquet":
        raise InputError(f"cannot tell a format from {path}; end it in .parquet or .npy")
    check_file(table_path, "an earlier output of embed", lambda file: _mark_of(file) is not None)
    return table_path


def _mark_of(table: Path) -> bytes | None:
    with suppress(InputError, OSError), open_parquet(os.fspath(table)) as file:
        return (file.metadata.metadata or {}).get(_MARK)
    return None


def _identify(array: Path) -> bytes:
    with array.open("rb") as stream:
        return digest(array.stat().st_size, stream.read(1 << 16).hex()).encode()


def _with_vectors(table: pa.Table, rows: np.ndarray) -> pa.Table:
    return with_column(
        table, "vector", pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
    )


def with_column(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """A column of the corpus's own that has this name gives way."""
    free = name
    while free in table.column_names:
        free = f"corpus_{free}"
    names = [free if old == name else old for old in table.column_names]
    return table.rename_columns(names).append_column(name, values)


def _spill_vectors(batches: Iterable[Batch], stream: BinaryIO) -> Iterator[pa.Table]:
    """Write the vectors as .npy, whose header has room to grow, and pass on the columns."""
    count = 0
    for columns, rows in batches:
        count += len(rows)
        stream.seek(0)
        header = {"descr": "<f4", "fortran_order": False, "shape": (count, rows.shape[1])}
        np.lib.format.write_array_header_1_0(stream, header)
        stream.seek(0, os.SEEK_END)
        stream.write(rows.astype("<f4", copy=False).data)
        yield columns
    stream.flush()


def _write_table(path: Path, tables: Iterator[pa.Table], array: Path | None = None) -> None:
    """If a later table has further columns, what is written so far is copied with those empty."""
    first = next(tables)
    writer = _open_writer(path, first.schema)
    try:
        writer.write_table(first)
        for table in tables:
            if not set(table.column_names) <= set(writer.schema.names):
                writer.close()
                narrower = path.replace(path.with_suffix(".narrower"))
                writer = _open_writer(path, pa.unify_schemas([writer.schema, table.schema]))
                with pq.ParquetFile(narrower) as written:
                    for group in range(written.num_row_groups):
                        _write_padded(writer, written.read_row_group(group))
                narrower.unlink()
            _write_padded(writer, table)
        writer.add_key_value_metadata({_MARK: _identify(array) if array else b"1"})
    finally:
        writer.close()


def _open_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    """Vectors do not compress, and trying takes most of the time."""
    others = [name for name in schema.names if name != "vector"]
    packing = dict.fromkeys(others, "zstd")
    return pq.ParquetWriter(
        path, schema, use_dictionary=others, write_statistics=others, compression=packing
    )


def _write_padded(writer: pq.ParquetWriter, table: pa.Table) -> None:
    cells = [
        table[field.name] if field.name in table.column_names else pa.nulls(len(table), field.type)
        for field in writer.schema
    ]
    writer.write_table(pa.table(cells, schema=writer.schema))
