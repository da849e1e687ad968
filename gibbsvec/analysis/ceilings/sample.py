"""Observed utterances and their meanings."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.codes import (
    code_count,
    combine_codes,
    encode_labels,
    encode_rows,
    representatives,
    tally,
)
from gibbsvec.analysis.ceilings.settings import SAMPLED, check_choice
from gibbsvec.runtime.errors import InputError

MAX_OBSERVATIONS = 10**15  # whole numbers stay exact in float64
MAX_COORDINATE = 1e100  # squared distances stay finite


@dataclass(frozen=True, eq=False)
class Sample:
    """Row i says that `utterances[i]` meant `meanings[i]`, `counts[i]` times.

    Utterances, meanings, contexts and groups are codes from 0. Meanings are classes, or rows of
    `points` when there are points. Each `..._labels` gives the text of each code.
    """

    utterances: np.ndarray
    meanings: np.ndarray
    counts: np.ndarray
    points: np.ndarray | None = None
    contexts: np.ndarray | None = None
    groups: np.ndarray | None = None
    utterance_labels: pa.Array | None = None
    meaning_labels: pa.Array | None = None
    context_labels: pa.Array | None = None
    group_labels: pa.Array | None = None
    kept_rows: np.ndarray | None = None
    """Each row's place in its table, unless they match. A table's row may give several, or none."""
    rows_left_out: int = 0
    missing: dict[str, int] = field(default_factory=dict)
    """The empty cells in each column of the table that had some."""
    utterance_parts: tuple[pa.Array, ...] = ()
    """If an utterance is several columns, each column's text for each utterance code."""
    groups_are_rows: bool = False
    """Whether the groups were not named, and are the table's rows of several labels each."""
    layout: str = "single"
    """What a row of the table held: one of `LAYOUTS`."""
    reading: str | None = None
    """How the table's cells were understood, as a sentence, unless each was one label."""
    sampled: str | None = None
    """What was drawn at random, "texts" or "rows". None leaves it to `sampled_unit`."""

    @property
    def size(self) -> int:
        """The number of observations."""
        return int(self.counts.sum())

    @property
    def targets(self) -> np.ndarray:
        """Each row's class, or its point."""
        return self.meanings if self.points is None else self.points[self.meanings]

    def utterance_counts(self) -> np.ndarray:
        """The observations of each utterance."""
        return totals_by_code(self.utterances, self.counts)

    def singleton_share(self) -> float:
        """The share of observations whose utterance occurs once."""
        return float((self.utterance_counts() == 1).sum() / self.size)

    def with_counts(self, counts: np.ndarray) -> "Sample":
        """The same rows with other counts, such as one part of a split."""
        return replace(self, counts=counts)

    def with_inputs(self, inputs: np.ndarray) -> "Sample":
        """The same rows for a decoder that is given `inputs`, one code a row, as utterances."""
        return replace(self, utterances=inputs, utterance_labels=None, utterance_parts=())

    def in_context(self) -> "Sample":
        """The same rows with each (utterance, context) pair as one utterance."""
        if self.contexts is None:
            raise InputError("the sample has no context; name its column with --context")
        paired = self.with_inputs(combine_codes([self.utterances, self.contexts]))
        return paired.without_context()

    def without_context(self) -> "Sample":
        """The same rows with their contexts forgotten."""
        return replace(self, contexts=None, context_labels=None)

    def pooled(self) -> "Sample":
        """One row for each observed (utterance, meaning), in order, with no contexts or groups."""
        utterances, meanings, counts = tally(self.utterances, self.meanings, self.counts)
        return replace(
            self.without_context(),
            utterances=utterances,
            meanings=meanings,
            counts=counts,
            groups=None,
            kept_rows=None,
        )

    def merged(self) -> "Sample":
        """The same observations in fewer rows. Grouped rows seldom repeat, and stay as they are."""
        if self.groups is not None:
            return self
        if self.contexts is None:
            return self.pooled()
        paired = self.in_context()
        pooled = paired.pooled()
        rows = representatives(paired.utterances)[pooled.utterances]
        return replace(
            self,
            utterances=self.utterances[rows],
            contexts=self.contexts[rows],
            meanings=pooled.meanings,
            counts=pooled.counts,
            kept_rows=None,
        )


def totals_by_code(codes: np.ndarray, weights: np.ndarray, length: int = 0) -> np.ndarray:
    """The total weight of each code, in the weights' own type."""
    totals = np.zeros(max(length, code_count(codes)), weights.dtype)
    np.add.at(totals, codes, weights)
    return totals


def make_sample(
    utterances: Any,
    meanings: Any,
    counts: Any = None,
    *,
    contexts: Any = None,
    groups: Any = None,
    sampled: str | None = None,
) -> Sample:
    """A sample from columns of equal length, whose rows keep their order.

    `meanings` is a column of labels, or an array, DataFrame or list with one point a row.

    >>> sample = make_sample(["bank", "bank", "bass"], ["river", "money", "fish"], [3, 5, 2])
    >>> sample.size, sample.utterance_counts().tolist()
    (10, [8, 2])
    """
    check_choice("sampled", sampled, SAMPLED)
    columns = (utterances, meanings, counts, contexts, groups)
    lengths = {len(column) for column in columns if column is not None}
    if len(lengths) > 1:
        raise InputError(f"the columns differ in length: {sorted(lengths)}")
    points = meaning_labels = context_labels = group_labels = None
    counts = whole_counts(counts, len(utterances))
    utterances, utterance_labels = encode_labels(utterances)
    if getattr(meanings, "ndim", 1) == 2 or (isinstance(meanings, list) and np.ndim(meanings[0])):
        meanings, points = encode_rows(_finite_points(np.asarray(meanings)))
    else:
        meanings, meaning_labels = encode_labels(meanings)
    if contexts is not None:
        contexts, context_labels = encode_labels(contexts)
    if groups is not None:
        groups, group_labels = encode_labels(groups)
    labels = (utterance_labels, meaning_labels, context_labels, group_labels)
    return Sample(utterances, meanings, counts, points, contexts, groups, *labels, sampled=sampled)


def whole_counts(counts: Any, rows: int) -> np.ndarray:
    """Counts as int64, or one for each of `rows` rows. Refuses what cannot be observations."""
    if counts is None:
        counts = np.ones(rows, np.int64)
    else:
        counts = np.asarray(counts, np.float64)
        whole = np.isfinite(counts) & (counts >= 0) & (counts == np.floor(counts))
        if len(bad := counts[~whole]):
            raise InputError(
                f"counts must be whole numbers of observations, not {bad[0]}; "
                "weights and shares say nothing of the sample's size"
            )
    if counts.sum() > MAX_OBSERVATIONS:
        raise InputError(f"the counts add up to more than the limit of {MAX_OBSERVATIONS:.0e}")
    if not counts.any():
        raise InputError("there are no observations: no rows, or every count is 0")
    return counts.astype(np.int64, copy=False)


def _finite_points(points: np.ndarray) -> np.ndarray:
    points = points.astype(np.float64, copy=False)
    if len(bad := points[~(np.abs(points) <= MAX_COORDINATE)]):
        raise InputError(f"coordinates must be numbers within ±{MAX_COORDINATE}, not {bad[0]}")
    return points
