"""The labels in a table's meaning columns, whichever way they are laid out."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.analysis.ceilings.annotations.entries import Entries, cell_entries, column_entries
from gibbsvec.analysis.ceilings.annotations.layouts import are_raters_names, find_layout
from gibbsvec.analysis.ceilings.annotations.measurements import are_class_numbers, many_numbers
from gibbsvec.analysis.ceilings.settings import ColumnSettings, column_names
from gibbsvec.io.tables.columns import as_text
from gibbsvec.io.tables.numbers import as_floats, as_numbers
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Labels:
    """Label i is row i of `parts`: text for a class, or numbers for a point. It may have gaps."""

    parts: pa.Table
    layout: str = "single"
    rows: np.ndarray | None = None  # each label's row of the table, unless every row has one label
    counts: np.ndarray | None = None
    reading: str | None = None

    @property
    def are_points(self) -> bool:
        return pa.types.is_floating(self.parts[0].type)


def may_be_coordinates(columns: ColumnSettings) -> bool:
    """Whether, with an ε, the meaning columns are a point's coordinates if they hold numbers."""
    if columns.layout is not None:
        return columns.layout == "single"
    return columns.separator is None and not are_raters_names(column_names(columns.meaning))


def read_labels(table: pa.Table, columns: ColumnSettings, points: bool | None) -> Labels:
    """`points` is as in `read_sample`. Coordinates are already float64 if they can be."""
    names = column_names(columns.meaning)
    labels = Labels(table.select(names))
    if labels.are_points:
        return labels
    entries = _entries(table, names, columns)
    if entries is not None and len(entries.rows):
        layout = columns.layout or _checked_layout(entries, labels, points)
        if layout == "raters":
            reading = f"Each value in {entries.place} is one rater's label."
            labels = Labels(
                pa.table([entries.values], names[:1]), layout, entries.rows, None, reading
            )
        elif layout == "counts":
            labels = _counted(entries)
    if labels.layout == "single":
        labels = Labels(pa.table({name: as_text(table[name], name) for name in names}))
    if points or (columns.layout is None and _are_measurements(labels, points)):
        # Coordinates come here only if the table's reader could not read them, so this says why.
        strict = bool(points) and labels.layout == "single"
        parts = zip(labels.parts.column_names, labels.parts.columns, strict=True)
        return replace(labels, parts=pa.table({n: as_floats(it, n, strict) for n, it in parts}))
    return labels


def _entries(table: pa.Table, names: list[str], columns: ColumnSettings) -> Entries | None:
    if columns.layout == "single":
        return None
    if len(names) > 1:
        return column_entries(table, names)
    entries = cell_entries(table[names[0]], names[0], columns.separator, bool(columns.layout))
    if entries is None and columns.layout:
        raise InputError(
            f"--layout {columns.layout} needs several --meaning columns, or cells with several "
            f"values, but {names[0]!r} has one a cell; if they are joined, give the --separator"
        )
    return entries


def _checked_layout(entries: Entries, whole: Labels, points: bool | None) -> str:
    """`find_layout`, except that columns of measurements are a point where that is allowed."""
    try:
        return find_layout(entries, bool(points))
    except InputError:
        if points is None and entries.container == "columns" and _are_measurements(whole, None):
            return "single"
        raise


def _counted(entries: Entries) -> Labels:
    counts = as_numbers(pa.chunked_array([entries.values]), entries.names[0])
    chosen = np.nan_to_num(counts) != 0
    by_place = entries.container in ("list", "joined")
    reading = f"Each value in {entries.place} counts the raters who chose a label" + (
        ", and the labels are numbered from 0." if by_place else "."
    )
    parts = pa.table([entries.keys.filter(chosen)], entries.names[:1])
    return Labels(parts, "counts", entries.rows[chosen], counts[chosen], reading)


def _are_measurements(labels: Labels, points: bool | None) -> bool:
    """Whether a column holds many different numbers, which is an error unless `points` is None."""
    if labels.layout == "counts":
        return False
    for name, column in zip(labels.parts.column_names, labels.parts.columns, strict=True):
        if (numbers := many_numbers(pc.unique(column).drop_null())) is None:
            continue
        found = f"column {name!r} holds {len(numbers):,} different numbers"
        if are_class_numbers(numbers):
            logger.warning(
                f"{found}, which are taken as numbered classes; if they measure something, give an "
                f"--epsilon, and if not, --layout {labels.layout} silences this"
            )
        elif points is None:
            return True
        else:
            raise InputError(
                f"{found}, such as {numbers[0].as_py()}; give an --epsilon, the distance within "
                f"which an answer is right, or --layout {labels.layout} if each number is a class"
            )
    return False
