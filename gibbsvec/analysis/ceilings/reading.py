"""A sample from a user's table."""

import logging
import re
import unicodedata
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.analysis.ceilings.sample import Sample, make_sample
from gibbsvec.analysis.ceilings.settings import ColumnSettings, column_names
from gibbsvec.io.tables.reader import read_table
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"\s*((grand )?totals?|sum|all):?\s*", re.IGNORECASE)
_LABELS_COMPARED = 20_000


def read_sample(source: Any, columns: ColumnSettings, *, points: bool = False) -> Sample:
    """Read a table file, DataFrame or Arrow table. With `points`, meanings are coordinates.

    A row with no utterance, meaning, count or group is left out and counted. An empty context is
    a context like any other, so that naming a context never changes the rows.
    """
    meaning, context = column_names(columns.meaning), column_names(columns.context)
    if not meaning or len(set(meaning)) < len(meaning):
        raise InputError("--meaning must name one column or more, each of them once")
    count = [columns.count] if columns.count else []
    group = [columns.group] if columns.group else []
    required = [columns.utterance, *meaning, *count, *group]
    names = list(dict.fromkeys(required + context))
    numeric = count + meaning if points else count
    labels = [columns.utterance, *group, *context, *([] if points else meaning)]
    if both := [name for name in numeric if name in labels]:
        raise InputError(f"column {both[0]!r} cannot be both numbers and labels; give it one role")
    table = read_table(source, names, numeric=numeric, encoding=columns.encoding)

    missing = {name: table[name].null_count for name in names if table[name].null_count}
    complete, kept_rows = table, None
    if gaps := [name for name in required if name in missing]:
        whole = reduce(pc.and_, (table[name].is_valid() for name in gaps))
        complete, kept_rows = table.filter(whole), np.flatnonzero(whole)
        if not len(complete):
            raise InputError(f"every row has an empty cell in {' or '.join(map(repr, gaps))}")

    sample = make_sample(
        complete[columns.utterance],
        _coordinates(complete, meaning) if points else _joined(complete, meaning),
        complete[columns.count].to_numpy() if count else None,
        contexts=_joined(complete, context) if context else None,
        groups=complete[columns.group] if group else None,
    )
    _refuse_total_row(sample)
    left_out = len(table) - len(complete)
    return replace(sample, kept_rows=kept_rows, rows_left_out=left_out, missing=missing)


def warn_of_lookalikes(sample: Sample) -> None:
    """Name labels that may be one label typed twice. Only the user can tell: Polish, polish."""
    for role in ("utterance", "meaning", "context", "group"):
        labels = getattr(sample, f"{role}_labels")
        if labels is None:
            continue
        spellings: dict[str, str] = {}
        for label in labels[:_LABELS_COMPARED].drop_null().to_pylist():
            folded = unicodedata.normalize("NFKC", label).casefold().strip().rstrip(".")
            if (first := spellings.setdefault(folded, label)) != label:
                composed = {unicodedata.normalize("NFC", each) for each in (first, label)}
                show = repr if len(composed) > 1 else ascii
                logger.warning(
                    f"{show(first)} and {show(label)} count as two {role}s; if such labels are "
                    "meant to be one, spell them alike"
                )
                break


def _refuse_total_row(sample: Sample) -> None:
    assert sample.utterance_labels is not None
    label = sample.utterance_labels[sample.utterances[-1]].as_py()
    if len(sample.counts) > 2 and _TOTAL.fullmatch(label) and 2 * sample.counts[-1] == sample.size:
        raise InputError(f"the last row, {label!r}, adds up the counts above it; remove it")


def _coordinates(table: pa.Table, names: list[str]) -> np.ndarray:
    return np.column_stack([table[name].to_numpy() for name in names])


def _joined(table: pa.Table, names: list[str]) -> pa.ChunkedArray:
    """Several columns as one, with " | " between cells, escaped so that rows stay distinct."""
    if len(names) == 1:
        return table[names[0]]
    cells = [table[name].cast(pa.large_string()).fill_null("") for name in names]
    for special in ("\\", "|"):
        cells = [pc.replace_substring(cell, special, "\\" + special) for cell in cells]
    return pc.binary_join_element_wise(*cells, pa.scalar(" | ", pa.large_string()))
