"""Telling numbers that measure something from numbers that name classes."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_NUMBER = r"^\s*[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?\s*$"
_WHOLE = r"^\s*[-+−]?\d+([.,]0*)?\s*$"
_MOST_FRACTIONAL_CLASSES = 11  # 0, 0.1, ..., 1
_MOST_WHOLE_CLASSES = 21  # −10 to 10
_FULL_RUN = 0.8


def is_number(text: str) -> bool:
    """Whether a text is one number, with a decimal point or comma."""
    return re.match(_NUMBER, text, re.ASCII) is not None


def are_numbers(texts: pa.Array) -> pa.Array:
    """`is_number` for each text."""
    return pc.match_substring_regex(texts, _NUMBER)


def many_numbers(labels: pa.Array) -> pa.Array | None:
    """The numbers among distinct labels, if they are most of them and too many for a scale."""
    numbers = labels.filter(are_numbers(labels))
    most = _MOST_WHOLE_CLASSES if _are_whole(numbers) else _MOST_FRACTIONAL_CLASSES
    return numbers if len(numbers) > max(most, len(labels) / 2) else None


def are_class_numbers(numbers: pa.Array) -> bool:
    """Whether distinct numbers count up from 0 or 1 with few gaps, as numbered classes do."""
    if not _are_whole(numbers):
        return False
    values = [float(it.replace(",", ".").replace("−", "-")) for it in numbers.to_pylist()]
    return min(values) in (0, 1) and len(values) >= _FULL_RUN * max(values)


def _are_whole(numbers: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(numbers, _WHOLE)).as_py())
