"""The lines of a benchmark file as fields, however the file separates them."""

import csv
from typing import NamedTuple

from gibbsvec.runtime.errors import InputError

_LINES_SAMPLED = 200


class Row(NamedTuple):
    """The fields of one line, without trailing empty ones."""

    line: int
    fields: list[str]


def split_rows(source: object, content: bytes) -> list[Row]:
    """Split UTF-8 text at tabs, semicolons, bars, commas or spaces.

    Blank lines and comments ("# ...") are dropped. A section's heading (": name") is one field.
    """
    if b"\0" in content:
        raise InputError(f"{source} is not UTF-8 text; save it as UTF-8 text or CSV")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {number}: not UTF-8; save the file as UTF-8") from None
    every_line = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [
        (number, line)
        for number, line in enumerate(every_line, 1)
        if line.strip(" \t,;") and not line.startswith(("# ", "#\t", "##"))
    ]
    separator = _find_separator([line for _, line in lines[:_LINES_SAMPLED] if line[0] != ":"])
    rows = []
    for number, line in lines:
        try:
            if fields := _split(line, separator):
                rows.append(Row(number, fields))
        except csv.Error as error:
            raise InputError(f"{source}, line {number}: bad quoting ({error})") from None
    return rows


def _find_separator(lines: list[str]) -> str | None:
    """The separator that most lines hold, or None for spaces."""
    for separator in "\t;|":
        if 2 * sum(separator in line.strip() for line in lines) > len(lines):
            return separator
    # In "cat dog 7,5" the comma is a decimal mark.
    commas = sum(line.count(",") > 1 or ("," in line and len(line.split()) < 3) for line in lines)
    return "," if 2 * commas > len(lines) else None


def _split(line: str, separator: str | None) -> list[str]:
    if line.startswith(":") and (line.startswith(": ") or len(line.split()) == 1):
        return [line.rstrip(" \t,;")]
    if separator is None or (separator not in line and not line.startswith('"')):
        return line.split()
    reader = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
    fields = [field.strip() for field in next(reader)]
    while fields and not fields[-1]:
        fields.pop()
    return fields
