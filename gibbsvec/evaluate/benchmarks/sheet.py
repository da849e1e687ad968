"""A benchmark file as the table reader gives it, less what only benchmarks have."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from gibbsvec.io.tables.layout import Row, split_lines
from gibbsvec.io.tables.names import find_columns, folded
from gibbsvec.io.tables.rows import read_rows
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

NUMBER = re.compile(r"[-+−]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?")

_COMMENT = re.compile(r'"?#[ #]|#\t(?!.*\t)')
_HEADING = re.compile(r'\s*"?:(?: |[\s,;|"]*(?=[^\s,;|]+[\s,;|"]*$))(.*?)[\s,;|"]*$')
_ROW_NUMBERS = re.compile(r"|#|(pair[ _]?)?id|index|n[or]\.?|row|unnamed: 0")
_ANSWER = re.compile(r"answers?|expected|target|output")
_NOTES = re.compile(r"(note|comment|remark)s?")


@dataclass(frozen=True)
class Sheet:
    """The rows of one file. The first may be a header."""

    source: str
    rows: list[Row]
    titles: list[Row] = field(default_factory=list)  # what stands above the rows
    headings: dict[int, str] = field(default_factory=dict)  # Google's ": name", by line
    has_header: bool = False  # for certain; otherwise the rows themselves must tell
    is_chosen: bool = False  # the user named the columns
    separator: str | None = None
    places: Sequence[int] = range(1, 1 << 20)  # each column's number in the file
    is_quiet: bool = False  # a published benchmark's reading needs no report

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.rows)

    def column(self, at: int) -> list[str]:
        return [cells[at] if at < len(cells) else "" for _, cells in self.rows]

    def select(self, columns: Sequence[int]) -> "Sheet":
        """A sheet of these columns."""
        cells = zip(*map(self.column, columns), strict=True)
        rows = [Row(row.line, list(it)) for row, it in zip(self.rows, cells, strict=True)]
        return replace(self, rows=rows, places=[self.places[at] for at in columns])

    def name_of(self, at: int, header: Sequence[str]) -> str:
        """What the user would call a column."""
        return repr(header[at]) if header else str(self.places[at])

    def misfit(self, row: Row, expected: str) -> InputError:
        found = " ".join(row.cells).strip()[:80]
        return InputError(
            f"{self.source}, line {row.line}: expected {expected}, but found {found!r}"
        )

    def unclear(self, doubt: str, roles: str) -> InputError:
        """The refusal of a file that can be read in more than one way."""
        numbered = zip(self.places, self.rows[0].cells[:30], strict=False)
        first = ", ".join(f"{at} {cell[:30]!r}" for at, cell in numbered)
        return InputError(
            f"{self.source}: {doubt}; the columns begin {first}. "
            f"Choose them by name or number, as in {Path(self.source).name}:{roles}"
        )

    def report(self, read: str) -> None:
        """Say how the file was read."""
        if self.is_quiet:
            return
        if read:
            logger.info("%s: %s", self.source, read)
        for line, cells in self.titles:
            title = " ".join(cells).strip()[:80]
            logger.info("%s: skipped line %d as a title: %r", self.source, line, title)


def text_sheet(source: str, content: bytes, columns: Sequence[str] = ()) -> Sheet:
    """The sheet of UTF-8 text, with only these `columns` if any are named."""
    try:
        lines = split_lines(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: not UTF-8; save the file as UTF-8") from None
    if b"\0" in content:
        raise InputError(f"{source} is not UTF-8 text; save it as UTF-8 text or CSV")
    headings = {}
    for at, text in enumerate(lines):
        if heading := _HEADING.match(text):
            headings[at + 1] = heading[1].strip()
        if heading or _COMMENT.match(text):
            lines[at] = "\n"
    try:
        found = read_rows(lines, columns)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    sheet = Sheet(source, found.body, found.titles, headings, separator=found.separator)
    return _narrowed(sheet, columns)


def table_sheet(path: Path, columns: Sequence[str] = ()) -> Sheet:
    """The sheet of a Parquet or JSON table. A list is a word's answers."""
    from gibbsvec.io.tables.reader import read_table, table_columns

    table = read_table(path, nested=table_columns(path))
    cells = zip(*(column.to_pylist() for column in table.columns), strict=True)
    rows = [Row(at, list(map(_cell, row))) for at, row in enumerate(cells, 1)]
    return _narrowed(
        Sheet(str(path), [Row(0, table.column_names), *rows], has_header=True), columns
    )


def _cell(value: str | list | None) -> str:
    return "/".join(map(str, value)) if isinstance(value, list) else (value or "").strip()


def _narrowed(sheet: Sheet, columns: Sequence[str]) -> Sheet:
    if not sheet.rows:
        raise InputError(f"{sheet.source} is empty")
    if not columns:
        return _without_notes(_without_row_numbers(sheet))
    if len(set(columns)) < len(columns) or len(columns) not in (2, 3, 4):
        raise InputError(
            f"{sheet.source}: name a word and its answers, two words and their rating, or the four "
            "words of a question, each column once"
        )
    if all(name.isdecimal() for name in columns):
        positions, has_header = [int(name) - 1 for name in columns], sheet.has_header
        if not all(0 <= at < sheet.width for at in positions):
            raise InputError(f"{sheet.source} has columns 1 to {sheet.width}")
    else:
        try:
            positions, has_header = list(find_columns(sheet.rows[0].cells, columns).values()), True
        except InputError as error:
            raise InputError(f"{sheet.source}: {error}") from None
    if longer := [
        row for row in sheet.rows if has_header and len(row.cells) > len(sheet.rows[0].cells)
    ]:
        raise sheet.misfit(longer[0], "no more cells than the header has")
    return replace(sheet.select(positions), has_header=has_header, is_chosen=True)


def _without_row_numbers(sheet: Sheet) -> Sheet:
    name, *cells = sheet.column(0)
    if sheet.width < 3 or not cells or not all(map(str.isdecimal, cells)):
        return sheet
    counts_up = all(int(a) + 1 == int(b) for a, b in pairwise(cells)) and int(cells[0]) <= 2
    is_numbered = _ROW_NUMBERS.fullmatch(folded(name)) or (counts_up and len(cells) > 1)
    if not is_numbered:
        return sheet
    has_header = sheet.has_header or not name.isdecimal()
    rows = [Row(line, cells[1:]) for line, cells in sheet.rows]
    return replace(sheet, rows=rows, has_header=has_header, places=sheet.places[1:])


def _without_notes(sheet: Sheet) -> Sheet:
    *names, last = sheet.rows[0].cells
    if len(names) < 2 or not _NOTES.fullmatch(folded(last)) or sheet.width > len(names) + 1:
        return sheet
    # "note" may be the last word of a first question.
    return sheet if len(names) == 3 else sheet.select(range(len(names)))


def in_named_order(header: Sequence[str], columns: Sequence[int]) -> list[int]:
    """Columns as their names order them: word1 before word2, a before b, and the answer last."""
    names = {at: folded(header[at]) for at in columns}
    asked = [at for at in columns if not _ANSWER.fullmatch(names[at])]
    if len({re.sub(r"(\d|(?<![a-z])[a-d])\W?$", "", names[at]) for at in asked}) == 1:
        asked.sort(key=names.__getitem__)
    return asked + [at for at in columns if at not in asked]
