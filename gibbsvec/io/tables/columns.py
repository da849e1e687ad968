"""Finding a table's columns by name, and reading their cells as text or numbers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.runtime.errors import InputError

_NO_NUMBER = ["na", "n/a", "#n/a", "nan", "null", "none"]
_GROUPED_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+$"


def folded(name: str) -> str:
    """A column's name without what people vary when they type it: case and spacing."""
    return " ".join(name.casefold().split())


def find_columns(header: Sequence[str], wanted: Sequence[str] | None) -> dict[str, int]:
    """The position of each wanted column; of every named one for None. Exact names win."""
    positions = {}
    for name in filter(None, header) if wanted is None else wanted:
        found = [at for at, known in enumerate(header) if known == name]
        found = found or [at for at, known in enumerate(header) if folded(known) == folded(name)]
        if not found:
            known = ", ".join(repr(known[:40]) for known in header[:50] if known) or "none"
            raise InputError(f"there is no column {name!r}; the columns are {known}")
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}; rename all but one")
        positions[name] = found[0]
    return positions


def as_text(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    """Any column of single values as strings. NaN and the empty string are missing."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if not pa.types.is_large_string(column.type):
        try:
            column = column.cast(pa.string())
        except pa.ArrowException:
            raise InputError(f"column {name!r} holds {column.type}, not text or numbers") from None
    if pc.min(pc.binary_length(column)).as_py() == 0:
        column = pc.if_else(pc.equal(column, ""), None, column)
    return column


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without the spaces around it. A cell of spaces alone is missing."""
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.equal(column, ""), None, column)


def as_floats(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    """Any column of numbers as float64. NaN, NA and the like are missing."""
    try:
        numbers = column.cast(pa.float64(), safe=False)
    except pa.ArrowException:
        numbers = _typed_numbers(as_text(column, name), name)
    is_nan = pc.is_nan(numbers)
    return pc.if_else(is_nan, None, numbers) if pc.any(is_nan).as_py() else numbers


def as_numbers(column: pa.ChunkedArray, name: str) -> np.ndarray:
    """`as_floats` as an array, with NaN for what is missing."""
    return as_floats(column, name).to_numpy()


def _typed_numbers(cells: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    """Numbers as people type them: padded, with a true minus sign or a decimal comma."""
    cells = trimmed(cells)
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(_NO_NUMBER)), None, cells)
    plain = pc.replace_substring(cells, "−", "-")
    with_comma = plain.filter(pc.match_substring(plain, ","))
    if len(with_comma):
        may_be_thousands = pc.all(pc.match_substring_regex(with_comma, _GROUPED_THOUSANDS)).as_py()
        if may_be_thousands or pc.any(pc.match_substring(plain, ".")).as_py():
            raise InputError(
                f"column {name!r} holds {with_comma[0].as_py()[:40]!r}, whose comma is ambiguous; "
                "write numbers with a decimal point and no thousands separator"
            )
        plain = pc.replace_substring(plain, ",", ".")
    try:
        return plain.cast(pa.float64())
    except pa.ArrowInvalid:
        fits = pc.match_substring_regex(plain, r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf)$")
        value = cells[pc.index(fits, False).as_py()].as_py()
        raise InputError(f"column {name!r} must hold numbers, not {value[:40]!r}") from None
