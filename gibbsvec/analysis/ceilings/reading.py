"""A sample from a user's table."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.analysis.ceilings.annotations.labels import Labels, may_be_coordinates, read_labels
from gibbsvec.analysis.ceilings.codes import encode_labels, representatives, run_starts
from gibbsvec.analysis.ceilings.sample import Sample, make_sample, whole_counts
from gibbsvec.analysis.ceilings.sampling import utterances_recur
from gibbsvec.analysis.ceilings.settings import ColumnSettings, column_names
from gibbsvec.io.tables.names import folded
from gibbsvec.io.tables.numbers import as_floats
from gibbsvec.io.tables.reader import read_table
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"\s*((grand )?totals?|sum|all):?\s*", re.IGNORECASE)
_COUNT = "count"
_LABELS_COMPARED = 20_000


def read_sample(source: Any, columns: ColumnSettings, *, points: bool | None = False) -> Sample:
    """Read a table file, DataFrame or Arrow table, with its labels in any layout.

    With `points`, meanings are numbers or coordinates. Without, they are classes, and a column of
    many different numbers is refused. With None, such a column is read as points.

    A row with no utterance, meaning, count or group is left out and counted. An empty context is
    a context like any other, so that naming a context never changes the rows.

    >>> table = {"utterance": ["Maybe.", "Sure!"], "meaning": ["no#yes#no", "yes#yes#yes"]}
    >>> sample = read_sample(table, ColumnSettings())
    >>> sample.size, sample.meaning_labels.to_pylist(), sample.kept_rows.tolist()
    (6, ['no', 'yes'], [0, 0, 0, 1, 1, 1])
    """
    return read_sample_and_table(source, columns, points=points)[0]


def read_sample_and_table(
    source: Any,
    columns: ColumnSettings,
    *,
    points: bool | None = False,
    others: Sequence[str] = (),
    numeric: Sequence[str] = (),
) -> tuple[Sample, pa.Table]:
    """`read_sample`, and the table that its `kept_rows` index, read once with `others` too.

    Those of the `others` that are named in `numeric` are float64.
    """
    table, count = _read_columns(source, columns, bool(points), others, numeric)
    labels = read_labels(table, columns, points)
    if count and labels.layout != "single":
        if columns.count:
            raise InputError(f"--count is for rows of one label each. {labels.reading}")
        count = []  # beside several labels, such a column counts the raters
    utterance, context = column_names(columns.utterance), column_names(columns.context)
    group = [columns.group] if columns.group else []

    named = [*utterance, *column_names(columns.meaning), *count, *group, *context]
    missing = {name: table[name].null_count for name in named if table[name].null_count}
    rows, labels = _complete_rows(table, labels, [*utterance, *count, *group], list(missing))
    kept = table.select(list(dict.fromkeys([*utterance, *count, *group, *context])))
    kept = kept if rows is None else kept.take(rows)
    parts = labels.parts
    sample = make_sample(
        _joined(kept, utterance),
        np.column_stack(parts.columns) if labels.are_points else _joined(parts, parts.column_names),
        _counts(kept, count, named=bool(columns.count)) if count else labels.counts,
        contexts=_joined(kept, context) if context else None,
        groups=kept[columns.group] if group else None,
        sampled=columns.sampled,
    )
    _refuse_total_row(sample, rows)
    if len(utterance) > 1:
        firsts = representatives(sample.utterances)
        sides = tuple(kept[name].take(firsts).combine_chunks() for name in utterance)
        sample = replace(sample, utterance_parts=sides)
    counted = f"Column {_COUNT!r} says how many times each row was observed."
    sample = replace(
        sample,
        kept_rows=rows,
        rows_left_out=0 if rows is None else len(table) - len(run_starts(rows)),
        missing=missing,
        layout=labels.layout,
        reading=counted if count and not columns.count else labels.reading,
    )
    return _with_items_as_groups(sample), table


def warn_of_lookalikes(sample: Sample) -> None:
    """Name labels that may be one label typed twice. Only the user can tell: Polish, polish."""
    for role in ("utterance", "meaning", "context", "group"):
        labels = getattr(sample, f"{role}_labels")
        if labels is None:
            continue
        spellings: dict[str, str] = {}
        for label in labels[:_LABELS_COMPARED].drop_null().to_pylist():
            plain = unicodedata.normalize("NFKC", label).casefold().strip().rstrip(".")
            if (first := spellings.setdefault(plain, label)) != label:
                composed = {unicodedata.normalize("NFC", each) for each in (first, label)}
                show = repr if len(composed) > 1 else ascii
                logger.warning(
                    f"{show(first)} and {show(label)} count as two {role}s; if such labels are "
                    "meant to be one, spell them alike"
                )
                break


def _read_columns(
    source: Any,
    columns: ColumnSettings,
    points: bool,
    others: Sequence[str],
    numeric: Sequence[str],
) -> tuple[pa.Table, list[str]]:
    """The table, and the name of its column of counts if it has one."""
    utterance, meaning = column_names(columns.utterance), column_names(columns.meaning)
    for option, names in (("--utterance", utterance), ("--meaning", meaning)):
        if not names or len(set(names)) < len(names):
            raise InputError(f"{option} must name one column or more, each of them once")
    count = [columns.count] if columns.count else []
    texts = [*utterance, *filter(None, [columns.group]), *column_names(columns.context)]
    numbers = count + meaning if points and may_be_coordinates(columns) else count
    if both := [name for name in numbers if name in texts + ([] if points else meaning)]:
        raise InputError(f"column {both[0]!r} cannot be both numbers and labels; give it one role")
    names = list(dict.fromkeys([*utterance, *meaning, *count, *texts, *others]))
    unnamed = [_COUNT] if columns.count is None and _COUNT not in map(folded, names) else []
    table = read_table(
        source,
        names,
        numeric=[*numbers, *numeric, *unnamed],
        nested=[*(meaning if len(meaning) == 1 and meaning[0] not in texts else ()), *unnamed],
        optional=unnamed,
        encoding=columns.encoding,
    )
    return table, count or [name for name in unnamed if name in table.column_names]


def _complete_rows(
    table: pa.Table, labels: Labels, required: list[str], with_gaps: list[str]
) -> tuple[np.ndarray | None, Labels]:
    """The labels that lack nothing, and the table's row for each; None if that is every row."""
    rows = labels.rows
    filled = [table[name].is_valid() for name in required if name in with_gaps]
    filled = filled if rows is None else [column.take(rows) for column in filled]
    filled += [part.is_valid() for part in labels.parts.columns if part.null_count]
    if filled:
        whole = np.flatnonzero(reduce(pc.and_, filled))
        rows = whole if rows is None else rows[whole]
        counts = None if labels.counts is None else labels.counts[whole]
        labels = replace(labels, parts=labels.parts.take(whole), counts=counts)
    if rows is not None and not len(rows):
        names = with_gaps or labels.parts.column_names
        raise InputError(f"every row has an empty cell in {' or '.join(map(repr, names))}")
    return rows, labels


def _counts(table: pa.Table, count: list[str], named: bool) -> np.ndarray:
    column = table[count[0]]
    try:
        if not pa.types.is_floating(column.type):  # the reader could not read it, and this says why
            column = as_floats(column, count[0], semicolons=True)
        return whole_counts(column.to_numpy(), len(table))
    except InputError as error:
        if named:
            raise
        raise InputError(
            f"{error}. A column named {_COUNT!r} says how many times each row was observed, unless "
            "you give --count ''"
        ) from None


def _with_items_as_groups(sample: Sample) -> Sample:
    """Where a word recurs over many annotated rows, the labels of one row are not independent."""
    rows = sample.kept_rows
    if sample.layout == "single" or sample.groups is not None or sample.sampled or rows is None:
        return sample
    if utterances_recur(sample, len(run_starts(rows))):
        reading = f"{sample.reading} The labels of each row are one group."
        return replace(sample, groups=encode_labels(rows)[0], groups_are_rows=True, reading=reading)
    return sample


def _refuse_total_row(sample: Sample, rows: np.ndarray | None) -> None:
    assert sample.utterance_labels is not None
    label = sample.utterance_labels[sample.utterances[-1]].as_py()
    above = len(sample.counts) - 1 if rows is None else np.searchsorted(rows, rows[-1])
    if above > 1 and _TOTAL.fullmatch(label) and 2 * sample.counts[above:].sum() == sample.size:
        raise InputError(f"the last row, {label!r}, adds up the counts above it; remove it")


def _joined(table: pa.Table, names: list[str]) -> pa.ChunkedArray:
    """Several columns as one, with " | " between cells, escaped so that rows stay distinct."""
    if len(names) == 1:
        return table[names[0]]
    cells = [table[name].cast(pa.large_string()).fill_null("") for name in names]
    for special in ("\\", "|"):
        cells = [pc.replace_substring(cell, special, "\\" + special) for cell in cells]
    return pc.binary_join_element_wise(*cells, pa.scalar(" | ", pa.large_string()))
