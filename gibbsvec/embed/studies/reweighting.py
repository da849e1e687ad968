"""A corpus with one fitted basis, on which any reweighting of it can be projected."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break, Corpus
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.count.blocks import block_edges
from gibbsvec.embed.count.indexing import ShardIndex, index_tasks
from gibbsvec.embed.count.matrix import count_cells
from gibbsvec.embed.count.weighting import Weighting
from gibbsvec.embed.ensemble.microstates import Microstates, count_matrix
from gibbsvec.embed.ensemble.settings import UNITS, EnsembleSettings
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.method import Fit, fit, weigh
from gibbsvec.embed.project.projection import Basis
from gibbsvec.embed.schedule import Schedule
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.embed.studies.occurrences import Occurrences, find_occurrences
from gibbsvec.embed.studies.settings import FEWEST_UNITS
from gibbsvec.execution.executor import Executor
from gibbsvec.execution.settings import RunSettings, open_executor
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.threads import available_cores

SETTINGS = (TrainSettings, TextSettings, EnsembleSettings, RunSettings)

SubsampledIndex = list[list[Occurrences]]
"""One subsampling of the corpus: for each shard, the occurrences for each species."""

Indexes = list[list[ShardIndex]]
Plan = list[Weighting]
"""How each species' counts become cells."""


@dataclass(frozen=True)
class ReweightableFit:
    """The default recipe on a prepared corpus, whose `units` can be given new weights."""

    units: Microstates
    boundary: int  # of the microstates, which lie within units
    vocabulary: Vocabulary
    settings: TrainSettings

    @property
    def threads(self) -> int:
        """For the resamples, which run in this process."""
        return min(self.units.executor.threads, available_cores())

    @cached_property
    def fit(self) -> Fit:
        weighed = WeighedCorpus(self.units.corpus, self.vocabulary, self.boundary)
        return fit(weighed, self.settings, Schedule(self.units.executor, will_reweight=True))

    def unit_counts(self, rows: np.ndarray) -> csr_array:
        """How often each of the words `rows` occurs in each unit."""
        words, counts = self.vocabulary.words.take(rows), self.vocabulary.counts[rows]
        return count_matrix(self.units, Vocabulary(words, counts))

    def sample(self, seed: int) -> SubsampledIndex:
        """Subsample and index the corpus."""
        executor, contexts = self.units.executor, tuple(one.contexts for one in self.fit.species)
        shared = executor.share(self.vocabulary), executor.share(contexts), seed
        tasks = index_tasks(self.units.corpus, self.boundary, *shared)
        tasks = [(*task, states) for task, states in zip(tasks, self.units.by_shard, strict=True)]
        return list(executor.collect("Indexing", find_occurrences, tasks))

    def plan(self, indexes: Indexes) -> Plan:
        """How each species' counts become cells, given how often its columns occur in `indexes`."""
        return [
            one.weighting(np.sum([index.occupation(one.contexts.n_words) for index in shards], 0))
            for one, shards in zip(self.fit.species, zip(*indexes, strict=True), strict=True)
        ]

    def project(self, indexes: Indexes, plan: Plan, counts: np.ndarray) -> np.ndarray:
        """Unit vectors, before letters, for the first rows of `indexes`, which have `counts`."""
        contexts = [one.contexts for one in self.fit.species]
        by_species = list(zip(zip(*indexes, strict=True), contexts, plan, strict=True))
        spans = pairwise(block_edges(counts, contexts))
        blocks = (tuple(count_cells(*one, *span) for one in by_species) for span in spans)
        return np.concatenate(list(map(cast(Basis, self.fit.basis).project, blocks)))


def reweighted(sample: SubsampledIndex, factors: np.ndarray) -> Indexes:
    """The indexes of `sample`, with each unit's weight times its factor."""
    return [[occurrences.reweighted(factors) for occurrences in shard] for shard in sample]


@contextmanager
def open_reweightable_fit(
    source: Any,
    settings: Sequence[Any],
    unit: str | None,
    columns: Sequence[str],
    reading: Mapping[str, Any],
) -> Iterator[ReweightableFit]:
    """Read a corpus. `settings` has one of each of `SETTINGS`; `reading` goes to the reader."""
    training, text, ensemble, run = settings
    if training.preset != "default":
        raise InputError("stability and drift work with the default preset only")
    with open_executor(run) as executor:
        wanted = tuple(dict.fromkeys([*columns, *ensemble.columns, "file"]))
        corpus = encode_corpus(source, text, executor, columns=wanted, **reading)
        corpus, vocabulary, _ = weigh(corpus, ensemble, training.min_count, executor)
        units = _find_units(corpus, unit, ensemble.boundary, executor)
        yield ReweightableFit(units, ensemble.boundary, vocabulary, training)


def _find_units(corpus: Corpus, unit: str | None, boundary: int, executor: Executor) -> Microstates:
    if unit:
        if UNITS.index(unit) + 1 < boundary:
            raise InputError(f"--unit {unit} is smaller than --microstate {UNITS[boundary - 1]}")
        return Microstates(corpus, UNITS.index(unit) + 1, executor)
    for level in range(Break.DOCUMENT, boundary - 1, -1):
        if (units := Microstates(corpus, level, executor)).count >= FEWEST_UNITS:
            break
    return units
