"""The bounds and estimates that `measure_ceiling` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

from gibbsvec.analysis.ceilings.agreement import Agreement
from gibbsvec.analysis.ceilings.neighbours import NeighbourEstimate


@dataclass(frozen=True)
class ContextBounds:
    """The bounds for a decoder that is given the context too, and what that adds."""

    ceiling: float
    floor: float
    least_gain: float | None
    """None, like `most_gain`, where the utterance all but identifies its context."""
    most_gain: float | None
    singleton_share: float


@dataclass(frozen=True)
class RepeatedBounds:
    """Where most utterances have one label, the bounds on those that have more."""

    ceiling: float
    floor: float
    utterances: int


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
    repeated: RepeatedBounds | None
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
    layout: str
    reading: str | None = field(compare=False)
    sampled: str
    """Whether the bounds hold for new "texts", or for new "rows"."""
    groups_hold_texts: bool
    agreement: Agreement | None
    agree_too_little: bool
    """Whether the labels of a text cannot be independent, so that the ceiling is the lookup's."""
    neighbour_estimate: NeighbourEstimate | None
    """On TF-IDF, where most utterances have one label. It is not a bound."""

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
        facts = {name: value for name, value in asdict(self).items() if name != "bounds"}
        each = [bounds.to_dict() for bounds in self.bounds]
        return each[0] | facts | ({} if each[0]["epsilon"] is None else {"by_epsilon": each})
