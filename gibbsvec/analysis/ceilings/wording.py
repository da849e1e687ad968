"""A table's ceilings in plain words."""

from math import ceil, floor

from gibbsvec.analysis.ceilings.summary import Bounds, CeilingSummary, ContextBounds, Estimates

_WIDE_GAP = 0.1
_MANY_SINGLETONS = 0.5
_FEW_EFFECTIVE_GROUPS = 300


def describe_ceiling(summary: CeilingSummary) -> str:
    """The text that `gibbsvec ceiling` prints."""
    paragraphs = [_describe_table(summary)]
    for bounds in summary.bounds:
        lines = [_describe_accuracy(bounds, summary.confidence), *_explain_gap(bounds, summary)]
        if bounds.with_context:
            lines += _describe_context(bounds.with_context)
        paragraphs.append(lines + _describe_estimates(bounds.estimates, bounds.epsilon))
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _describe_table(summary: CeilingSummary) -> list[str]:
    lines = [
        f"{_several(summary.observations, 'observation')} of "
        f"{_several(summary.utterances, 'utterance')} and {_several(summary.meanings, 'meaning')}; "
        f"{summary.singleton_share:.1%} have an utterance that occurs once."
    ]
    if summary.groups is None:
        lines.append("Rows are taken as independent; if speakers or documents recur, give --group.")
    else:
        lines.append(
            f"They come from {_several(summary.groups, 'group')}, "
            f"the largest with {summary.largest_group:,}."
        )
    if summary.missing:
        cells = ", ".join(f"{count:,} in {name!r}" for name, count in summary.missing.items())
        lines.append(f"Missing values: {cells}; {_several(summary.rows_left_out, 'row')} left out.")
    return lines


def _describe_accuracy(bounds: Bounds, confidence: float) -> str:
    return (
        f"The best possible accuracy{within(bounds.epsilon)} from the utterance alone is "
        f"{_between(bounds.floor, bounds.ceiling)}\n"
        f"(floor and ceiling, each at {confidence * 100:.10g}% confidence)."
    )


def _explain_gap(bounds: Bounds, summary: CeilingSummary) -> list[str]:
    gap = bounds.ceiling - bounds.floor
    if gap <= _WIDE_GAP:
        return []
    lines = []
    if bounds.lookup_at_most - bounds.lookup > gap / 4:
        lines.append(
            "The ceiling is valid but loose: the search among the meanings' coordinates left the "
            f"best lookup table {_between(bounds.lookup, bounds.lookup_at_most)}."
        )
    independent = summary.observations / summary.largest_group
    if summary.largest_group > 1 and independent < _FEW_EFFECTIVE_GROUPS:
        lines.append(
            f"There are too few groups to tell more: they count as {independent:.3g} independent "
            "observations."
        )
    if not lines or summary.singleton_share > _MANY_SINGLETONS:
        lines.append("There are too few repeated utterances to tell more closely.")
    return lines


def _describe_context(context: ContextBounds) -> list[str]:
    lines = [
        f"With the context it is {_between(context.floor, context.ceiling)}, so context adds "
        f"{_between(context.least_gain, context.most_gain, unit='')} points."
    ]
    if context.ceiling - context.floor > _WIDE_GAP and context.singleton_share > _WIDE_GAP:
        lines.append(
            f"Too few utterances repeat in the same context to tell more closely: "
            f"{context.singleton_share:.1%} of observations are the only one of their kind."
        )
    return lines


def _describe_estimates(estimates: Estimates, epsilon: float | None) -> list[str]:
    meaning = "M" if epsilon is None else "J"
    bits = {
        f"H({meaning}), plug-in": estimates.meaning_entropy_bits,
        f"I({meaning};U), plug-in": estimates.utterance_information_bits,
        f"H({meaning}|U), plug-in (tends low)": estimates.entropy_bits,
        f"H({meaning}|U), bias-corrected": estimates.corrected_entropy_bits,
        f"H({meaning}|U), held-out cross-entropy (tends high)": estimates.cross_entropy_bits,
        f"H({meaning}|U,C), plug-in": estimates.entropy_with_context_bits,
        f"I({meaning};C|U), plug-in": estimates.context_information_bits,
    }
    rows = {name: f"{value:6.3f} bits" for name, value in bits.items() if value is not None}
    fano = "Fano" if epsilon is None else "List Fano"
    rows[f"{fano} from the plug-in entropy"] = f"{estimates.fano:6.1%}"
    heading = "Estimates, which are not bounds"
    if epsilon is not None:
        heading += (
            f" (J is one of {_several(estimates.n_cells, 'grid cell')}; "
            f"a ball meets at most {estimates.list_size:,})"
        )
    return [f"{heading}:", *(f"  {name:<45}{value}" for name, value in rows.items())]


def within(epsilon: float | None) -> str:
    """The words that follow "accuracy" where meanings are points."""
    return "" if epsilon is None else f" within ε = {epsilon:g}"


def percents_outwards(low: float, high: float) -> tuple[str, str]:
    """An interval's ends in percent, rounded outwards so that they are bounds too."""
    return f"{floor(low * 1000) / 10:.1f}", f"{ceil(high * 1000) / 10:.1f}"


def _between(low: float, high: float, unit: str = "%") -> str:
    lower, upper = percents_outwards(low, high)
    return f"between {lower}{unit} and {upper}{unit}"


def _several(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
