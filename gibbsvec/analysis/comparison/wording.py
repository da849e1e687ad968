"""A comparison in plain words."""

from math import ceil, floor

from gibbsvec.analysis.comparison.results import FamilyResult, Findings
from gibbsvec.analysis.comparison.task_bounds import is_undetermined


def describe_comparison(comparison: Findings) -> str:
    """The text that `gibbsvec compare` prints."""
    rows = [["family", "accuracy", "interval", "shuffled", "coverage", "chosen on validation"]]
    for family in comparison.families.values():
        accuracy, scores = family.accuracy, family.scores
        rows.append(
            [
                family.name,
                f"{accuracy.value:.1%}",
                percent_range(accuracy.low, accuracy.high),
                f"{scores.controls[0].value:.1%}",
                "" if scores.coverage is None else f"{scores.coverage:.1%}",
                describe_choice(family),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([*describe_limits(comparison), "", *table])


def describe_limits(comparison: Findings) -> list[str]:
    """What the task holds and allows, a sentence a line."""
    task, limits = comparison.task, comparison.limits[0]
    sample = task.sample
    within = "" if limits.epsilon is None else f" within ε = {limits.epsilon:g}"
    given = "the utterance and its context" if task.with_context else "the utterance alone"
    lines = [
        f"{task.name}: {sample.size:,} observations of {len(task.inputs):,} distinct inputs; "
        f"{sample.singleton_share():.1%} have an input that occurs once.",
        f"The best possible accuracy{within} from {given} is "
        f"{percent_range(limits.floor, limits.ceiling)}.",
    ]
    if limits.without_context:
        lines.append(f"From the utterance alone it is {percent_range(*limits.without_context)}.")
    if is_undetermined(sample):
        lines.append(
            "Most inputs are unique, so the ceiling says little, and the split of the error into "
            "language, featurizer and probe is undetermined."
        )
    if sample.rows_left_out:
        lines.append(f"Rows left out for a missing value: {sample.rows_left_out:,}.")
    baselines = (f"{name}, {accuracy.value:.1%}" for name, accuracy in limits.baselines.items())
    return [*lines, f"Baseline: {'; '.join(baselines)}."]


def describe_choice(family: FamilyResult) -> str:
    chosen = family.scores.chosen
    layer = f"layer {chosen.layer}" if len(family.scores.layers) > 1 else ""
    return ", ".join(filter(None, [layer, chosen.pooling, chosen.probe]))


def percent_range(low: float, high: float) -> str:
    """Rounded outwards, so that the printed ends are bounds too."""
    return f"{floor(low * 1000) / 10:.1f}–{ceil(high * 1000) / 10:.1f}%"
