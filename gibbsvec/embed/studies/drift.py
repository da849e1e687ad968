"""Is a corpus in equilibrium? The words whose use differs between its slices."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.corpus.shard import Shard
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.embed.studies.changes import SliceComparer
from gibbsvec.embed.studies.reweighting import SETTINGS, open_reweightable_fit
from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.embed.studies.significance import block_documents, judge_changes, permute_blocks
from gibbsvec.embed.studies.slices import slice_documents
from gibbsvec.embed.studies.uses import Change, describe_uses
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.settings import split_options
from gibbsvec.runtime.threads import run_ahead

if TYPE_CHECKING:
    import pyarrow as pa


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
        from gibbsvec.embed.studies.drift_plot import plot_drift

        plot_drift(self.words, self.fdr, self.column, list(self.slices), path)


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
    with open_reweightable_fit(corpus, [training, *others], "document", columns, reading) as fitted:
        sizes, values = _read_documents(fitted.units, columns)
        slices = slice_documents(by, values[0], sizes, settings)
        blocks = block_documents(slices, values[1] if settings.block else None)
        labellings = permute_blocks(slices, blocks, settings, training.seed)
        comparer = SliceComparer(fitted, slices, settings.min_slice_count)
        words = _rank_words(comparer, labellings, settings)
    tokens = {
        name: int(sizes[slices.of_documents == i].sum()) for i, name in enumerate(slices.names)
    }
    return Drift(by, tokens, int(blocks.max()) + 1, settings.fdr, words)


def _rank_words(
    comparer: SliceComparer, labellings: list[np.ndarray], settings: DriftSettings
) -> list[Change]:
    found = run_ahead(comparer.changes, [(one,) for one in labellings], comparer.fitted.threads)
    changes, counts = map(np.array, zip(*track(found, "Permuting", len(labellings)), strict=True))
    judged = judge_changes(changes, counts)
    tested = np.flatnonzero(np.isfinite(judged.q))
    if not len(tested):
        raise comparer.too_rare()
    # By size rather than by z, which favours common words however little they changed.
    changed = judged.q <= settings.fdr
    scores = np.where(changed, changes[0] - judged.expected, judged.z)
    ranked = tested[np.lexsort((-scores[tested], ~changed[tested]))].tolist()
    described = [row for row in ranked[: settings.top] if changed[row]]
    uses = dict(zip(described, describe_uses(comparer, described, settings.passages), strict=True))
    return [
        Change(
            word=comparer.fitted.fit.embedding.words[row],
            change=float(changes[0, row]),
            expected=float(judged.expected[row]),
            z=float(judged.z[row]),
            p=float(judged.p[row]),
            q=float(judged.q[row]),
            uses=uses.get(row, ()),
        )
        for row in ranked
    ]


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
    shard: Shard, documents: ShardMicrostates, columns: tuple[str, ...]
) -> tuple[np.ndarray, list[list[Any]]]:
    assert shard.metadata is not None  # the reader refuses a corpus without the columns
    values = [shard.metadata[column].to_pylist()[documents.own] for column in columns]
    return np.diff(documents.bounds(shard)), values
