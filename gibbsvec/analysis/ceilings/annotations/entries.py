"""The values that a table holds for each row, whether in columns, lists, objects or joined text."""

import ast
import json
import re
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.analysis.ceilings.annotations.measurements import is_number
from gibbsvec.analysis.ceilings.codes import encode_labels
from gibbsvec.io.tables.columns import as_nested, trimmed
from gibbsvec.runtime.errors import InputError

_SEPARATORS = ("#", "|", ";", "\t", "\n", ",", " ")
_CELLS_EXAMINED = 2000
_LEAST_AGREEMENT = 0.1
_FEW_LABELS = 20
_NO_LABEL = pa.array(["NA", "NaN", "nan", "#N/A"])  # as R, pandas and spreadsheets write a gap
_NUMPY_GAP = re.compile(r"""(?<=['"\d.])\s+(?=['"\d-])""")


@dataclass(frozen=True, eq=False)
class Entries:
    """Entry i is `values[i]`, under `keys[i]` in row `rows[i]`. Rows are in order."""

    rows: np.ndarray
    keys: pa.Array  # a column's name, an object's key or a place in a list
    values: pa.Array
    container: str  # "columns", "object", "list" or "joined"
    names: list[str]  # of the table's columns
    separator: str | None = None

    @property
    def place(self) -> str:
        """Where the entries came from, for a message."""
        names = ", ".join(map(repr, self.names))
        if self.container == "columns":
            return f"the column{'s' * (len(self.names) > 1)} {names}"
        if self.container == "joined":
            return f"the {self.separator!r}-separated cells of {names}"
        return f"the {self.container}s in {names}"

    def only(self, chosen: Any) -> "Entries":
        """The entries that a mask chooses."""
        keys, values = self.keys.filter(chosen), self.values.filter(chosen)
        return replace(self, rows=self.rows[np.asarray(chosen)], keys=keys, values=values)


def column_entries(table: pa.Table, names: list[str]) -> Entries:
    """An entry for each cell of these columns."""
    values = pa.concat_arrays([table[it].cast(pa.large_string()).combine_chunks() for it in names])
    rows, places = np.divmod(np.arange(len(values)), len(names))
    by_row = values.take(places * len(table) + rows)
    return _without_gaps(Entries(rows, pa.array(names).take(places), by_row, "columns", names))


def cell_entries(
    column: pa.ChunkedArray, name: str, separator: str | None, must_split: bool
) -> Entries | None:
    """The entries inside a column's cells, or None if each cell is one value."""
    if not pa.types.is_nested(column.type):
        cells = pc.unique(column).drop_null()[:_CELLS_EXAMINED].to_pylist()
        if separator is None and _are_literals(cells):
            column = _parse_literals(column, name)
        elif separator := separator or _find_separator(cells, must_split):
            column = pc.split_pattern(column, separator)
        else:
            return None
    elif separator is not None:
        raise InputError(f"column {name!r} holds lists or objects, so it takes no --separator")

    if is_object := pa.types.is_map(column.type):
        column = column.cast(pa.list_(pa.struct([column.type.key_field, column.type.item_field])))
    lists = column.combine_chunks()
    rows = np.repeat(np.arange(len(lists)), lists.value_lengths().fill_null(0).to_numpy())
    if is_object:
        keys, values = lists.flatten().flatten()
    else:
        places = np.arange(len(rows)) - np.searchsorted(rows, rows)
        keys, values = pa.array(places).cast(pa.string()), lists.flatten()
    if not separator and pc.any(pc.match_substring_regex(values, r'^(\{"|\[")')).as_py():
        raise InputError(
            f"column {name!r} holds lists or objects inside others; make it a plain list of labels"
        )
    container = "object" if is_object else "joined" if separator else "list"
    return _without_gaps(Entries(rows, keys, values, container, [name], separator))


def look_like_raters(cells: list[list[str]]) -> bool:
    """Whether labels recur within cells, as raters' do and as tags and words do not."""
    tallies = [Counter(cell) for cell in cells if len(cell) > 1]
    repeated = {label for tally in tallies for label, count in tally.items() if count > 1}
    return len(repeated) > 1 and fmean(map(_agreement, tallies)) >= _LEAST_AGREEMENT


def _agreement(tally: Counter) -> float:
    size = tally.total()
    return sum(count * (count - 1) for count in tally.values()) / (size * (size - 1))


def _without_gaps(entries: Entries) -> Entries:
    # pandas writes 3.0 in a rater's column that has a gap, and 3 in one that has none.
    values = pc.replace_substring_regex(trimmed(entries.values), r"^(-?\d+)\.0*$", r"\1")
    filled = pc.and_(values.is_valid(), pc.invert(pc.is_in(values, _NO_LABEL)))
    return replace(entries, values=values).only(filled)


def _find_separator(cells: list[str], must_split: bool) -> str | None:
    """The separator that leaves the fewest different labels, if the cells seem to be joined."""
    found = {}
    for separator in _SEPARATORS:
        split = [[it.strip() for it in cell.split(separator) if it.strip()] for cell in cells]
        labels = {label for cell in split for label in cell}
        if max(map(len, split), default=0) < 2:
            continue
        if all(map(is_number, labels)):
            # 2,5 is one number, unless the others are like 2,2 and 5,5.
            is_joined = must_split or not all(map(is_number, cells))
            is_joined = is_joined or _are_pairs_of_ratings(cells)
        elif separator == " ":
            is_joined = len(cells) > len(labels) and look_like_raters(split)
        else:
            many_combinations = len(cells) > max(_FEW_LABELS, 2 * len(labels))
            is_joined = must_split or many_combinations or look_like_raters(split)
        if is_joined:
            found[separator] = len(labels)
    return min(found, key=found.__getitem__, default=None)


def _are_pairs_of_ratings(cells: list[str]) -> bool:
    """Whether, for every number on either side of a comma, some cell has it on both sides."""
    pairs = [cell.strip().split(",") for cell in cells]
    doubled = {pair[0] for pair in pairs if pair == pair[:1] * 2}
    return len(doubled) > 1 and doubled == {side for pair in pairs for side in pair}


def _are_literals(cells: list[str]) -> bool:
    """Whether most cells are lists or objects written out, as a CSV file holds them."""
    bracketed = [cell for cell in cells if cell.lstrip().startswith(("[", "{", "("))]
    return 2 * sum(_literal(cell) is not None for cell in bracketed) > len(cells)


def _parse_literals(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    codes, cells = encode_labels(column)
    values = []
    for cell in cells.to_pylist():
        values.append(cell and _literal(cell))
        if values[-1] is None and cell not in (None, *_NO_LABEL.to_pylist()):
            raise InputError(
                f"column {name!r} holds lists or objects, but {cell[:40]!r} is neither"
            )
    return as_nested(values, name).take(codes)


def _literal(cell: str) -> Any:
    """The list or object that JSON, Python or NumPy wrote as this text; otherwise None."""
    as_python = cell.strip() if "," in cell else _NUMPY_GAP.sub(",", cell.strip())
    for parse, text in ((json.loads, cell), (_python_literal, as_python)):
        try:
            value = parse(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list | tuple | dict) else None
    return None


def _python_literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of escapes, as if the cell were a program
        return ast.literal_eval(re.sub(r"(?<=[\[ ,])nan(?=[,\]}])", "None", text))
