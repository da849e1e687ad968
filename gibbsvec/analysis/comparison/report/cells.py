"""A comparison's figures as tables of text, for the terminal, the page and LaTeX alike."""

from collections.abc import Callable
from math import ceil, floor, isfinite
from typing import NamedTuple

from gibbsvec.analysis.comparison.baselines import Baseline
from gibbsvec.analysis.comparison.results import FamilyResult, Findings
from gibbsvec.analysis.comparison.scoring import Estimate

METRIC_NAMES = {
    "accuracy": "accuracy",
    "spearman": "Spearman's ρ",
    "r2": "R²",
    "macro_f1": "macro-F1",
    "cross_entropy": "cross-entropy (bits)",
}
AGAINST_LOWEST = "against the lowest"
CHOICE = "chosen on validation"


class Cells(NamedTuple):
    """A table of text. Each row is its name, and then a cell under each of `columns`."""

    columns: list[str]
    families: list[list[str]]
    baselines: list[list[str]]


def headline_cells(comparison: Findings) -> Cells:
    """Each family's and baseline's score, and its paired difference from the best family."""
    metric, held_out, best = comparison.metric, comparison.held_out, comparison.best
    best_answers, epsilon = held_out.gather(best.answers), comparison.task.tolerances[0]

    def row(score: Estimate, behind: Estimate | None, known: Estimate | None) -> dict[str, str]:
        return {
            METRIC_NAMES[metric]: show(score.value, metric),
            "interval": show_range(score.low, score.high, metric),
            "against the best": show_difference(behind, metric) if behind else "best",
            "on known texts": show(known.value, metric) if known else "",
        }

    families = {
        name: row(
            one.accuracy, None if one is best else comparison.difference(name), one.scores.known
        )
        for name, one in comparison.families.items()
    }
    baselines = {
        name: row(
            one.accuracies[0], held_out.difference(one.answers, best_answers, epsilon), one.known
        )
        for name, one in comparison.baselines.items()
    }
    return _cells(comparison, families, baselines)


def detail_cells(comparison: Findings) -> Cells:
    """The other metrics, the control, and the probe behind each family's figures."""

    def others(decoder: FamilyResult | Baseline, metrics: dict[str, float]) -> dict[str, str]:
        cells = {
            METRIC_NAMES[name]: show(value, name)
            for name, value in metrics.items()
            if name != comparison.metric
        }
        if extra := comparison.extra_bits(decoder):
            cells[AGAINST_LOWEST] = show_difference(extra, "bits") if extra.value else "lowest"
        return cells

    shuffled = "shuffled R²" if comparison.metric == "spearman" else "shuffled"
    families = {
        name: others(family, family.scores.metrics)
        | {
            shuffled: show(family.scores.controls[0], comparison.metric),
            "coverage": "" if family.scores.coverage is None else show(family.scores.coverage),
            CHOICE: describe_choice(family),
        }
        for name, family in comparison.families.items()
    }
    baselines = {name: others(one, one.metrics) for name, one in comparison.baselines.items()}
    return _cells(comparison, families, baselines)


def describe_choice(family: FamilyResult) -> str:
    chosen = family.scores.chosen
    layer = f"layer {chosen.layer}" if len(family.scores.layers) > 1 else ""
    return ", ".join(filter(None, [layer, chosen.pooling, chosen.probe]))


def show(value: float, metric: str = "accuracy") -> str:
    """A share in percent, and anything else to three decimals."""
    text = f"{value:.1%}" if metric in ("accuracy", "macro_f1") else f"{value:z.3f}"
    return text.replace("-", "−")


def show_range(low: float, high: float, metric: str = "accuracy") -> str:
    """Rounded outwards, so that the printed ends are bounds too."""
    low, high = _rounded(low, floor), _rounded(high, ceil)
    if metric == "accuracy":
        return f"{100 * low:.1f}–{100 * high:.1f}%"
    return f"{show(low, metric)} to {show(high, metric)}"


def show_difference(difference: Estimate, metric: str) -> str:
    """In points of percent for accuracy, with the interval in brackets."""
    values = difference.value, _rounded(difference.low, floor), _rounded(difference.high, ceil)
    texts = (f"{100 * one:+z.1f}" if metric == "accuracy" else f"{one:+z.3f}" for one in values)
    return "{} ({} to {})".format(*texts).replace("-", "−")


def _rounded(value: float, way: Callable[[float], int]) -> float:
    return way(value * 1000) / 1000 if isfinite(value) else value


def _cells(
    comparison: Findings, families: dict[str, dict[str, str]], baselines: dict[str, dict[str, str]]
) -> Cells:
    """Without the columns that no family fills."""
    first = next(iter(families.values()))
    columns = [column for column in first if any(row[column] for row in families.values())]
    return Cells(
        columns,
        [
            [comparison.short_names[name], *map(row.__getitem__, columns)]
            for name, row in families.items()
        ],
        [[name, *(row.get(column, "") for column in columns)] for name, row in baselines.items()],
    )
