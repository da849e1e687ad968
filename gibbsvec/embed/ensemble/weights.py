"""An encoded corpus to weighted microstates, without those that are absent."""

import logging
import math
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.ensemble.energies import microstate_energies
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates, cut_by_length
from gibbsvec.embed.ensemble.phrases import join_phrases
from gibbsvec.embed.ensemble.potentials import CorpusWords, word_potentials
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

ABSENT_BELOW = 1e-6  # of the mean weight
COLLAPSED_BELOW = 0.1  # effective sample size, as a share of the microstates

_ROUNDING = 1e-9  # weights this close are equal


class WeighedCorpus(NamedTuple):
    """Weighted microstates, and the words of them that get vectors."""

    corpus: Corpus
    vocabulary: Vocabulary
    boundary: int  # microstates start at breaks of this level or more


def weigh_microstates(
    corpus: Corpus, settings: EnsembleSettings, executor: Executor, min_count: int = 1
) -> Corpus:
    """`corpus` with phrases joined, microstates cut and weighed, and the absent ones dropped.

    Its microstates start at breaks of level `settings.boundary` or more.
    """
    uncut, corpus = cut_microstates(corpus, settings, executor, min_count)
    if settings.is_uniform:
        return corpus
    words = CorpusWords(Microstates(corpus, settings.boundary, executor))
    energies = microstate_energies(words, uncut, settings)
    potential_sums = (
        [0.0] * len(energies)
        if settings.potential_name == "zero"
        else words.sums(word_potentials(words, settings))
    )
    tasks = [(*terms, settings.beta) for terms in zip(energies, potential_sums, strict=True)]
    exponents = executor.keep("Weighing microstates", log_weights, tasks)
    return apply_weights(words.microstates, exponents, settings)


def cut_microstates(
    corpus: Corpus, settings: EnsembleSettings, executor: Executor, min_count: int = 1
) -> tuple[Corpus, Corpus]:
    """`corpus` with phrases joined, before and after it is cut by length."""
    uncut = join_phrases(corpus, settings, min_count, executor)
    return uncut, cut_by_length(uncut, settings.length, executor) if settings.length else uncut


def log_weights(
    energies: np.ndarray, potential_sums: np.ndarray | float, beta: float
) -> np.ndarray:
    """β (Σ_k μ_k N_sk − E_s), and −∞ at any β for a microstate of infinite energy."""
    with np.errstate(over="ignore", invalid="ignore"):
        exponents = np.where(energies == np.inf, -np.inf, beta * (potential_sums - energies))
    if not (exponents < np.inf).all():
        raise InputError(f"--beta {beta:g} times the energies and potentials overflows")
    return exponents


@dataclass(frozen=True)
class _Present:
    """What remains of a shard. Weights are relative to the mean of all microstates."""

    n_tokens: int
    n_microstates: int
    total: float
    total_of_squares: float
    lightest: float
    heaviest: float
    first_break: int  # the strongest up to its first sentence
    last_break: int  # the strongest after its last sentence, which the next shard inherits


def apply_weights(
    microstates: Microstates, exponents: list[Ref], settings: EnsembleSettings
) -> Corpus:
    """The corpus with weights exp(`exponents`) at mean 1, or with no weights if all are equal."""
    executor, step = microstates.executor, "Weighing microstates"
    peaks, sums = np.array([*executor.collect(step, _peak_and_sum, microstates.tasks(exponents))]).T
    peak = peaks.max()
    if peak == -np.inf:
        raise InputError(f"every microstate has weight 0 under {_culprits(settings)}")
    mean = sums @ np.exp(peaks - peak) / microstates.count
    tasks = microstates.tasks(exponents, shared=(peak, mean))
    parts: list[_Present] = list(executor.collect(step, _survey, tasks))
    n_present, total = sum(p.n_microstates for p in parts), sum(p.total for p in parts)
    equal = max(p.heaviest for p in parts) <= min(p.lightest for p in parts) * (1 + _ROUNDING)
    if equal and n_present == microstates.count:
        return microstates.corpus
    effective = total**2 / sum(p.total_of_squares for p in parts)
    report_sample_size(effective, microstates.count, settings)
    if n_absent := microstates.count - n_present:
        logger.info("Microstates left out, at under a millionth of the mean weight: %d", n_absent)

    remaining, first_breaks, inherited = [], [], 0
    for task, part in zip(tasks, parts, strict=True):
        if part.n_tokens:
            first_breaks.append(Break(max(inherited, part.first_break)))
            remaining.append((*task, None if equal else n_present / total, first_breaks[-1]))
            inherited = 0
        inherited = max(inherited, part.last_break)
    stays = [part.n_tokens > 0 for part in parts]
    return replace(
        microstates.corpus,
        shards=executor.keep(step, _weigh, remaining),
        sizes=[part.n_tokens for part in parts if part.n_tokens],
        first_breaks=first_breaks,
        document_offsets=list(compress(microstates.corpus.document_offsets, stays)),
    )


def report_sample_size(effective: float, count: int, settings: EnsembleSettings) -> None:
    """Log the effective sample size, as a warning that names the settings if it has collapsed."""
    summary = f"{effective:,.0f} of {count:,} microstates"
    if effective >= COLLAPSED_BELOW * count:
        logger.info("The effective sample size is %s", summary)
    else:
        logger.warning(
            "Under %s the effective sample size collapses to %s; "
            "a --beta nearer 0 evens out the weights",
            _culprits(settings),
            summary,
        )


def _culprits(settings: EnsembleSettings) -> str:
    now, default = settings.describe(), EnsembleSettings().describe()
    changed = [name for name in ("energy", "potential") if now[name] != default[name]]
    return " ".join([*(f"--{name} {now[name]}" for name in changed), f"--beta {settings.beta:g}"])


def _peak_and_sum(_: Shard, states: ShardMicrostates, exponents: np.ndarray) -> tuple[float, float]:
    peak = exponents[states.own].max(initial=-np.inf)
    return peak, np.exp(exponents[states.own] - peak).sum() if peak > -np.inf else 0


def _survey(
    shard: Shard, states: ShardMicrostates, exponents: np.ndarray, peak: float, mean: float
) -> _Present:
    weights = np.exp(exponents - peak) / mean
    present = np.flatnonzero(weights >= ABSENT_BELOW)
    own = weights[present[present >= states.own.start]]
    sentences = states.sentences(shard)
    first, end = sentences[[present[0], present[-1] + 1]] if len(present) else (0, 0)
    return _Present(
        n_tokens=int(np.diff(shard.starts[sentences])[present].sum()),
        n_microstates=len(own),
        total=own.sum(),
        total_of_squares=own @ own,
        lightest=own.min(initial=math.inf),
        heaviest=own.max(initial=0),
        first_break=shard.breaks[: first + 1].max(),
        last_break=shard.breaks[end:].max(initial=0),
    )


def _weigh(
    shard: Shard,
    states: ShardMicrostates,
    exponents: np.ndarray,
    peak: float,
    mean: float,
    scale: float | None,
    first_break: Break,
) -> Shard:
    weights = np.repeat(np.exp(exponents - peak) / mean, np.diff(states.sentences(shard)))
    present = weights >= ABSENT_BELOW
    if not present.all() or first_break != shard.breaks[0]:
        shard = keep_sentences(shard, present, first_break)
    return replace(shard, weights=None if scale is None else weights[present] * scale)


def keep_sentences(shard: Shard, wanted: np.ndarray, first_break: Break) -> Shard:
    """A sentence that stays takes over the breaks of those dropped just before it."""
    kept, lengths = np.flatnonzero(wanted), np.diff(shard.starts)
    tokens = shard.tokens[np.repeat(wanted, lengths)]
    breaks = np.maximum.reduceat(shard.breaks[: kept[-1] + 1], np.r_[0, kept[:-1] + 1])
    breaks[0] = first_break
    documents = np.unique(ShardMicrostates(Break.DOCUMENT).numbers(shard)[kept])
    return replace(
        shard,
        counts=np.bincount(tokens, minlength=len(shard.words)),
        tokens=tokens,
        starts=np.r_[0, np.cumsum(lengths[kept])].astype(np.int32),
        breaks=breaks,
        documents=shard.documents[documents],
        metadata=None if shard.metadata is None else shard.metadata.take(documents),
    )
