"""A table's ceilings in plain words."""

from dataclasses import replace
from math import ceil, floor

from gibbsvec.analysis.ceilings.results import Bounds, CeilingSummary, ContextBounds, Estimates
from gibbsvec.analysis.ceilings.summary import MANY_SINGLETONS

_WIDE_GAP = 0.1
_NEARLY_ALL = 0.9
_FEW_EFFECTIVE_GROUPS = 300


def describe_ceiling(summary: CeilingSummary) -> str:
    """The text that `gibbsvec ceiling` prints."""
    paragraphs = [_describe_table(summary)]
    for bounds in summary.bounds:
        lines = [_describe_accuracy(bounds, summary), *_explain_gap(bounds, summary)]
        if bounds.with_context:
            lines += _describe_context(bounds.with_context)
        estimates = bounds.estimates
        if bounds.with_context and bounds.with_context.most_gain is None:
            estimates = replace(
                estimates, entropy_with_context_bits=None, context_information_bits=None
            )
        paragraphs.append(lines + _describe_estimates(estimates, bounds.epsilon))
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _describe_table(summary: CeilingSummary) -> list[str]:
    lines = [
        f"{_several(summary.observations, 'observation')} of "
        f"{_several(summary.utterances, 'utterance')} and {_several(summary.meanings, 'meaning')}; "
        f"{summary.singleton_share:.1%} have an utterance that occurs once.",
        *filter(None, [summary.reading]),
    ]
    if summary.missing or summary.rows_left_out:
        cells = ", ".join(f"{count:,} in {name!r}" for name, count in summary.missing.items())
        left_out = f"{_several(summary.rows_left_out, 'row')} left out"
        lines.append(f"Missing values: {cells or 'some labels'}; {left_out}.")
    return lines + _describe_agreement(summary) + _describe_sampling(summary)


def _describe_agreement(summary: CeilingSummary) -> list[str]:
    agreement = summary.agreement
    if agreement is None or agreement.alpha is None:
        return []
    alpha = f"Krippendorff's α is {agreement.alpha:.2f}"
    scope = ""
    if agreement.utterances < summary.utterances:
        scope = f", on the {_several(agreement.utterances, 'utterance')} with two or more"
    if agreement.pairwise is None:
        return [f"Between two meanings of one utterance, {alpha}{scope}."]
    return [
        f"Two labels of one utterance agree {agreement.pairwise:.1%} of the time ({alpha}){scope}."
    ]


def _describe_sampling(summary: CeilingSummary) -> list[str]:
    lines = []
    if summary.groups is not None:
        lines.append(
            f"The rows come from {_several(summary.groups, 'group')}, "
            f"the largest with {summary.largest_group:,}."
        )
    if summary.sampled == "texts":
        lines.append("The bounds hold for new texts like these.")
        if summary.groups is None and summary.singleton_share <= MANY_SINGLETONS:
            lines[-1] += " For these texts alone, give --sampled rows."
    elif summary.groups is None and summary.layout != "single":
        lines.append("The bounds hold for these texts alone. For new texts, give --sampled texts.")
    elif summary.groups is None:
        lines.append("Rows are taken as independent; if speakers or documents recur, give --group.")
    elif summary.groups_hold_texts and summary.singleton_share <= MANY_SINGLETONS:
        lines.append(
            "Each utterance lies in one group. If its labels are from independent raters, "
            "--sampled texts gives closer bounds."
        )
    if summary.agree_too_little:
        lines.append(
            "The labels of a text agree less than independent raters' could, as when only disputed "
            "texts get\nmore labels. So the ceiling is the lookup table's, which is looser."
        )
    return lines


def _describe_accuracy(bounds: Bounds, summary: CeilingSummary) -> str:
    best = f"The best possible accuracy{within(bounds.epsilon)} from the utterance alone is"
    confidence = f"{summary.confidence * 100:.10g}% confidence"
    if summary.singleton_share > _NEARLY_ALL and bounds.ceiling > _NEARLY_ALL:
        lowest, _ = percents_outwards(bounds.floor, bounds.ceiling)
        return (
            "With one label a text, nothing shows how often raters differ, so no bound exists "
            "under 100%.\n"
            f"{best} at least {lowest}% (at {confidence})."
        )
    bracket = _between(bounds.floor, bounds.ceiling)
    return f"{best} {bracket}\n(floor and ceiling, each at {confidence})."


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
    if summary.singleton_share > MANY_SINGLETONS:
        return lines + _describe_single_labels(bounds, summary)
    if summary.sampled == "texts" and not lines:
        return ["More texts, or more labels for each, would tell more closely."]
    return lines or ["There are too few repeated utterances to tell more closely."]


def _describe_single_labels(bounds: Bounds, summary: CeilingSummary) -> list[str]:
    if repeated := bounds.repeated:
        lines = [
            f"On the {repeated.utterances:,} utterances with two labels or more, it is "
            f"{_between(repeated.floor, repeated.ceiling)}.\nThat holds for all of them only if "
            "those were picked at random, and labelled independently."
        ]
    else:
        lines = [
            "A second, independent label on a few hundred texts, picked at random, "
            "would give a ceiling."
        ]
    if estimate := summary.neighbour_estimate:
        lines.append(
            f"An estimate, not a bound: among {estimate.texts:,} texts, the nearest by TF-IDF has "
            f"the same label {estimate.low:.0%} of the time,\nwhich suggests {estimate.low:.0%} to "
            f"{estimate.high:.0%}. Better features, or more texts, can do far better."
        )
    return lines


def _describe_context(context: ContextBounds) -> list[str]:
    bracket = f"With the context it is {_between(context.floor, context.ceiling)}"
    if context.least_gain is None or context.most_gain is None:
        return [
            f"{bracket}. In this table an utterance mostly comes\nin one context, so the "
            "floor without it, too, is for a decoder that knows that context."
        ]
    gain = _between(context.least_gain, context.most_gain, unit="")
    lines = [f"{bracket}, so context adds {gain} points."]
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
