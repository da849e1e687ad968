"""Every bound and estimate for one table."""

from dataclasses import replace
from typing import Any

import numpy as np

from gibbsvec.analysis.ceilings.agreement import measure_agreement
from gibbsvec.analysis.ceilings.bounds import (
    ceiling_from,
    certified_ceiling,
    held_out_floor,
    patterned_part,
)
from gibbsvec.analysis.ceilings.fano import list_fano_ceiling
from gibbsvec.analysis.ceilings.information import (
    corrected_entropy,
    held_out_entropy,
    sample_information,
)
from gibbsvec.analysis.ceilings.intervals import largest_group
from gibbsvec.analysis.ceilings.lookup import best_lookup
from gibbsvec.analysis.ceilings.neighbours import NeighbourEstimate, tfidf_estimate
from gibbsvec.analysis.ceilings.patterns.texts import Texts
from gibbsvec.analysis.ceilings.points.grid import make_grid
from gibbsvec.analysis.ceilings.reading import read_sample, warn_of_lookalikes
from gibbsvec.analysis.ceilings.results import (
    Bounds,
    CeilingSummary,
    ContextBounds,
    Estimates,
    RepeatedBounds,
)
from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code
from gibbsvec.analysis.ceilings.sampling import (
    FEWEST_TEXTS,
    groups_hold_texts,
    sampled_unit,
    with_context_as_text,
)
from gibbsvec.analysis.ceilings.settings import BoundSettings, ColumnSettings, parse_epsilons
from gibbsvec.runtime.settings import split_options

MANY_SINGLETONS = 0.5
_FEWEST_REPEATED = 100  # fewer are more likely accidental copies than a second round of labels
_IDENTIFIED = 0.8  # how often a lookup table tells the context from the utterance


def measure_ceiling(table: Any, **options: Any) -> CeilingSummary:
    """Bound the best possible accuracy on a table file, DataFrame, Arrow table or `Sample`.

    `options` are the fields of `ColumnSettings` and `BoundSettings`.

    >>> table = {"utterance": ["bank", "bank"], "meaning": ["river", "money"], "count": [400, 600]}
    >>> summary = measure_ceiling(table)
    >>> summary.floor < 0.6 < summary.ceiling < 0.63
    True
    """
    columns, settings = split_options(options, ColumnSettings, BoundSettings)
    epsilons = parse_epsilons(settings.epsilon)
    if not isinstance(table, Sample):
        table = read_sample(table, columns, points=bool(epsilons))
        warn_of_lookalikes(table)
    sample = replace(table, sampled=columns.sampled or table.sampled).merged()
    part = patterned_part(sample)
    return CeilingSummary(
        bounds=tuple(_bound(sample, epsilon, settings) for epsilon in epsilons or (None,)),
        confidence=settings.confidence,
        observations=sample.size,
        utterances=_observed(sample.utterances, sample.counts),
        meanings=_observed(sample.meanings, sample.counts),
        singleton_share=sample.singleton_share(),
        groups=None if sample.groups is None else _observed(sample.groups, sample.counts),
        largest_group=largest_group(sample),
        rows_left_out=sample.rows_left_out,
        missing=sample.missing,
        layout=sample.layout,
        reading=sample.reading,
        sampled=sampled_unit(sample),
        groups_hold_texts=groups_hold_texts(sample),
        agreement=measure_agreement(sample),
        agree_too_little=part is not None and Texts(part.pooled()).agree_too_little(),
        neighbour_estimate=_estimate_from_words(sample, settings.seed),
    )


def _observed(codes: np.ndarray, counts: np.ndarray) -> int:
    return int(np.count_nonzero(totals_by_code(codes, counts)))


def _bound(sample: Sample, epsilon: float | None, settings: BoundSettings) -> Bounds:
    confidence, seed, size = settings.confidence, settings.seed, sample.size
    lookup = best_lookup(sample, epsilon)
    floor = held_out_floor(sample, epsilon, confidence, seed)
    ceiling = max(ceiling_from(lookup, sample, confidence, seed), floor)
    return Bounds(
        epsilon,
        ceiling,
        floor,
        lookup.hits / size,
        lookup.most_hits / size,
        _with_context(sample, epsilon, settings, floor, ceiling),
        _on_repeated(sample, epsilon, settings),
        _estimate(sample, epsilon, seed),
    )


def _with_context(
    sample: Sample, epsilon: float | None, settings: BoundSettings, floor: float, ceiling: float
) -> ContextBounds | None:
    if sample.contexts is None:
        return None
    paired, options = with_context_as_text(sample), (epsilon, settings.confidence, settings.seed)
    lowest = held_out_floor(sample, *options, with_context=True)
    highest = max(certified_ceiling(paired, *options), ceiling, lowest)
    guessed = best_lookup(replace(sample, meanings=sample.contexts, points=None)).hits
    if guessed > _IDENTIFIED * sample.size and lowest <= ceiling:
        return ContextBounds(highest, lowest, None, None, paired.singleton_share())
    gains = max(lowest - ceiling, 0.0), max(highest - floor, 0.0)
    return ContextBounds(highest, lowest, *gains, paired.singleton_share())


def _on_repeated(
    sample: Sample, epsilon: float | None, settings: BoundSettings
) -> RepeatedBounds | None:
    repeats = sample.utterance_counts() > 1
    if sample.singleton_share() <= MANY_SINGLETONS or repeats.sum() < _FEWEST_REPEATED:
        return None
    part = sample.without_context().with_counts(sample.counts * repeats[sample.utterances])
    options = (epsilon, settings.confidence, settings.seed)
    floor = held_out_floor(part, *options)
    return RepeatedBounds(max(certified_ceiling(part, *options), floor), floor, int(repeats.sum()))


def _estimate_from_words(sample: Sample, seed: int) -> NeighbourEstimate | None:
    texts = sample.utterance_labels
    if texts is None or "string" not in str(texts.type) or sample.points is not None:
        return None
    is_needed = sample.singleton_share() > MANY_SINGLETONS and len(texts) >= FEWEST_TEXTS
    return tfidf_estimate(sample, seed) if is_needed else None


def _estimate(sample: Sample, epsilon: float | None, seed: int) -> Estimates:
    if sample.points is None or epsilon is None:
        n_cells, list_size = _observed(sample.meanings, sample.counts), 1
    else:
        grid = make_grid(sample.points, epsilon)
        sample, n_cells, list_size = grid.quantize(sample), grid.n_cells, grid.list_size
    information = sample_information(sample)
    return Estimates(
        entropy_bits=information.given_utterance_bits,
        fano=list_fano_ceiling(information.given_utterance_bits, n_cells, list_size),
        n_cells=n_cells,
        list_size=list_size,
        corrected_entropy_bits=corrected_entropy(sample),
        cross_entropy_bits=held_out_entropy(sample, seed),
        meaning_entropy_bits=information.meaning_bits,
        utterance_information_bits=information.from_utterance_bits,
        entropy_with_context_bits=information.given_both_bits,
        context_information_bits=information.from_context_bits,
    )
