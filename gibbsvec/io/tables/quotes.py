"""Where the rows of CSV text end, and whether its quotes are sound.

Arrow lets a stray quote take in the rows up to the next one, without a word.
"""

import re
from functools import cache

from gibbsvec.runtime.errors import InputError

UNCLOSED = 'a cell opens a quote that is never closed; write a quote in it as ""'

_CELL = rb'"[^"]*+(?:""[^"]*+)*+"'
_CELL_ON_ONE_LINE = _CELL.replace(b'[^"]', rb'[^"\r\n]')
_OTHER_BYTES = bytes(byte for byte in range(256) if byte not in b'"\r\n')


def last_line_end(text: bytes) -> int:
    """The length of the whole lines that `text` begins with."""
    end = text.rfind(b"\n")
    return max(end, text.rfind(b"\r", end + 1)) + 1


def last_row_end(text: bytes, separator: str) -> int:
    """The length of the whole rows that `text` begins with, where a quoted cell may span lines."""
    end = last_line_end(text)
    marks = text[:end].translate(None, _OTHER_BYTES) if b'"' in text else b""
    if marks.count(b'"') == 2 * marks.count(b'""'):  # they pair up on every line
        return end
    rows, stray = _patterns(separator.encode())
    end = rows.match(text).end()  # type: ignore[union-attr]
    if found := stray.match(text, end):
        cell = found["cell"][:60].splitlines()[0].decode(errors="replace")
        raise InputError(
            f'the quote in {cell!r} takes in the rows after it; write a quote in a cell as ""'
        )
    return end


def is_plain_tsv(text: bytes, width: int) -> bool:
    """Whether some quote in tab-separated rows can only be a character of its cell.

    Programs that quote cells do so wherever a cell holds a quote, and double the quotes inside.
    """
    if b'"' not in text:
        return False
    sound = rb'(?:[^"]++|(?<![^\t\r\n])%b(?![^\t\r\n]))*+' % _CELL
    rest = text[re.match(sound, text).end() - 1 :]  # type: ignore[union-attr]
    if len(rest) > 1 and not re.fullmatch(rb'[\t\r\n]"(?:[^"]++|"")*+', rest):
        return True
    # One row may open a speech and a later row close it. Every line then has all its cells.
    lines = list(filter(bytes.strip, text[: last_line_end(text)].splitlines()))
    spans_lines = any(line.count(b'"') % 2 for line in lines)
    return spans_lines and {line.count(b"\t") + 1 for line in lines} == {max(width, 2)}


@cache
def _patterns(separator: bytes) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    ends = re.escape(separator) + rb"\r\n"
    # A quote that opens no cell, a cell that ends at its closing quote, or one that loses no row.
    row = rb'(?:[^"\r\n]++|(?<=[^%b])"|%b(?= *[%b])|%b(?=[^"]))*+'
    row %= (ends, _CELL, ends, _CELL_ON_ONE_LINE)
    stray = rb"%b(?P<cell>%b) *+[^%b]" % (row, _CELL, ends)
    return re.compile(rb"(?:%b[\r\n])*+" % row), re.compile(stray)
