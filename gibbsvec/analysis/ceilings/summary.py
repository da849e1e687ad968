"""Every bound and estimate for one table."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gibbsvec.analysis.ceilings.bounds import certified_ceiling, held_out_floor
from gibbsvec.analysis.ceilings.fano import list_fano_ceiling
from gibbsvec.analysis.ceilings.information import (
    corrected_entropy,
    held_out_entropy,
    sample_information,
)
from gibbsvec.analysis.ceilings.intervals import largest_group, upper_limit
from gibbsvec.analysis.ceilings.lookup import best_lookup
from gibbsvec.analysis.ceilings.points.grid import make_grid
from gibbsvec.analysis.ceilings.reading import read_sample, warn_of_lookalikes
from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code
from gibbsvec.analysis.ceilings.settings import BoundSettings, ColumnSettings, parse_epsilons
from gibbsvec.runtime.settings import split_options


@dataclass(frozen=True)
class ContextBounds:
    """The bounds for a decoder that is given the context too, and what that adds."""

    ceiling: float
    floor: float
    least_gain: float
    most_gain: float
    singleton_share: float


@dataclass(frozen=True)
class Estimates:
    """Entropies of the sample, in bits, over classes or grid cells. None of these is a bound."""

    entropy_bits: float
    """H(M|U) by plug-in."""
    fano: float
    """List Fano from `entropy_bits`, over `n_cells` with lists of `list_size`."""
    n_cells: int
    list_size: int
    corrected_entropy_bits: float
    cross_entropy_bits: float | None
    meaning_entropy_bits: float
    utterance_information_bits: float
    entropy_with_context_bits: float | None
    context_information_bits: float | None


@dataclass(frozen=True)
class Bounds:
    """The best possible accuracy at one ε, or of exact recovery, is `floor` to `ceiling`."""

    epsilon: float | None
    ceiling: float
    floor: float
    lookup: float
    """The share of the sample itself that the best table found gets right."""
    lookup_at_most: float
    with_context: ContextBounds | None
    estimates: Estimates

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        estimates = fields.pop("estimates")
        return fields | estimates


@dataclass(frozen=True)
class CeilingSummary:
    """What a table holds, and its `Bounds` at each ε."""

    bounds: tuple[Bounds, ...]
    confidence: float
    observations: int
    utterances: int
    meanings: int
    singleton_share: float
    groups: int | None
    largest_group: int
    rows_left_out: int
    missing: dict[str, int]

    @property
    def ceiling(self) -> float:
        """The certified ceiling, at the first ε if there are several."""
        return self.bounds[0].ceiling

    @property
    def floor(self) -> float:
        """The held-out floor, at the first ε if there are several."""
        return self.bounds[0].floor

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON: the first ε's at the top, and each one's under `by_epsilon`."""
        facts = {name: value for name, value in vars(self).items() if name != "bounds"}
        each = [bounds.to_dict() for bounds in self.bounds]
        return each[0] | facts | ({} if each[0]["epsilon"] is None else {"by_epsilon": each})


def measure_ceiling(table: Any, **options: Any) -> CeilingSummary:
    """Bound the best possible accuracy on a table file, DataFrame, Arrow table or `Sample`.

    `options` are the fields of `ColumnSettings` and `BoundSettings`.
    """
    columns, settings = split_options(options, ColumnSettings, BoundSettings)
    epsilons = parse_epsilons(settings.epsilon)
    if not isinstance(table, Sample):
        table = read_sample(table, columns, points=bool(epsilons))
        warn_of_lookalikes(table)
    sample = table.merged()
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
    )


def _observed(codes: np.ndarray, counts: np.ndarray) -> int:
    return int(np.count_nonzero(totals_by_code(codes, counts)))


def _bound(sample: Sample, epsilon: float | None, settings: BoundSettings) -> Bounds:
    confidence, seed, size = settings.confidence, settings.seed, sample.size
    lookup = best_lookup(sample, epsilon)
    ceiling = upper_limit(lookup.most_hits, size, confidence, largest_group(sample))
    floor = held_out_floor(sample, epsilon, confidence, seed)
    with_context = None
    if sample.contexts is not None:
        paired = sample.in_context()
        highest = max(certified_ceiling(paired, epsilon, confidence), ceiling)
        lowest = held_out_floor(sample, epsilon, confidence, seed, with_context=True)
        gains = max(lowest - ceiling, 0.0), max(highest - floor, 0.0)
        with_context = ContextBounds(highest, lowest, *gains, paired.singleton_share())
    lookups = lookup.hits / size, lookup.most_hits / size
    return Bounds(epsilon, ceiling, floor, *lookups, with_context, _estimate(sample, epsilon, seed))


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
