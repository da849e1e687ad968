"""Finds a stray quote in a CSV stream, which Arrow lets take in the rows up to the next quote."""

import re

from gibbsvec.runtime.errors import InputError

_CELL = rb'"[^"]*+(?:""[^"]*+)*+"'
_CELL_ON_ONE_LINE = _CELL.replace(b'[^"]', rb'[^"\r\n]')
_OTHER_BYTES = bytes(byte for byte in range(256) if byte not in b'"\r\n')


class QuoteCheck:
    """Refuses a quoted cell that spans lines and does not end at its closing quote."""

    def __init__(self, separator: str) -> None:
        ends = re.escape(separator.encode()) + rb"\r\n"
        sound = rb'(?:[^"]++|(?<![%b])"|%b(?= *[%b])|%b(?=[^"]))*+'
        self._sound = re.compile(sound % (ends, _CELL, ends, _CELL_ON_ONE_LINE))
        self._stray = re.compile(rb"%b *+[^%b]" % (_CELL, ends))
        self._unsettled = b"\n"  # the last byte that was settled, and what came after it

    def feed(self, more: bytes) -> None:
        text = self._unsettled + more
        end = len(text)
        if b'"' in text and (sound := self._sound.match(text, _first_in_doubt(text))):
            end = sound.end()
        if self._stray.match(text, end):
            cell = text[end : end + 60].splitlines()[0].decode(errors="replace")
            raise InputError(
                f'the quote in {cell!r} takes in the rows after it; write a quote in a cell as ""'
            )
        self._unsettled = text[end - 1 :]


def _first_in_doubt(text: bytes) -> int:
    """Where the last line begins, if quotes pair up on all before it. That is quick to tell."""
    lines = text[1 : text.rfind(b"\n") + 1]
    marks = lines.translate(None, _OTHER_BYTES)
    return 1 + len(lines) if marks.count(b'"') == 2 * marks.count(b'""') else 1
