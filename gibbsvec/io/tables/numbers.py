"""A column of numbers, as programs and people write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.io.tables.columns import as_text, trimmed
from gibbsvec.runtime.errors import InputError

NO_NUMBER = ("na", "n/a", "#n/a", "nan", "null", "none")

_PLAIN = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf)$"
_GROUPS = r"^[+-]?[1-9]\d{0,2}(%s\d{3})"  # of thousands, given the mark between them
_SPACE = "[ \u00a0\u202f'’]"


def as_floats(column: pa.ChunkedArray, name: str, semicolons: bool = False) -> pa.ChunkedArray:
    """Any column of numbers as float64. NaN, NA and the like are missing.

    `semicolons` says that they part the table's cells, as they do where 1.000 is a thousand.

    >>> as_floats(pa.chunked_array([["−0,5", "1.234,5", "NA"]]), "price").to_pylist()
    [-0.5, 1234.5, None]
    """
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    try:
        numbers = column.cast(pa.float64(), safe=False)
    except pa.ArrowException:
        column = _with_decimal_points(as_text(column, name), name, semicolons)
        numbers = column.cast(pa.float64())
    else:
        if is_text:
            _check_points(column, name, semicolons)
    is_nan = pc.is_nan(numbers)
    return pc.if_else(is_nan, None, numbers) if pc.any(is_nan).as_py() else numbers


def as_numbers(column: pa.ChunkedArray, name: str) -> np.ndarray:
    """`as_floats` as an array, with NaN for what is missing."""
    return as_floats(column, name).to_numpy()


def _with_decimal_points(cells: pa.ChunkedArray, name: str, semicolons: bool) -> pa.ChunkedArray:
    """Numbers that were typed with padding, a true minus sign, a decimal comma or thousands."""
    cells = trimmed(cells)
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(NO_NUMBER)), None, cells)
    plain = _ungrouped(pc.replace_substring(cells, "−", "-"), _SPACE)
    for mark, decimal in ((",", r"\."), (r"\.", ",")):
        # Two such marks in a number, or the other mark after one, show what it stands for.
        if _any(plain, _GROUPS % mark + rf"+({mark}\d{{3}}|{decimal}\d+)$"):
            plain = _ungrouped(plain, mark)
            if not _any(plain, mark):
                break
    else:
        with_comma = plain.filter(pc.match_substring_regex(plain, r"^[+-]?\d*,\d+$"))
        if len(with_comma) and (_all(with_comma, _GROUPS % "," + "$") or _any(plain, r"\.")):
            raise _ambiguous(name, with_comma[0].as_py(), "comma")
        _check_points(plain, name, semicolons)
    plain = pc.replace_substring(plain, ",", ".")
    if (misfit := pc.index(pc.match_substring_regex(plain, _PLAIN), False).as_py()) >= 0:
        raise InputError(f"column {name!r} must hold numbers, not {cells[misfit].as_py()[:40]!r}")
    return plain


def _ungrouped(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    is_grouped = pc.match_substring_regex(cells, _GROUPS % mark + r"+([.,]\d+)?$")
    return pc.if_else(is_grouped, pc.replace_substring_regex(cells, mark, ""), cells)


def _check_points(cells: pa.ChunkedArray, name: str, semicolons: bool) -> None:
    """Refuse 1.000 where it may be a thousand.

    A program that pads decimals with zeros pads every number, so 1.000 beside 40 is not its work.
    """
    pointed = cells.filter(pc.match_substring(cells, "."))
    grouped = _GROUPS % r"\." + "$"
    if not len(pointed) or not (_all(pointed[:100], grouped) and _all(pointed, grouped)):
        return
    if semicolons or (len(pointed) < len(cells) - cells.null_count and _any(pointed, "0$")):
        raise _ambiguous(name, pointed[0].as_py(), "point")


def _ambiguous(name: str, value: str, mark: str) -> InputError:
    return InputError(
        f"column {name!r} holds {value[:40]!r}, whose {mark} is ambiguous: it may mark decimals or "
        "thousands; write a thousand as 1000, and one and a half as 1.5"
    )


def _any(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _all(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())
