"""A Bayesian bootstrap of similarities (Rubin 1981).

A replicate gives each unit the random energy −ln Exp(1) / β, which multiplies its weight by Exp(1).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.reweighting import ReweightableFit, SubsampledIndex, reweighted
from gibbsvec.execution.executor import Task
from gibbsvec.runtime.progress import report_progress, track
from gibbsvec.runtime.threads import run_ahead
from gibbsvec.vectors.lengths import unit_rows

_REPLICATES_PER_SUBSAMPLING = 10  # since each subsampling is a pass over the whole corpus


@dataclass(frozen=True)
class Replicates:
    """Each word's similarity to each of its candidate neighbours."""

    observed: np.ndarray  # (words, candidates)
    resampled: np.ndarray  # (replicates, words, candidates)
    counts: np.ndarray  # (words, 1 + candidates): occurrences of the word, then of each candidate
    support: np.ndarray  # likewise, the effective number of units that hold them: (Σ n)² / Σ n²


def nearest_rows(vectors: np.ndarray, rows: Iterable[int], count: int) -> np.ndarray:
    """A table with each of `rows`, followed by its `count` nearest others."""
    table = []
    for row in rows:
        order = np.argsort(-(vectors @ vectors[row]), kind="stable")
        table.append([row, *order[order != row][:count]])
    return np.array(table)


def bootstrap(fitted: ReweightableFit, table: np.ndarray, resamples: int) -> Replicates:
    """Resample the similarities in `table`, each row of which holds a word and then its candidates.

    Only those words are counted again. What letters added to their vectors, and the columns'
    totals, stay as they are.
    """
    rows, places = np.unique(table, return_inverse=True)
    places, counts = places.reshape(table.shape), fitted.vocabulary.counts[rows]
    random = np.random.default_rng(fitted.settings.seed)

    def narrowed(sample: SubsampledIndex) -> SubsampledIndex:
        return [[occurrences.of_rows(rows) for occurrences in shard] for shard in sample]

    def similarities(vectors: np.ndarray) -> np.ndarray:
        vectors = unit_rows(vectors)
        return np.array([vectors[row[1:]] @ vectors[row[0]] for row in places])

    observed, equal = fitted.fit.embedding.vectors[rows], np.ones(fitted.units.count)
    sample = fitted.sample(fitted.settings.seed)
    plan = fitted.plan(reweighted(sample, equal))
    from_letters = observed - fitted.project(reweighted(narrowed(sample), equal), plan, counts)
    del sample

    def tasks() -> Iterator[Task]:
        for replicate, stream in enumerate(random.spawn(resamples)):
            if replicate % _REPLICATES_PER_SUBSAMPLING == 0:
                with report_progress(None):
                    sample = narrowed(fitted.sample(int(random.integers(2**63))))
            yield sample, stream

    def resample(sample: SubsampledIndex, stream: np.random.Generator) -> np.ndarray:
        indexes = reweighted(sample, stream.exponential(size=fitted.units.count))
        return similarities(fitted.project(indexes, plan, counts) + from_letters)

    found = run_ahead(resample, tasks(), fitted.threads)
    resampled = np.array(list(track(found, "Resampling", resamples)))
    in_units = fitted.unit_counts(rows)
    support = in_units.sum(axis=0) ** 2 / in_units.power(2).sum(axis=0)
    return Replicates(similarities(observed), resampled, counts[places], support[places])
