"""What the report's figures share: colours, frames, legends, and the lines to judge a score by."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gibbsvec.analysis.ceilings.wording import within
from gibbsvec.analysis.comparison.report.cells import METRIC_NAMES, show, show_range
from gibbsvec.analysis.comparison.results import FamilyResult, Findings
from gibbsvec.io.figures import literal_text

Style = dict[str, Any]

WIDTH = 9
GREY = "#777777"
BAND: Style = {"color": "#dfe3e8", "linewidth": 0, "label": "Best possible: floor to ceiling"}
CEILING: Style = {"color": "black", "linewidth": 1.2}
# Okabe and Ito's colours, which readers with a colour deficiency can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_MARKERS = "os^Dv"
_LONGEST_NAME = 36
_REACH = 2  # how far the axis stretches to a reference, in widths of the scores' own range


def styled(comparison: Findings) -> Iterator[tuple[FamilyResult, str, Style]]:
    """Each family, the name to draw for it, and its colour and marker."""
    for family, colour, marker in zip(
        comparison.families.values(), cycle(_COLOURS), cycle(_MARKERS)
    ):
        name = shorten(comparison.short_names[family.name])
        yield family, name, {"color": colour, "marker": marker}


def shorten(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def rows_of_families(comparison: Findings, panels: int) -> tuple[Figure, Sequence[Axes]]:
    """Panels side by side, with a row for each family."""
    names = [name for _, name, _ in styled(comparison)]
    figure = Figure(figsize=(WIDTH, 1.5 + 0.34 * len(names)), layout="constrained")
    row = list(
        figure.subplots(1, panels, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08})[0]
    )
    row[0].set_yticks(range(len(names)), names, **literal_text(names))
    for axes in row:
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.grid(axis="x", alpha=0.25)
        mark_scores(axes.xaxis, comparison)
    return figure, row


def frame_for_curves(comparison: Findings, x_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, 4.8), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=score_label(comparison))
    mark_scores(axes.yaxis, comparison)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def mark_scores(axis: Axis, comparison: Findings) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if comparison.metric == "accuracy":
        axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%".replace("-", "−"))


def score_label(comparison: Findings) -> str:
    name, epsilon = METRIC_NAMES[comparison.metric], comparison.task.tolerances[0]
    return f"{sentence_case(name)}{within(epsilon)} on {comparison.splits.tested_on} texts"


def draw_references(axes: Axes, comparison: Findings, *, upright: bool) -> None:
    """The band of the best possible accuracy, and the baselines, after the scores are drawn.

    One that lies so far away that it would squeeze the intervals is left to the legend.
    """
    span, line = (axes.axvspan, axes.axvline) if upright else (axes.axhspan, axes.axhline)
    low, high = axes.dataLim.intervalx if upright else axes.dataLim.intervaly
    reach, shown = _REACH * (high - low), [low, high]

    def label(name: str, figure: str, *ends: float) -> str:
        if ends[0] > high + reach or ends[-1] < low - reach:
            return f"{name}: {figure} (off the axis)"
        shown.extend(ends)
        return f"{name}: {figure}"

    for limits in comparison.limits[:1]:
        if limits.has_ceiling:
            ends = limits.floor, limits.ceiling
            span(*ends, **BAND).set_label(label("Best possible", show_range(*ends), *ends))
            line(limits.ceiling, **CEILING)
    names_at: dict[float, list[str]] = {}
    for name, baseline in comparison.baselines.items():
        names_at.setdefault(baseline.accuracies[0].value, []).append(name)
    for (value, names), dashes in zip(names_at.items(), cycle((":", "-.", "--"))):
        text = label(sentence_case(", ".join(names)), show(value, comparison.metric), value)
        line(value, color=GREY, linewidth=1.2, linestyle=dashes, label=text)
    margin = 0.05 * (max(shown) - min(shown)) or 0.01
    (axes.set_xlim if upright else axes.set_ylim)(min(shown) - margin, max(shown) + margin)


def sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]


def add_legend(figure: Figure, axes: Axes, columns: int = 3) -> None:
    # Found by hand, since matplotlib would skip a family whose name starts with "_".
    drawn = [*axes.lines, *axes.patches, *axes.collections]
    named = [one for one in drawn if not str(one.get_label()).startswith("_child")]
    labels = [str(one.get_label()) for one in named]
    legend = figure.legend(
        named, [""] * len(named), loc="outside lower center", ncols=columns, frameon=False
    )
    properties = literal_text(labels)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, fontsize=9, **properties)
