"""A small table as rows, for files that may have no header and whose rows differ in length."""

from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.io.tables.layout import Row, find_layout, first_row, split_rows
from gibbsvec.io.tables.quotes import UNCLOSED, is_plain_tsv, last_row_end
from gibbsvec.runtime.errors import InputError

_SAMPLE_LINES = 1000


@dataclass(frozen=True)
class Rows:
    """Cells are trimmed, and a column with none filled is left out."""

    titles: list[Row]
    body: list[Row]  # the header too, if there is one
    separator: str | None  # None for white space


def read_rows(lines: list[str], wanted: Sequence[str] = ()) -> Rows:
    """Split lines as any table's are, or else at white space. `wanted` are names in the header.

    >>> [row.cells for row in read_rows(["Pets\\n", "cat  dog 7,5\\n", "cow hen 2\\n"]).body]
    [['cat', 'dog', '7,5'], ['cow', 'hen', '2']]
    """
    layout = find_layout(lines[:_SAMPLE_LINES] or [""], "\t;|,", wanted)
    separator = layout.separator if layout.is_split else None
    if separator is None:
        rows = [Row(at, line.split()) for at, line in enumerate(lines, 1) if line.strip()]
    else:
        text = f"{''.join(lines)}\n".encode()
        quoted, width = layout.quoted, len(layout.first.cells)
        if quoted and layout.may_be_plain:
            quoted = not is_plain_tsv(text, width)
        if quoted and last_row_end(text, separator) < len(text):
            raise InputError(UNCLOSED)
        rows = [
            Row(line, _cells(cells, is_below_titles=line > layout.first.line))
            for line, cells in split_rows(lines, separator, quoted, padded=True)
        ]
    if not rows:
        return Rows([], [], separator)
    start = rows.index(first_row(rows, wanted))
    filled = sorted({at for row in rows[start:] for at, cell in enumerate(row.cells) if cell})
    if len(filled) < max(len(row.cells) for row in rows[start:]):
        rows[start:] = [
            Row(line, [cells[at] for at in filled if at < len(cells)])
            for line, cells in rows[start:]
        ]
    return Rows(rows[:start], rows[start:], separator)


def _cells(cells: list[str], is_below_titles: bool) -> list[str]:
    # Files that were edited by hand have spaces for a tab here and there.
    if len(cells) == 1 and (is_below_titles or "  " in cells[0].strip()):
        return cells[0].split()
    return [cell.strip() for cell in cells]
