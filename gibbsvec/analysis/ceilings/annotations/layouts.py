"""Whether a row's entries are one label, a label from each rater, or a count for each label."""

import re
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from gibbsvec.analysis.ceilings.agreement import measure_agreement
from gibbsvec.analysis.ceilings.annotations.entries import Entries, look_like_raters
from gibbsvec.analysis.ceilings.annotations.measurements import are_numbers
from gibbsvec.analysis.ceilings.codes import code_count, encode_labels, run_starts, tally
from gibbsvec.analysis.ceilings.sample import make_sample
from gibbsvec.io.tables.numbers import as_numbers
from gibbsvec.runtime.errors import InputError

_RATER = re.compile(r"rater|annot|coder|judge(?!ment)|worker|labell?er", re.IGNORECASE)
_COUNT = re.compile(r"count|(^|[._ ])(n|num)[._ ]", re.IGNORECASE)
_FLAGS = {"0", "1", "true", "false", "yes", "no", "y", "n"}
_SCALE_POINTS = 11
_CLEAR_AGREEMENT = 0.2  # Krippendorff's α
_NEARLY_ALL, _NEARLY_FULL = 0.9, 0.98
_ROWS_EXAMINED = 5000
_CHOICES = {
    "raters": "each is one rater's label",
    "counts": "each counts the raters who chose a label",
    "single": "together they are one label",
}


def find_layout(entries: Entries, points: bool) -> str:
    """The one layout that explains the entries. If there is no such layout, an error lists them."""
    is_number = are_numbers(entries.values)
    if np.mean(is_number) > _NEARLY_ALL:  # a stray word must not turn counts into labels
        layout, choices = _layout_of_numbers(entries.only(is_number), points), list(_CHOICES)
    else:
        layout, choices = _layout_of_words(entries), ["raters", "single"]
    if layout:
        return layout
    example = entries.values.filter(entries.rows == entries.rows[0])[:6].to_pylist()
    advice = [f"--layout {choice} if {_CHOICES[choice]}" for choice in choices]
    if points:
        advice[1:] = ["give each coordinate of a point a column of its own"]
    elif "counts" in choices and entries.container == "columns":
        advice.append("--epsilon if they are coordinates")
    raise InputError(
        f"{entries.place} can be read in several ways (the first row has {example}): give "
        + "; or ".join(advice)
    )


def are_raters_names(names: list[str]) -> bool:
    """Whether there are several names, each like rater1 or annotator_b."""
    return len(names) > 1 and all(map(_RATER.search, names))


def _layout_of_words(entries: Entries) -> str | None:
    keys = pc.unique(entries.keys).to_pylist()
    if are_raters_names(keys):
        return "raters"
    if entries.container in ("list", "joined"):
        cells = _cells(entries)
        return "raters" if not cells or look_like_raters(cells) or _agree(entries) else None
    values, _ = encode_labels(entries.values)
    label_of_pair, _, _ = tally(values, encode_labels(entries.keys)[0], np.ones_like(values))
    shared = np.mean(np.bincount(label_of_pair)[values] > 1)
    if shared < 0.5:  # each column has labels of its own, as a lemma and a sense do
        return "single"
    if _are_numbered(keys):
        return "raters"
    # Columns such as toxic and obscene each say yes or no, and often alike.
    are_flags = {label.lower() for label in pc.unique(entries.values).to_pylist()} <= _FLAGS
    return "raters" if _agree(entries) and not are_flags else None


def _layout_of_numbers(entries: Entries, points: bool) -> str | None:
    names = pc.unique(entries.keys).to_pylist()
    numbers = as_numbers(entries.values, entries.names[0])
    in_order = entries.container in ("list", "joined")
    # Counts by place are as long in every row, but for a stray gap.
    is_ragged = len(numbers) < _NEARLY_FULL * len(names) * len(run_starts(entries.rows))
    if are_raters_names(names) or (in_order and (is_ragged or len(names) == 1)):
        return "raters"
    if points:
        return None
    totals = np.add.reduceat(numbers, run_starts(entries.rows))
    if len(totals) > 2 and 0 < 2 * totals[-1] == totals.sum():  # a spreadsheet's row of totals
        return _layout_of_numbers(entries.only(entries.rows < entries.rows[-1]), points)
    if (numbers < 0).any() or (numbers % 1).any():
        if numbers.min() >= 0 and np.allclose(totals, 1, atol=0.02):
            raise InputError(
                f"{entries.place} hold shares, which do not say how many raters there were; give "
                "the counts or the labels"
            )
        return "raters" if in_order or (_are_numbered(names) and _agree(entries)) else None
    if all(map(_COUNT.search, entries.names)) or _share_out_a_total(entries, numbers, totals):
        return "counts"
    on_a_scale = len(np.unique(numbers)) <= _SCALE_POINTS
    are_ratings = on_a_scale and _agree(entries)
    if entries.container == "object":
        return None if are_ratings and not _agree_only_on_ones(entries, numbers) else "counts"
    if in_order or _are_numbered(names):
        return "raters" if are_ratings or (on_a_scale and numbers.all()) else None
    return None


def _share_out_a_total(entries: Entries, numbers: np.ndarray, totals: np.ndarray) -> bool:
    """Whether one entry's gain is another's loss, as where a text's raters are dealt among labels.

    Either the totals vary far less than their parts, or no row is all zeros though many would be
    if the entries had nothing to do with one another.
    """
    keys, rows = encode_labels(entries.keys)[0], len(totals)
    means, squares, filled = (
        np.bincount(keys, it, code_count(keys)) / rows for it in (numbers, numbers**2, numbers > 0)
    )
    if totals.var() < (squares - means**2).sum() / 4:
        return True
    return bool(numbers.max() > 1 and totals.all() and rows * np.prod(1 - filled) > 10)


def _agree_only_on_ones(entries: Entries, numbers: np.ndarray) -> bool:
    """Small counts look like ratings that agree: {"yes": 1, "no": 1} beside {"yes": 3}."""
    return bool(np.mean(numbers[np.bincount(entries.rows)[entries.rows] > 1] == 1) > 0.5)


def _agree(entries: Entries) -> bool:
    agreement = measure_agreement(make_sample(entries.rows, entries.values))
    return agreement is not None and (agreement.alpha is None or agreement.alpha > _CLEAR_AGREEMENT)


def _are_numbered(names: list[str]) -> bool:
    """Whether names differ only in a number or a last letter, as r2 and label_b do."""
    return len({re.sub(r"\d+|(?<=[._ ])[a-zA-Z]$", "", name) for name in names}) == 1


def _cells(entries: Entries) -> list[list[str]]:
    """The first rows that have several entries."""
    several = np.bincount(entries.rows)[entries.rows] > 1
    borders = np.append(run_starts(entries.rows[several]), several.sum())[: _ROWS_EXAMINED + 1]
    values = entries.values.filter(several)[: borders[-1]].to_pylist()
    return [values[start:end] for start, end in pairwise(borders)]
