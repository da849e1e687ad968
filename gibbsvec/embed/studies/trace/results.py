"""What `trace` finds, and the tables that it is written to."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import pyarrow as pa

from gibbsvec.embed.studies.trace.points import Point
from gibbsvec.io.outputs import StrPath, check_file, writing_file
from gibbsvec.runtime.errors import InputError

_FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]+$)")  # how a cell begins that a spreadsheet would run
_TYPES: dict[Any, Any] = {str: pa.string(), int: pa.int64(), float | None: pa.float64()}
_SCHEMA = pa.schema({it.name: _TYPES.get(it.type, pa.string()) for it in fields(Point)})


@dataclass(frozen=True, repr=False)
class Trace:
    """A `Point` for each slice, word and measure, slices in order. It can be iterated over."""

    column: str
    slices: dict[str, int]  # tokens in each
    positions: Sequence[float] | None  # of the slices; dates are days since 1970
    is_dates: bool
    smooth: float | None  # the kernel's width
    blocks: int  # pieces of text that count as independent
    unit: str  # what those are, in the plural
    block: str | None  # the column that made them, if one did
    points: list[Point]

    def __repr__(self) -> str:
        return f"<Trace by {self.column}: {len(self.series)} series in {len(self.slices)} slices>"

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, index: int) -> Point:
        return self.points[index]

    @property
    def series(self) -> list[list[Point]]:
        """For each word and measure, its point in each slice."""
        step = len(self.points) // len(self.slices)
        return [self.points[first::step] for first in range(step)]

    def to_list(self) -> list[dict[str, Any]]:
        """The points, as values that JSON can hold."""
        return [asdict(point) for point in self.points]

    def to_table(self) -> pa.Table:
        """A row for each point, with its lists as text."""
        rows = [
            vars(point)
            | {
                "too_rare": ", ".join(point.too_rare),
                "neighbours": ", ".join(point.neighbours),
                "passages": "\n".join(map(str, point.passages)),
            }
            for point in self.points
        ]
        return pa.Table.from_pylist(rows, _SCHEMA)

    def save(self, path: StrPath) -> None:
        """Write that table as CSV or Parquet."""
        check_table_path(path)
        with writing_file(path) as draft:
            (_write_csv if _is_csv(path) else _write_parquet)(self.to_table(), draft)

    def plot(self, path: StrPath) -> None:
        """Draw the result in a PNG, SVG or PDF file."""
        from gibbsvec.embed.studies.trace.figure import plot_trace

        scale = None if self.positions is None else (self.positions, self.is_dates)
        plot_trace(self.series, self.column, scale, self.smooth is not None, path)


def check_table_path(path: StrPath) -> None:
    """Refuse a name that is no table's, or another table's, before long work."""
    from gibbsvec.io.tables.reader import parquet_columns

    def is_earlier(file: Path) -> bool:
        if not _is_csv(path):
            return parquet_columns(file) == _SCHEMA.names
        with file.open(encoding="utf-8-sig", errors="replace") as lines:
            return lines.readline(1000).rstrip() == ",".join(_SCHEMA.names)

    if Path(path).suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"cannot tell a table's format from {path}; end it in .csv or .parquet")
    check_file(path, "a table that trace wrote", is_earlier)


def _is_csv(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".csv"


def _write_csv(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(table.column_names)
        for row in table.to_pylist():
            writer.writerow(
                f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
                for cell in row.values()
            )


def _write_parquet(table: pa.Table, path: Path) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(table, path)
