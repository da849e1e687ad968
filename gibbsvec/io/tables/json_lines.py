"""JSON Lines as a table."""

import codecs
import json
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.json

from gibbsvec.io.tables.columns import find_columns
from gibbsvec.runtime.errors import InputError

_BATCH_BYTES = 4 << 20
_SAMPLE_LINES = 100


def read_json_lines(stream: BinaryIO, wanted: Sequence[str] | None) -> Iterator[pa.Table]:
    """The wanted keys in batches. A key must occur in the first batch; later it may be absent."""
    keys: dict[str, str] = {}
    first_line = 1
    while lines := stream.readlines(_BATCH_BYTES):
        if first_line == 1:
            lines[0] = lines[0].removeprefix(codecs.BOM_UTF8)
            keys = _find_keys(lines, wanted)
        try:
            table = _parse_quickly(lines, first_line, set(keys.values()))
        except pa.ArrowInvalid:  # values of several types, or a fault to be named
            rows = list(_objects(lines, first_line))
            table = pa.table({key: _cells(rows, key) for key in keys.values()})
        yield table.select(list(keys.values())).rename_columns(list(keys))
        first_line += len(lines)
    if first_line == 1:
        raise InputError("the table is empty")


def _find_keys(lines: list[bytes], wanted: Sequence[str] | None) -> dict[str, str]:
    """The key that each column's name stands for."""
    header = list({key: None for row in _objects(lines[:_SAMPLE_LINES], 1) for key in row})
    if wanted is None or not set(wanted) <= set(header):
        header = list({key: None for row in _objects(lines, 1) for key in row})
    return {name: header[at] for name, at in find_columns(header, wanted).items()}


def _parse_quickly(lines: list[bytes], first_line: int, keys: set[str]) -> pa.Table:
    """Arrow's parser, told the types so that it turns no string into a date."""
    sample = list(_objects(lines[:_SAMPLE_LINES], first_line, as_written=False))
    types = {
        key: pa.int64() if any(type(row.get(key)) is int for row in sample) else pa.string()
        for key in keys
    }
    text = b"".join(lines)
    table = pyarrow.json.read_json(
        pa.BufferReader(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
        pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="ignore"),
    )
    table.validate(full=True)
    return table


def _objects(lines: list[bytes], first_line: int, as_written: bool = True) -> Iterator[dict]:
    """Each line's object. Numbers are kept `as_written`, so 1.0 and 1 stay different labels."""
    number = str if as_written else None
    decoder = json.JSONDecoder(parse_int=number, parse_float=number)
    for line_number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        try:
            row = decoder.decode(line.decode())
        except (json.JSONDecodeError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise InputError(f"line {line_number} is not a JSON object; put one on each line")
        yield row


def _cells(rows: list[dict], key: str) -> pa.Array:
    return pa.array([_cell(row.get(key)) for row in rows], pa.binary()).cast(pa.string())


def _cell(value: Any) -> bytes | None:
    if value is None or value != value:
        return None
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace")  # JSON can spell half of a surrogate pair
