"""Is a corpus in equilibrium? The words whose use differs between its slices."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.corpus.shard import Shard
from gibbsvec.embed.ensemble.microstates import Microstates, Pieces
from gibbsvec.embed.resampling.changes import SliceComparer
from gibbsvec.embed.resampling.passages import Passage, Search, find_passages
from gibbsvec.embed.resampling.settings import DriftSettings
from gibbsvec.embed.resampling.significance import judge_changes
from gibbsvec.embed.resampling.slices import Slices, block_documents, slice_documents
from gibbsvec.embed.resampling.study import SETTINGS, open_study
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import run_ahead
from gibbsvec.runtime.outputs import StrPath
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.settings import split_options

if TYPE_CHECKING:
    import pyarrow as pa

_NEIGHBOURS = 8


@dataclass(frozen=True)
class Use:
    """A word in one slice. It has no neighbours where it is too rare to compare."""

    slice: str
    count: int
    neighbours: list[str]
    passages: list[Passage]


@dataclass(frozen=True)
class Change:
    """How far a word's vectors in the slices lie apart, against what permutations give."""

    word: str
    change: float  # mean cosine distance between its slices
    expected: float
    z: float
    p: float
    q: float  # the lowest false-discovery rate at which it counts as changed
    uses: tuple[Use, ...] = ()  # for the top words only


@dataclass(frozen=True, repr=False)
class Drift:
    """Every word that could be tested: first the changed ones, by change beyond the expected."""

    column: str
    slices: dict[str, int]  # tokens in each
    blocks: int  # documents or blocks that were permuted
    fdr: float
    words: list[Change]

    def __repr__(self) -> str:
        return f"<Drift by {self.column}: {len(self.changed)} of {len(self.words)} words changed>"

    @property
    def changed(self) -> list[Change]:
        return [change for change in self.words if change.q <= self.fdr]

    def to_dict(self) -> dict[str, Any]:
        """Values that JSON can hold."""
        return asdict(self)

    def to_table(self) -> pa.Table:
        """A row for each word, without its uses."""
        import pyarrow as pa

        return pa.Table.from_pylist(self.to_dict()["words"]).drop_columns("uses")

    def plot(self, path: StrPath) -> None:
        """Draw the result in a PNG, SVG or PDF file."""
        from gibbsvec.embed.resampling.drift_plot import plot_drift

        plot_drift(self, path)


def drift(
    corpus: Any, by: str, *, tokenizer: Any = None, metadata: Any = None, **options: Any
) -> Drift:
    """Slice `corpus` by the column `by`, and test each word against permutations of documents.

    A slice is the ensemble in which all other documents have infinite energy. `metadata` is a table
    keyed by file name, for a folder of texts. `options` are the fields of `DriftSettings`, and
    those of `train`.
    """
    settings, training, *others = split_options(options, DriftSettings, *SETTINGS)
    # Spelling is the same in every slice.
    training = replace(training, species=[name for name in training.species if name != "letters"])
    columns = [by, settings.block] if settings.block else [by]
    reading = {"tokenizer": tokenizer, "metadata": metadata}
    with open_study(corpus, [training, *others], "document", columns, reading) as study:
        sizes, values = _read_documents(study.units, columns)
        slices = slice_documents(by, values[0], sizes, settings)
        blocks = block_documents(slices, values[1] if settings.block else None)
        labellings = _labellings(slices, blocks, settings, training.seed)
        comparer = SliceComparer(study, slices, settings.min_slice_count)
        found = run_ahead(comparer.changes, [(one,) for one in labellings], study.threads)
        changes, counts = map(
            np.array, zip(*track(found, "Permuting", len(labellings)), strict=True)
        )
        judged = judge_changes(changes, counts)

        tested = np.flatnonzero(np.isfinite(judged.q))
        if not len(tested):
            raise comparer.too_rare()
        changed = judged.q <= settings.fdr
        scores = np.where(changed, changes[0] - judged.expected, judged.z)
        ranked = tested[np.lexsort((-scores[tested], ~changed[tested]))].tolist()
        described = [row for row in ranked[: settings.top] if changed[row]]
        uses = dict(zip(described, _describe(comparer, described, settings.passages), strict=True))
        figures = np.c_[changes[0], judged.expected, judged.z, judged.p, judged.q]
        words = study.fit.embedding.words
    return Drift(
        by,
        {name: int(sizes[slices.of_documents == i].sum()) for i, name in enumerate(slices.names)},
        int(blocks.max()) + 1,
        settings.fdr,
        [Change(words[row], *figures[row].tolist(), uses=uses.get(row, ())) for row in ranked],
    )


def _read_documents(
    documents: Microstates, columns: list[str]
) -> tuple[np.ndarray, list[list[Any]]]:
    """Each document's tokens, and its value in each column."""
    sizes, values = np.zeros(documents.count, np.int64), [list[Any]() for _ in columns]
    tasks = documents.tasks(shared=(tuple(columns),))
    found = documents.executor.collect("Reading columns", _shard_documents, tasks)
    for (lengths, parts), totals in zip(found, documents.split(sizes), strict=True):
        totals += lengths
        for column, part in zip(values, parts, strict=True):
            column += part
    return sizes, values


def _shard_documents(
    shard: Shard, documents: Pieces, columns: tuple[str, ...]
) -> tuple[np.ndarray, list[list[Any]]]:
    assert shard.metadata is not None  # the reader refuses a corpus without the columns
    values = [shard.metadata[column].to_pylist()[documents.own] for column in columns]
    return np.diff(documents.bounds(shard)), values


def _labellings(
    slices: Slices, blocks: np.ndarray, settings: DriftSettings, seed: int
) -> list[np.ndarray]:
    """Each document's real slice, and then its slice under each permutation of the blocks."""
    used = blocks >= 0
    labels = np.zeros(blocks.max() + 1, np.int64)
    labels[blocks[used]] = slices.of_documents[used]
    # Slices of one size can swap names without changing any distance.
    sizes = np.bincount(labels)
    symmetries = [*sizes, *np.bincount(sizes)[1:]]
    log_ways = math.lgamma(len(labels) + 1) - sum(math.lgamma(n + 1) for n in symmetries)
    if log_ways < -math.log(settings.fdr) - 1e-9:
        raise InputError(
            f"{len(labels)} {'blocks' if settings.block else 'documents'} can be dealt into these "
            f"slices in too few ways ({math.exp(log_ways):.0f}) to tell a change from chance "
            f"at --fdr {settings.fdr:g}; use fewer slices or more documents"
        )
    random = np.random.default_rng(seed)
    dealt = [labels, *(random.permutation(labels) for _ in range(settings.resamples))]
    return [np.where(used, one[blocks], -1) for one in dealt]


def _describe(comparer: SliceComparer, rows: list[int], n_passages: int) -> list[tuple[Use, ...]]:
    """Each word's neighbours in each slice, and the passages that most set that slice apart."""
    if not rows:
        return []
    slices, words = comparer.slices, comparer.study.fit.embedding.words
    own, described = [], []
    for part in comparer.slice_vectors(slices.of_documents):
        own.append(np.array([part.vector(row) for row in rows]))
        for row in rows:
            near = [words[other] for other in part.nearest(row, _NEIGHBOURS)]
            described.append((int(part.counts[row]), near))
    mean = np.sum(own, axis=0) / np.any(own, axis=2).sum(axis=0)[:, None]
    searches = [
        Search(row, direction, slices.of_documents == number)
        for number, vectors in enumerate(own)
        for row, direction in zip(rows, vectors - mean, strict=True)
    ]
    passages = find_passages(comparer.study, searches, n_passages)
    uses = [
        Use(slices.names[index // len(rows)], *description, found)
        for index, (description, found) in enumerate(zip(described, passages, strict=True))
    ]
    return [tuple(uses[index :: len(rows)]) for index in range(len(rows))]
