"""CSV and its kin, as people and spreadsheets save them."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gibbsvec.io.tables.columns import find_columns, folded, trimmed
from gibbsvec.io.tables.quotes import QuoteCheck
from gibbsvec.runtime.errors import InputError

LONGEST_ROW = 4 << 20

_SAMPLE_BYTES = (128 << 10) - 1  # within the csv module's limit on a cell
_SAMPLE_ROWS = 200
_HEADER_WITHIN = 20  # rows


@dataclass(frozen=True)
class _Layout:
    separator: str
    quoted: bool
    header: list[str]
    header_lines: int  # with any title above it
    fit: tuple[float, ...]  # the layout that explains the sample best has the largest


def read_delimited(
    stream: BinaryIO, suffix: str, wanted: Sequence[str] | None, whole: bool
) -> Iterator[pa.Table]:
    """The wanted columns as strings, without the empty rows: in batches, or `whole` and faster."""
    head = stream.read(_SAMPLE_BYTES).removeprefix(codecs.BOM_UTF8)
    lines = io.StringIO(codecs.getincrementaldecoder("utf-8")().decode(head), "").readlines()
    if not any(line.strip() for line in lines):
        raise InputError("the table is empty")
    separators = "\t,;|" if suffix in (".tsv", ".tab") else ",\t;|"
    layout = max((_lay_out(lines, s, wanted or ()) for s in separators), key=lambda it: it.fit)
    header = [name.strip() for name in layout.header]
    positions = find_columns(header, wanted)
    body = io.BytesIO(head[len("".join(lines[: layout.header_lines]).encode()) :])
    may_be_plain = layout.separator == "\t" and layout.quoted and b'\t"' not in head
    for table in _parse([body, stream], layout, whole):
        if may_be_plain and any(pc.any(pc.match_substring(it, "\t")).as_py() for it in table):
            raise InputError("a quote takes in the cells after it; save with quoted cells, as CSV")
        if header != layout.header:  # whoever pads the header pads the cells
            table = pa.table([trimmed(column) for column in table.columns], table.column_names)
        if all(column.null_count for column in table.columns):
            table = table.filter(reduce(pc.or_, (column.is_valid() for column in table.columns)))
        yield table.select(list(positions.values())).rename_columns(list(positions))


def _lay_out(lines: list[str], separator: str, wanted: Sequence[str]) -> _Layout:
    """Where the header is if cells end at `separator`, and how well that explains the lines."""
    quoted = separator != "\t" or _quotes_pair_up(lines)
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting)
    filled = ((row, reader.line_num) for row in reader if "".join(row).strip())
    rows = list(islice(filled, _SAMPLE_ROWS)) or [([], 0)]
    widths = Counter(len(row) for row, _ in reversed(rows))
    width, agreeing = widths.most_common(1)[0]
    names = set(map(folded, wanted))
    # A title fills only its first cell, or is not as wide as the table.
    header, header_lines = max(
        rows[:_HEADER_WITHIN],
        key=lambda row: (
            bool(names) and names <= set(map(folded, row[0])),
            len(row[0]) == width and (width == 1 or any(cell.strip() for cell in row[0][1:])),
        ),
    )
    fit = len(names & set(map(folded, header))), len(header) > 1, agreeing / len(rows)
    return _Layout(separator, quoted, header, header_lines, fit)


def _quotes_pair_up(lines: list[str]) -> bool:
    """Whether tab-separated lines quote their cells. In plain TSV a quote is just a character."""
    try:
        list(csv.reader(lines, "excel-tab", strict=True))
    except csv.Error as error:
        # A sample that is not the whole file may end inside a cell.
        return "unexpected end" in str(error) and len("".join(lines).encode()) >= _SAMPLE_BYTES - 8
    return True


def _parse(parts: list[BinaryIO], layout: _Layout, whole: bool) -> Iterator[pa.Table]:
    names = [str(position) for position in range(len(layout.header))]
    misfits, ends = [], []
    # Arrow lets an open quote take in the rest of the file, and then this row would go with it.
    last_row = "end\x1e" + layout.separator * len(names)
    quotes = QuoteCheck(layout.separator) if layout.quoted else None
    body = io.BufferedReader(_Joined([*parts, io.BytesIO(f"\n{last_row}\n".encode())], quotes))

    def judge(row: Any) -> str:
        if row.text == last_row:
            ends.append(row)
            return "skip"
        if not row.text.replace(layout.separator, "").strip():
            return "skip"
        misfits.append(row)
        return "error"

    options = (
        pyarrow.csv.ReadOptions(column_names=names, block_size=LONGEST_ROW),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char=layout.quoted and '"',
            newlines_in_values=layout.quoted,
            invalid_row_handler=judge,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    try:
        if whole:
            yield pyarrow.csv.read_csv(body, *options)
        else:
            yield from map(pa.table, pyarrow.csv.open_csv(body, *options))
    except pa.ArrowInvalid as error:
        if misfits:
            raise InputError(
                f"the header has {len(names)} cells but the row {misfits[0].text[:60]!r} has "
                f"{misfits[0].actual_columns}; quote cells that hold {layout.separator!r}"
            ) from None
        if "UTF8" in str(error):
            raise UnicodeError from None
        if "straddl" in str(error):
            raise InputError(
                f"a row is longer than {LONGEST_ROW >> 20} MB; close its quote, or use Parquet"
            ) from None
        raise
    if not ends:
        raise InputError('a cell opens a quote that is never closed; write a quote in a cell as ""')


class _Joined(io.RawIOBase):
    """Streams read one after another."""

    def __init__(self, streams: list[Any], quotes: QuoteCheck | None) -> None:
        self._streams, self._quotes = streams, quotes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while self._streams:
            if size := self._streams[0].readinto(buffer):
                if self._quotes:
                    self._quotes.feed(bytes(buffer[:size]))
                return size
            del self._streams[0]
        return 0
