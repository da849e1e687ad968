"""Is a corpus in equilibrium? Its words, ranked by how much their use differs between slices."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.corpus.shard import Corpus
from gibbsvec.embed.studies.drift.changes import Changes, Comparer
from gibbsvec.embed.studies.drift.significance import judge_changes, permute_folds
from gibbsvec.embed.studies.drift.uses import Change, describe_uses
from gibbsvec.embed.studies.reweighting.jackknife import Spread
from gibbsvec.embed.studies.reweighting.study import open_study
from gibbsvec.embed.studies.settings import DriftSettings
from gibbsvec.embed.studies.slicing.blocks import Blocks, find_blocks
from gibbsvec.embed.studies.slicing.only import keep_only
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy
from gibbsvec.execution.executor import Executor
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.files.trust import takes_trust_pickle
from gibbsvec.vectors.loading import Vectors

_FEW_VALUES = 5  # a column of numbers with more is cut in two
_ORDINARY_SHARE = 0.75  # above the median, or a word that is just typical could pass


@dataclass(frozen=True, repr=False)
class Drift:
    """Every word that could be tested: first the changed ones, by the lower limit of the change."""

    column: str
    slices: dict[str, int]  # tokens in each
    blocks: int  # pieces of text that count as independent
    unit: str  # what those are, in the plural
    block: str | None  # the column that made them, if one did
    fdr: float
    words: list[Change]

    def __repr__(self) -> str:
        return f"<Drift by {self.column}: {len(self.changed)} of {len(self.words)} words changed>"

    @property
    def changed(self) -> list[Change]:
        """The words that changed by more than chance, and by more than ordinary words."""
        return [change for change in self.words if change.q <= self.fdr]

    def to_dict(self) -> dict[str, Any]:
        """Values that JSON can hold."""
        return asdict(self)

    def to_table(self) -> pa.Table:
        """A row for each word, without its uses."""
        return pa.Table.from_pylist([{**vars(it), "uses": None} for it in self.words]).drop("uses")

    def plot(self, path: StrPath) -> None:
        """Draw the result in a PNG, SVG or PDF file."""
        from gibbsvec.embed.studies.drift.figure import plot_drift

        plot_drift(self.words, self.fdr, self.column, list(self.slices), path)


@takes_trust_pickle
def drift(
    corpus: Any,
    by: str,
    *,
    base: Vectors = None,
    tokenizer: Any = None,
    metadata: Any = None,
    **options: Any,
) -> Drift:
    """Slice `corpus` by the column `by`, and find the words whose use differs between the slices.

    `base` and `metadata` are as for `train`. `options` are the fields of
    `DriftSettings`, and those of `train`.

    >>> import pyarrow as pa
    >>> rest = "A rat eats. My pad clicks. Our sun shines. One bell rings. "
    >>> texts = [rest + "A mouse eats.", rest + "My mouse clicks."] * 30
    >>> drift(pa.table({"text": texts, "year": [1950, 2000] * 30}), "year").changed[0].word
    'mouse'
    """

    def narrow(read: Corpus, settings: DriftSettings, executor: Executor) -> Corpus:
        # In a space fitted to many other topics, "an" and "with" differ most between any two.
        return keep_only(read, by, settings.only, executor) if settings.only else read

    reading = {"by": by, "base": base, "tokenizer": tokenizer, "metadata": metadata}
    with open_study(corpus, DriftSettings, options, narrow=narrow, **reading) as (study, settings):
        sliced = SlicedStudy(study, by, settings, few=_FEW_VALUES)
        blocks = find_blocks(sliced, settings)
        words = _rank_words(sliced, blocks, settings)
    described = blocks.count, blocks.kind, blocks.column
    return Drift(by, sliced.tokens(), *described, settings.fdr, words)


def _rank_words(sliced: SlicedStudy, blocks: Blocks, settings: DriftSettings) -> list[Change]:
    rows, found = _measure(sliced, blocks, settings)
    found.statistics[~np.isfinite(found.error)] = np.nan
    judged = judge_changes(found.statistics)
    if not len(tested := np.flatnonzero(np.isfinite(judged.q))):
        raise InputError(
            f"no word is spread over enough of the {blocks.count} {blocks.kind} to be compared; "
            "use fewer slices, or another --block"
        )

    # Over a century most words change a little, so more than chance is not enough to report.
    ordinary = max(float(np.quantile(found.change[tested], _ORDINARY_SHARE)), 0)
    spread = Spread(found.error, found.freedom)
    seen = _share_seen(sliced.counts[rows] * sliced.is_common[rows], settings.fdr)
    low = found.change - spread.margin(1 - settings.fdr)
    low = np.minimum(low, low * seen)
    q = np.maximum(judged.q, spread.chance_above(found.change - ordinary / seen))
    changed = q <= settings.fdr
    ranked = tested[np.lexsort((-low[tested], ~changed[tested]))].tolist()

    described = [int(rows[at]) for at in ranked[: settings.top] if changed[at]]
    uses = describe_uses(sliced, described, blocks.of_microstates, settings.passages)
    return [
        Change(
            sliced.study.known.words[rows[at]],
            *(float(found.change[at]), float(low[at]), ordinary),
            *(float(judged.z[at]), float(judged.p[at]), float(q[at])),
            uses=uses.get(rows[at], ()),
        )
        for at in ranked
    ]


def _share_seen(counts: np.ndarray, fdr: float) -> np.ndarray:
    """The least share of each word's uses that its occurrences can be taken to stand for.

    The jackknife knows only the uses that it saw, and the slices may agree on others. Those can
    make up 1 − s and yet be missing from n occurrences with the chance sⁿ, which here is `fdr` for
    all the words together. For two slices, 1 / n = 1 / n₁ + 1 / n₂.
    """
    totals = counts.sum(axis=1).astype(np.float64)
    effective = (totals - (counts**2).sum(axis=1) / totals) / 2
    return (fdr / len(counts)) ** (1 / effective)


def _measure(
    sliced: SlicedStudy, blocks: Blocks, settings: DriftSettings
) -> tuple[np.ndarray, Changes]:
    """The words that two slices hold often enough, and their changes."""
    folds, labellings = permute_folds(sliced.groups, blocks, settings, sliced.study.settings.seed)
    if not len(rows := np.flatnonzero(sliced.is_common.sum(axis=1) > 1)):
        raise InputError(
            f"no word occurs {settings.min_slice_count} times in each of two slices; "
            "lower --min-slice-count, or use fewer slices"
        )
    # Each fold has a shift of its own, so that it is the same under every permutation.
    comparer, index = Comparer(labellings, sliced.is_common), sliced.index
    found = index.map_shares(comparer.changes, rows, folds, index.shifts(folds))
    by_field = zip(*(vars(changes).values() for changes in found), strict=True)
    return rows, Changes(*map(np.concatenate, by_field))
