"""A study whose documents have been sliced, and its words' vectors in each slice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from gibbsvec.corpus.shard import Break, Shard
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.embed.studies.reweighting.folds import Groups
from gibbsvec.embed.studies.reweighting.shares import Shares, WordIndex
from gibbsvec.embed.studies.reweighting.study import Study
from gibbsvec.embed.studies.settings import SliceSettings
from gibbsvec.embed.studies.slicing.slices import Slices, slice_documents
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.query.ranking import highest

Result = TypeVar("Result")


@dataclass(frozen=True)
class SliceVectors:
    """Some words in every slice."""

    rows: np.ndarray
    vectors: np.ndarray  # (words, slices, dimensions): unit vectors, or zero where it is too rare


class SlicedStudy:
    """`study`, cut by the column `by`. `how` goes to `slice_documents`."""

    def __init__(self, study: Study, by: str, settings: SliceSettings, **how: Any) -> None:
        self.study, self.by, self.min_count = study, by, settings.min_slice_count
        executor = study.microstates.executor
        self.documents = Microstates(study.weighed.corpus, Break.DOCUMENT, executor)
        parts = executor.collect("Reading columns", _own_columns, self.documents.tasks())
        self.columns: pa.Table = pa.concat_tables(parts, promote_options="permissive")
        self.document_of = study.units("document")  # each microstate's
        self.sizes = np.bincount(self.document_of, study.sizes).astype(np.int64)
        values = self.columns[by].to_pylist()
        self.slices: Slices = slice_documents(by, values, self.sizes, settings, **how)
        self.groups = Groups(self.slices.of_documents[self.document_of], len(self.slices.names))

    def tokens(self) -> dict[str, int]:
        """The size of each slice."""
        sizes = np.bincount(self.slices.of_documents + 1, self.sizes, self.groups.count + 1)[1:]
        totals = (self.slices.reach() @ sizes).astype(np.int64)
        return dict(zip(self.slices.names, totals.tolist(), strict=True))

    @cached_property
    def index(self) -> WordIndex:
        return WordIndex(self.study, np.arange(len(self.study.vocabulary)))

    @cached_property
    def counts(self) -> np.ndarray:
        """How often each word occurs in each slice."""
        own = self.index.counts(self.index.rows, self.groups)
        return (own @ self.slices.reach().T).astype(np.int64)

    @cached_property
    def is_common(self) -> np.ndarray:
        """For each word and slice, whether that is often enough."""
        return self.counts >= self.min_count

    @cached_property
    def shifts(self) -> np.ndarray:
        return self.index.shifts(self.groups)

    def map_vectors(
        self, function: Callable[[SliceVectors], Result], rows: np.ndarray | None = None
    ) -> Iterator[Result]:
        """`function` of a block at a time of `rows`: by default, all that some slice has."""
        is_common, weights = self.is_common, self.slices.weights().astype(np.float32)

        def of_shares(shares: Shares) -> Result:
            sums = shares.vectors if self.slices.width is None else weights @ shares.vectors
            sums = (
                sums
                * (is_common[shares.rows] & np.any(shares.whole, axis=1, keepdims=True))[..., None]
            )
            vectors = unit_rows(sums.reshape(-1, sums.shape[2])).reshape(sums.shape)
            return function(SliceVectors(shares.rows, vectors))

        rows = np.flatnonzero(is_common.any(axis=1)) if rows is None else rows
        if not len(rows):
            return iter(())
        return self.index.map_shares(of_shares, rows, self.groups, self.shifts)

    def neighbours(
        self, queries: np.ndarray, own: Sequence[Sequence[int]], top: int
    ) -> list[list[list[str]]]:
        """For each query and slice, the words nearest to it there, without its `own` rows.

        `queries` has a vector for each query and slice. One that is zero has no neighbours. With a
        base, the text may be too small to place the neighbours. They are then all the words of the
        slice, as the base with the whole text has them.
        """
        cosines = np.full((*queries.shape[:2], len(self.index.rows)), -np.inf, np.float32)

        def compare(words: SliceVectors) -> None:
            found = words.vectors.swapaxes(0, 1) @ queries.transpose(1, 2, 0)
            has_vector = words.vectors.any(axis=2).T
            cosines[..., words.rows] = np.where(has_vector, found.transpose(2, 0, 1), -np.inf)

        if self.study.base:
            vectors = self.study.space.vectors
            is_there = (self.counts.T > 0) & vectors.any(axis=1)
            cosines = np.where(is_there, queries @ vectors.T, cosines)
        elif top and queries.any():
            list(self.map_vectors(compare))
        cosines[~queries.any(axis=2)] = -np.inf
        names, found = self.study.known.words, []
        for by_slice, rows in zip(cosines, own, strict=True):
            by_slice[:, list(rows)] = -np.inf
            found.append(
                [[names[row] for row in highest(it, top) if it[row] > -np.inf] for it in by_slice]
            )
        return found


def _own_columns(shard: Shard, documents: ShardMicrostates) -> pa.Table:
    assert shard.metadata is not None  # the reader refuses a corpus without the columns
    return shard.metadata[documents.own]
