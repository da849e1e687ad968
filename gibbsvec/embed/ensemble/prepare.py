"""An encoded corpus to the weighted microstates that every preset counts."""

from gibbsvec.corpus.shard import Corpus
from gibbsvec.embed.ensemble.energies import microstate_energies
from gibbsvec.embed.ensemble.microstates import Microstates, cut_by_length
from gibbsvec.embed.ensemble.phrases import join_phrases
from gibbsvec.embed.ensemble.potentials import Species, word_potentials
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import apply_weights, log_weights
from gibbsvec.runtime.executor import Executor


def prepare(corpus: Corpus, settings: EnsembleSettings, executor: Executor) -> Corpus:
    """`corpus` with phrases joined, microstates cut and weighed, and the absent ones dropped.

    Its microstates start at breaks of level `settings.boundary` or more.
    """
    uncut, corpus = arrange(corpus, settings, executor)
    if settings.is_uniform:
        return corpus
    species = Species(Microstates(corpus, settings.boundary, executor))
    energies = microstate_energies(species, uncut, settings)
    potential_sums = (
        [0.0] * len(energies)
        if settings.potential_name == "zero"
        else species.sums(word_potentials(species, settings))
    )
    tasks = [(*terms, settings.beta) for terms in zip(energies, potential_sums, strict=True)]
    exponents = executor.keep("Weighing microstates", log_weights, tasks)
    return apply_weights(species.microstates, exponents, settings)


def arrange(
    corpus: Corpus, settings: EnsembleSettings, executor: Executor
) -> tuple[Corpus, Corpus]:
    """`corpus` with phrases joined, before and after it is cut by length."""
    uncut = join_phrases(corpus, executor) if settings.phrases else corpus
    return uncut, cut_by_length(uncut, settings.length, executor) if settings.length else uncut
