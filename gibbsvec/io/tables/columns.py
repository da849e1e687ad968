"""A column's cells as text, lists or maps, and the columns inside its objects."""

import json
from collections.abc import Iterator, Mapping, Set
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.runtime.errors import InputError

Cells: TypeAlias = pa.ChunkedArray | list
"""A column as its source has it: in Arrow, or as Python's values."""

Columns = list[tuple[str, Cells]]

_LISTS = (list, tuple, np.ndarray, Set)


def inner_columns(name: str, cells: Cells) -> Iterator[tuple[str, Cells]]:
    """The keys of a column's objects, at any depth, as columns named `name.key`."""
    inner: Columns = []
    if not isinstance(cells, list) and pa.types.is_struct(cells.type):
        inner = list(zip(cells.type.names, cells.flatten(), strict=True))
    elif isinstance(cells, list) and dict in set(map(type, cells)):
        objects = [cell if isinstance(cell, dict) else {} for cell in cells]
        inner = [(key, [it.get(key) for it in objects]) for key in _common_keys(objects)]
    for key, values in inner:
        yield f"{name}.{key}", values
        yield from inner_columns(f"{name}.{key}", values)


def _common_keys(objects: list[dict]) -> list[str]:
    """None where the keys are data, such as words with their counts, and too many for columns."""
    keys = list(dict.fromkeys(chain.from_iterable(objects)))
    return keys if len(keys) <= 200 else []


def is_nested(cells: Cells) -> bool:
    """Whether a column holds lists or objects."""
    if isinstance(cells, list):
        return any(issubclass(kind, (Mapping, *_LISTS)) for kind in set(map(type, cells)))
    return pa.types.is_nested(cells.type)


def as_text(cells: Cells, name: str) -> pa.ChunkedArray:
    """Any column as strings, with lists and objects as JSON. NaN and "" are missing."""
    if isinstance(cells, list):
        column = _strings(cells)
    else:
        column = _strings(cells.to_pylist()) if is_nested(cells) else _cast_to_text(cells, name)
    if pc.min(pc.binary_length(column)).as_py() == 0:
        column = pc.if_else(pc.equal(column, ""), None, column)
    return column


def as_nested(cells: Cells, name: str) -> pa.ChunkedArray:
    """Lists as lists of strings, and objects as maps from string to string."""
    if not isinstance(cells, list):
        is_list = hasattr(cells.type, "value_type")
        if is_list and not pa.types.is_nested(cells.type.value_type):
            plain = cells.cast(pa.list_(cells.type.value_type)).chunks
            return pa.chunked_array([_with_text(it, name) for it in plain], pa.list_(pa.string()))
        cells = cells.to_pylist(maps_as_pydicts="lossy")
    filled = [cell for cell in cells if cell is not None]
    if all(isinstance(cell, Mapping) for cell in filled):
        # Parquet gives every object every key, with null where it had none.
        maps = [it and [(str(k), _text(v)) for k, v in it.items() if v is not None] for it in cells]
        return pa.chunked_array([pa.array(maps, pa.map_(pa.string(), pa.string()))])
    if not all(isinstance(cell, _LISTS) for cell in filled):
        raise InputError(f"column {name!r} mixes lists, objects and single values; use one of them")
    lists = [None if cell is None else _items(cell) for cell in cells]
    return pa.chunked_array([pa.array(lists, pa.list_(pa.string()))])


def trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without the spaces around it. A cell of spaces alone is missing."""
    column = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.equal(column, ""), None, column)


def _with_text(lists: pa.ListArray, name: str) -> pa.ListArray:
    lengths = lists.value_lengths().fill_null(0).to_numpy()
    items = as_text(pa.chunked_array([lists.flatten()]), name).cast(pa.string()).combine_chunks()
    return pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), items, mask=lists.is_null())


def _items(cell: Any) -> list:
    texts = list(map(_text, cell))
    return sorted(filter(None, texts)) if isinstance(cell, Set) else texts


def _cast_to_text(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_duration(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return _strings(column.to_pylist())  # Arrow would give the number that stores it
    try:
        text = column if pa.types.is_large_string(column.type) else column.cast(pa.string())
    except pa.ArrowException:
        raise InputError(f"column {name!r} holds {column.type}, not text or numbers") from None
    if pa.types.is_timestamp(column.type):
        text = pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
    return text


def _strings(values: list) -> pa.ChunkedArray:
    try:
        strings = pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        strings = pa.array(map(_text, values), pa.string())
    return strings if isinstance(strings, pa.ChunkedArray) else pa.chunked_array([strings])


def _text(value: Any) -> str | None:
    if isinstance(value, _LISTS):
        value = list(value) if isinstance(value, list | tuple) else _items(value)
    if isinstance(value, bool | list | Mapping):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif value is None or (isinstance(value, float) and value != value):
        return None
    return str(value).encode(errors="replace").decode()  # JSON can spell half a surrogate pair
