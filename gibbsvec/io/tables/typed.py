"""Tables whose columns have types: Parquet files, Arrow tables and DataFrames."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import pyarrow as pa

from gibbsvec.io.files import is_plain_file, local_path, open_bytes, public_name
from gibbsvec.io.tables.columns import Cells, Columns
from gibbsvec.io.tables.names import is_needed
from gibbsvec.runtime.errors import InputError

_BATCH_BYTES = 4 << 20
_SAMPLE_ROWS = 100


def read_parquet(
    path: str, wanted: Sequence[str] | None, whole: bool, row_groups: Sequence[int] | None
) -> Iterator[tuple[int, Columns]]:
    """Batches of rows, each with its length. Columns that are not wanted are left empty."""
    with open_parquet(path, buffer_size=0 if whole else _BATCH_BYTES) as file:
        schema = file.schema_arrow
        names = [name for name in schema.names if is_needed(name, wanted)]
        if whole or not file.metadata.num_rows:
            parts = [file.read(names, use_threads=is_plain_file(path))]
        else:
            rows = _BATCH_BYTES * file.metadata.num_rows // (sum(row_group_bytes(file)) + 1) + 1
            batches = file.iter_batches(min(rows, 1 << 16), row_groups, names, use_threads=False)
            parts = map(pa.table, batches)  # type: ignore[assignment]
        unread = schema.empty_table()
        for part in parts:
            yield (
                len(part),
                [
                    (it.name, _labelled(part[it.name], it) if it.name in names else unread[at])
                    for at, it in enumerate(schema)
                ],
            )


@contextmanager
def open_parquet(path: str, buffer_size: int = 0) -> Iterator[Any]:
    """A `ParquetFile`. Arrow's threads may read it only if it is a plain file, opened by Arrow.

    They abort the process if they let go of a Python object while Python exits.
    """
    import pyarrow.parquet as pq

    with open_bytes(path) as stream:
        source = local_path(path) if is_plain_file(path) else stream
        try:
            file = pq.ParquetFile(source, buffer_size=buffer_size, pre_buffer=False)
        except pa.ArrowException:
            raise InputError(f"{public_name(path)} is not a whole Parquet file") from None
        with file:
            yield file


def row_group_bytes(file: Any) -> list[int]:
    """The size of each row group of a `ParquetFile`, decompressed."""
    return [file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups)]


def read_from_memory(
    source: Any, wanted: Sequence[str] | None, whole: bool
) -> Iterator[tuple[int, Columns]]:
    """Like `read_parquet`, for a DataFrame or anything that Arrow takes as a table."""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        length, columns = len(source), []
        for at, name in enumerate(map(str, source.columns)):
            rows = slice(None if is_needed(name, wanted) else _SAMPLE_ROWS)
            columns.append((name, _from_series(source.iloc[rows, at])))
    else:
        try:
            table = pa.table(source)
        except (TypeError, ValueError, pa.ArrowException):
            kind = type(source).__name__
            raise InputError(
                f"a table must be a file, a DataFrame or an Arrow table, not {kind}"
            ) from None
        length = len(table)
        columns = [(it.name, _labelled(table[at], it)) for at, it in enumerate(table.schema)]
    size = sum(getattr(cells, "nbytes", 1000 * len(cells)) for _, cells in columns)
    step = length + 1 if whole else _BATCH_BYTES * length // (size + 1) + 1
    for start in range(0, max(length, 1), step):
        yield min(step, length - start), [(name, it[start : start + step]) for name, it in columns]


def _from_series(series: Any) -> Cells:
    values = series.cat.categories if series.dtype.name == "category" else series
    if values.dtype.name.startswith(("period", "interval", "timedelta")):
        series = series.astype(object).map(str, na_action="ignore").astype(object)
    elif values.dtype.name == "object":  # anything: Arrow would merge types and shuffle sets
        return series.astype(object).where(series.notna(), None).tolist()
    return pa.table([pa.array(series, from_pandas=True)], [""])[0]


def _labelled(column: pa.ChunkedArray, field: pa.Field) -> Cells:
    """pandas' periods and intervals are stored as numbers that only pandas can spell."""
    stored_as = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    if not getattr(field.type, "extension_name", stored_as).startswith("pandas."):
        return column
    if not find_spec("pandas"):
        raise InputError(f"column {field.name!r} holds a {stored_as}; install pandas to read it")
    import pandas.core.arrays.arrow.extension_types  # noqa: F401  (teaches Arrow those types)

    [field] = pa.ipc.read_schema(pa.schema([field]).serialize())
    if not isinstance(column.type, pa.BaseExtensionType):
        column = field.type.wrap_array(column)
    return _from_series(column.to_pandas())
