"""The table that describes files or texts which have no columns of their own."""

import posixpath
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from gibbsvec.corpus.document_columns import FILE, OTHERS, select_columns
from gibbsvec.corpus.read.listing import File
from gibbsvec.io.files import suffixes
from gibbsvec.io.tables.names import folded
from gibbsvec.io.tables.reader import read_table
from gibbsvec.runtime.errors import InputError

_KEY_COLUMNS = (FILE, "filename", "file_name", "file name", "path")


class Metadata:
    """Hands out the wanted columns for documents that have none of their own."""

    def __init__(self, source: Any, columns: Sequence[str] | None, encoding: str) -> None:
        self._columns = columns
        self._table = None if source is None else read_table(source, encoding=encoding)
        self._rows_by_key: dict[str, int] = {}
        self._file_of_row: dict[int, File] = {}
        self._texts = 0

    def of_files(self, files: Sequence[File]) -> pa.Table:
        """A row for each file, found by its name."""
        rows = None
        if self._table is not None:
            if not self._rows_by_key:
                self._rows_by_key = _index(self._table)
            rows = self._table.take([self._row(file) for file in files])
        return self._select(rows, [file.name for file in files])

    def of_texts(self, count: int, continued: bool) -> pa.Table:
        """The next rows, for texts in memory. The first may be `continued` from the last call."""
        first = self._texts - continued
        self._texts = first + count
        rows = None if self._table is None else self._table.slice(first, count)
        if rows is not None and len(rows) < count:
            raise InputError("metadata has fewer rows than there are texts; give a row for each")
        return self._select(rows, [None] * count)

    def check_used(self) -> None:
        """Refuse a table that did not line up with the corpus."""
        if self._table is None or self._file_of_row:
            return
        if not self._texts:
            raise InputError("--metadata describes text files; this corpus has its own columns")
        if self._texts < len(self._table):
            raise InputError(f"metadata has {len(self._table)} rows for {self._texts} texts")

    def _select(self, rows: pa.Table | None, files: Sequence[str | None]) -> pa.Table:
        if rows is None and (lacking := set(self._columns or ()) - {FILE, OTHERS}):
            raise InputError(
                f"plain text has no column {min(lacking)!r}; "
                "give a table of texts, or describe the files with --metadata"
            )
        return select_columns(pa.table({}) if rows is None else rows, self._columns, files)

    def _row(self, file: File) -> int:
        found = (self._rows_by_key[key] for key in _keys(file) if key in self._rows_by_key)
        if (row := next(found, None)) is None:
            raise InputError(f"--metadata has no row for {file.name}; list it in a column 'file'")
        if (other := self._file_of_row.setdefault(row, file)).path != file.path:
            raise InputError(
                f"one row of --metadata fits both {other.name} and {file.name}; give longer paths"
            )
        return row


def _index(table: pa.Table) -> dict[str, int]:
    names = [folded(name) for name in table.column_names]
    column = next((names.index(name) for name in _KEY_COLUMNS if name in names), 0)
    rows: dict[str, int] = {}
    for row, name in enumerate(table[column].to_pylist()):
        if name and rows.setdefault(_key(name), row) != row:
            raise InputError(
                f"--metadata has two rows for {name!r} in column {table.column_names[column]!r}; "
                "list each file once, in a column 'file'"
            )
    return rows


def _key(name: str) -> str:
    # macOS decomposes the accents in file names.
    return posixpath.normpath(unicodedata.normalize("NFC", name.strip()).replace("\\", "/"))


def _keys(file: File) -> Iterator[str]:
    """What a table may call a file, the most exact first: any tail of its path, any suffixes."""
    suffix, compression = suffixes(file.name)
    parts = _key(file.path if Path(file.path).is_absolute() else file.name).split("/")
    for tail in [_key(file.name), *("/".join(parts[start:]) for start in range(len(parts)))]:
        yield tail
        yield tail[: len(tail) - len(compression)]
        yield tail[: len(tail) - len(suffix + compression)]
