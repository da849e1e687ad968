"""How lines of text form a table: what parts the cells, and which lines are only a title."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from gibbsvec.io.tables.names import folded
from gibbsvec.io.tables.quotes import is_plain_tsv
from gibbsvec.runtime.errors import InputError

SAMPLE_BYTES = (128 << 10) - 1  # within the csv module's limit on a cell

_SAMPLE_ROWS = 200
_HEADER_WITHIN = 20  # rows
_ONLY_DECIMAL_COMMAS = re.compile(r"[^,]*|(?:[^,]*[\s;|][-−]?\d+,\d+(?![^\s;|]))+[^,]*")
_ALL_QUOTED = re.compile(r'"[^"]*"(\t"[^"]*")+\s*$')


class Row(NamedTuple):
    """The cells of a row, and the number of its last line."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    quoted: bool
    may_be_plain: bool  # TSV may prove not to be quoted, further on
    is_split: bool  # into more than one column
    first: Row  # the first below any title: the header, if the table has one
    fit: tuple[float, ...]  # the layout that explains the sample best has the largest


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    return io.StringIO(text, "").readlines()


def find_layout(lines: list[str], separators: str, wanted: Sequence[str] = ()) -> Layout:
    """The separator that explains a table's first lines best. Of equals, the earlier wins."""
    return max((_lay_out(lines, it, wanted) for it in separators), key=lambda it: it.fit)


def split_rows(
    lines: list[str], separator: str, quoted: bool, padded: bool = False
) -> Iterator[Row]:
    """The rows that are not empty, however many cells each has. A `padded` cell may be quoted."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=padded)
    try:
        yield from (Row(reader.line_num, cells) for cells in reader if "".join(cells).strip())
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def first_row(rows: list[Row], wanted: Sequence[str] = ()) -> Row:
    """The first row below any title, which fills only its first cell or is of another width."""
    widths = Counter(len(row.cells) for row in reversed(rows[:_SAMPLE_ROWS]))
    width, names = widths.most_common(1)[0][0], set(map(folded, wanted))
    first = max(
        rows[:_HEADER_WITHIN],
        key=lambda row: (
            bool(names) and names <= set(map(folded, row.cells)),
            len(row.cells) == width and (width == 1 or bool("".join(row.cells[1:]).strip())),
        ),
    )
    # Where a decimal comma splits a cell in every row, the header is the row that looks too short.
    above = rows[rows.index(first) - 1] if first is not rows[0] else first
    is_short = len(list(filter(None, above.cells))) == len(above.cells) == len(first.cells) - 1 > 1
    return above if is_short and all(map(str.isdecimal, first.cells[-2:])) else first


def _lay_out(lines: list[str], separator: str, wanted: Sequence[str]) -> Layout:
    may_be_plain = separator == "\t" and not _ALL_QUOTED.match(lines[0])
    quoted = True
    if may_be_plain:
        width = Counter(line.count("\t") + 1 for line in lines).most_common(1)[0][0]
        quoted = not is_plain_tsv("".join(lines).encode(), width)
    rows = list(islice(split_rows(lines, separator, quoted), _SAMPLE_ROWS)) or [Row(0, [])]
    first, names = first_row(rows, wanted), set(map(folded, wanted))
    is_split = len(first.cells) > 1
    if separator == ",":  # in "cat dog 7,5" it is a decimal mark
        is_split &= not all(_ONLY_DECIMAL_COMMAS.fullmatch(line) for line in lines[:_SAMPLE_ROWS])
    agreeing = max(Counter(len(row.cells) for row in rows).values()) / len(rows)
    fit = len(names & set(map(folded, first.cells))), is_split, agreeing
    return Layout(separator, quoted, may_be_plain, is_split, first, fit)
