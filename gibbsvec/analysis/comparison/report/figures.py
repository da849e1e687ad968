"""The report's figures."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gibbsvec.analysis.comparison.outcome import Comparison
from gibbsvec.analysis.comparison.results import ErrorSplit, FamilyResult
from gibbsvec.io.figures import literal_text

_Style = dict[str, Any]

# Okabe and Ito's colours, which readers with a colour deficiency can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_MARKERS = "os^Dv"
_DASHES = ("-", "--", ":")
_BAND: _Style = {"color": "#dfe3e8", "linewidth": 0, "label": "Best possible: floor to ceiling"}
_CEILING: _Style = {"color": "black", "linewidth": 1.4, "label": "Certified ceiling"}
_FANO: _Style = {
    "color": "black",
    "linewidth": 1,
    "linestyle": "--",
    "label": "List Fano (an estimate)",
}
_WIDTH = 9
_LONGEST_NAME = 45


def draw_figures(comparison: Comparison) -> dict[str, Figure]:
    """The figures that apply, by name."""
    figures = {"families": _families(comparison), "errors": _errors(comparison)}
    if any(len(family.scores.layers) > 1 for family in comparison.families.values()):
        figures["layers"] = _layers(comparison)
    if len(comparison.limits) > 1:
        figures["epsilons"] = _epsilons(comparison)
    return figures


def _families(comparison: Comparison) -> Figure:
    figure, (axes,) = _rows_of_families(comparison, 1)
    limits = comparison.limits[0]
    axes.axvspan(limits.floor, limits.ceiling, **_BAND)
    axes.axvline(limits.ceiling, **_CEILING)
    axes.axvline(limits.fano, **_FANO)
    for (name, baseline), dashes in zip(limits.baselines.items(), (":", "-."), strict=False):
        axes.axvline(baseline.value, color="#777777", linestyle=dashes, label=f"Baseline: {name}")
    for row, (family, style) in enumerate(_styled(comparison)):
        accuracy = family.accuracy
        axes.plot([accuracy.low, accuracy.high], [row, row], color=style["color"], linewidth=2)
        axes.plot(accuracy.value, row, markersize=7, **style)
    controls = [family.scores.controls[0].value for family in comparison.families.values()]
    axes.plot(controls, range(len(controls)), "x", color="#777777", label="Shuffled meanings")
    axes.set_xlabel(_accuracy_label(limits.epsilon))
    _legend(figure, axes)
    return figure


def _errors(comparison: Comparison) -> Figure:
    figure, panels = _rows_of_families(comparison, len(ErrorSplit._fields))
    splits = list(map(comparison.error_split, comparison.families))
    widest = max(0.05, *(high for split in splits for _, high in split))
    for place, (axes, name) in enumerate(zip(panels, ErrorSplit._fields, strict=True)):
        for row, (split, (_, style)) in enumerate(zip(splits, _styled(comparison), strict=True)):
            axes.plot(split[place], [row, row], "|-", color=style["color"], linewidth=4, ms=11)
        axes.set(title=name.capitalize(), xlim=(-0.03 * widest, 1.05 * widest))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    panels[1].set_xlabel("Share of observations lost")
    return figure


def _layers(comparison: Comparison) -> Figure:
    figure, axes = _curves("Layer", _accuracy_label(comparison.limits[0].epsilon))
    for family, style in _styled(comparison):
        layers, chosen = family.scores.layers, family.scores.chosen
        if len(layers) == 1:
            continue
        for pooling, dashes in zip(layers[0].ridge, cycle(_DASHES)):
            points = [(one.layer, one.ridge[pooling]) for one in layers if pooling in one.ridge]
            label = ", ".join(filter(None, [_short(family.name), pooling]))
            axes.plot(*zip(*points, strict=True), dashes, color=style["color"], label=label)
        axes.plot(chosen.layer, family.accuracy.value, markersize=8, **style)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _legend(figure, axes, columns=2)
    return figure


def _epsilons(comparison: Comparison) -> Figure:
    figure, axes = _curves("ε", "Test accuracy within ε")
    order = sorted(range(len(comparison.limits)), key=comparison.task.epsilons.__getitem__)
    limits = [comparison.limits[place] for place in order]
    epsilons, ceilings = sorted(comparison.task.epsilons), [one.ceiling for one in limits]
    axes.fill_between(epsilons, [one.floor for one in limits], ceilings, **_BAND)
    axes.plot(epsilons, ceilings, **_CEILING)
    axes.plot(epsilons, [one.fano for one in limits], **_FANO)
    means = [one.baselines["mean"].value for one in limits]
    axes.plot(epsilons, means, ":", color="#777777", label="Baseline: mean")
    for family, style in _styled(comparison):
        values = [family.scores.chosen.accuracies[place].value for place in order]
        axes.plot(epsilons, values, linewidth=1, markersize=4, label=_short(family.name), **style)
    axes.set_ylim(0, 1.02)
    _legend(figure, axes)
    return figure


def _rows_of_families(comparison: Comparison, panels: int) -> tuple[Figure, Sequence[Axes]]:
    names = list(map(_short, comparison.families))
    figure = Figure(figsize=(_WIDTH, 1.4 + 0.34 * len(names)), layout="constrained")
    row = list(figure.subplots(1, panels, sharey=True, squeeze=False)[0])
    row[0].set_yticks(range(len(names)), names, **literal_text(names))
    for axes in row:
        axes.set(xlim=(-0.01, 1.01), ylim=(len(names) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.grid(axis="x", alpha=0.25)
    return figure, row


def _curves(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, 4.8), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def _legend(figure: Figure, axes: Axes, columns: int = 3) -> None:
    # Found by hand, since matplotlib would skip a family whose name starts with "_".
    drawn = [*axes.patches, *axes.collections, *axes.lines]
    named = [one for one in drawn if not str(one.get_label()).startswith("_child")]
    labels = [str(one.get_label()) for one in named]
    legend = figure.legend(
        named, [""] * len(named), loc="outside lower center", ncols=columns, frameon=False
    )
    properties = literal_text(labels)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, fontsize=9, **properties)


def _styled(comparison: Comparison) -> Iterator[tuple[FamilyResult, _Style]]:
    styles = zip(comparison.families.values(), cycle(_COLOURS), cycle(_MARKERS))
    return ((family, {"color": colour, "marker": marker}) for family, colour, marker in styles)


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def _accuracy_label(epsilon: float | None) -> str:
    return "Test accuracy" + ("" if epsilon is None else f" within ε = {epsilon:g}")
