"""JSON as a table: an object on each line, or one document of rows or of columns."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any, BinaryIO

from gibbsvec.io.tables.columns import Columns
from gibbsvec.io.tables.names import MissingColumnError, folded, is_needed
from gibbsvec.runtime.errors import InputError

LARGEST_DOCUMENT = 256 << 20

_FIRST_BYTES = 4 << 20  # within which a key must occur
_BATCH_BYTES = 512 << 10  # its objects stay in the processor's cache
_SAMPLE_ROWS = 100
# Numbers are kept as written, so that 1.0 and 1 stay different labels.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)


def read_json(
    stream: BinaryIO,
    head: bytes,
    wanted: Sequence[str] | None,
    needed: Sequence[str] | None,
    may_be_document: bool,
) -> Iterator[tuple[int, Columns]]:
    """Batches of rows, each with its length. `head` was read from `stream`.

    The `wanted` names tell rows from columns. Columns that are not `needed` are only sampled.
    """
    batches = _whole_lines(stream, head)
    first = next(batches).removeprefix(codecs.BOM_UTF8)
    if not first.strip():
        raise MissingColumnError("the table is empty")
    if re.match(rb"\s*\[\s*\{", first) or (may_be_document and not _begins_lines(first)):
        yield _columns(_document_rows(_parse_document(chain([first], batches)), wanted), needed)
        return
    line = 1
    for text in chain([first], batches):
        lines = text.splitlines()
        yield _columns(_objects(lines, line), needed)
        line += len(lines)


def _whole_lines(stream: BinaryIO, text: bytes) -> Iterator[bytes]:
    size = _FIRST_BYTES
    while more := stream.read(max(size, len(text))):
        text += more
        if len(text) > LARGEST_DOCUMENT:
            raise _too_large()
        end = text.rfind(b"\n") + 1
        if end and len(more) >= size:  # a short file comes whole
            yield text[:end]
            text, size = text[end:], _BATCH_BYTES
    yield text


def _begins_lines(text: bytes) -> bool:
    """Whether the first line is a whole object, and another line follows."""
    first, _, rest = text.strip().partition(b"\n")
    return first.startswith(b"{") and first.rstrip().endswith(b"}") and rest.lstrip()[:1] == b"{"


def _objects(lines: list[bytes], first_line: int) -> list[dict]:
    filled = list(filter(bytes.strip, lines))
    rows = _parse(b"[%b]" % b",".join(filled))  # several times faster than a call for each line
    if rows is not None and len(rows) == len(filled) and set(map(type, rows)) <= {dict}:
        return rows
    numbered = enumerate(lines, first_line)
    line = next(at for at, it in numbered if it.strip() and not isinstance(_parse(it), dict))
    raise InputError(f"line {line} is not a JSON object; put one on each line")


def _parse(text: bytes) -> Any:
    try:
        return _DECODER.decode(text.decode())
    except (json.JSONDecodeError, RecursionError):
        return None


def _parse_document(batches: Iterator[bytes]) -> Any:
    text = bytearray()
    for batch in batches:
        text += batch
        if len(text) > LARGEST_DOCUMENT:
            raise _too_large()
    try:
        return _DECODER.decode(text.decode())
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error})") from None


def _too_large() -> InputError:
    return InputError(
        f"one JSON value is over {LARGEST_DOCUMENT >> 20} MB; save it as JSON Lines, a row a line"
    )


def _document_rows(document: Any, wanted: Sequence[str] | None) -> list[dict]:
    """The rows of a list of objects, or of any of the layouts of pandas' `to_json`."""
    if _all_are(document, dict):
        return document
    if not isinstance(document, dict):
        raise MissingColumnError("it is not a table; save a list of objects, or one on each line")
    values, data = list(document.values()), document.get("data", [])
    if isinstance(document.get("columns"), list) and _all_are(data, list):
        return [dict(zip(map(str, document["columns"]), it, strict=False)) for it in data]
    names_outer_key = any(is_needed(key, wanted or ()) for key in document)
    if _all_are(values, dict):
        inner = dict.fromkeys(chain.from_iterable(values))
        names_inner_key = bool({*map(folded, inner)} & {*map(folded, wanted or ())})
        if not names_outer_key and (names_inner_key or all(map(str.isdecimal, document))):
            return values
        return [{name: cells.get(row) for name, cells in document.items()} for row in inner]
    records = [value for value in values if _all_are(value, dict)]
    if len(records) == 1 and not names_outer_key:
        return records[0]
    if _all_are(values, list) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _all_are(values: Any, kind: type) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _columns(rows: list[dict], needed: Sequence[str] | None) -> tuple[int, Columns]:
    sample = rows[:_SAMPLE_ROWS]
    return len(rows), [
        (key, list(map(dict.get, rows if is_needed(key, needed) else sample, repeat(key))))
        for key in dict.fromkeys(chain.from_iterable(rows))
    ]
