"""The report's figures."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from gibbsvec.analysis.comparison.report import style
from gibbsvec.analysis.comparison.report.style import Style, styled
from gibbsvec.analysis.comparison.report.tables import confusions
from gibbsvec.analysis.comparison.results import ErrorSplit, Findings
from gibbsvec.analysis.comparison.scoring import Estimate
from gibbsvec.io.figures import literal_text

_DASHES = ("-", "--", ":")
_MOST_CLASSES = 20  # in a confusion matrix that can be read


def draw_figures(comparison: Findings) -> dict[str, Figure]:
    """The figures that apply, by name."""
    figures = {"families": _families(comparison)}
    if len(comparison.best.scores.curve) > 1:
        figures["curves"] = _curves(comparison)
    if any(len(family.scores.layers) > 1 for family in comparison.families.values()):
        figures["layers"] = _layers(comparison)
    if len(comparison.limits) > 1:
        figures["epsilons"] = _epsilons(comparison)
    if comparison.limits and comparison.limits[0].has_ceiling:
        figures["errors"] = _errors(comparison)
    labels = comparison.task.labels
    if labels is not None and 1 < len(labels) <= _MOST_CLASSES:
        figures["confusion"] = _confusion(comparison, labels)
    return figures


def _families(comparison: Findings) -> Figure:
    """Scores among the baselines, and beside them the differences on an axis of their own."""
    several = len(comparison.families) > 1
    figure, (scores, *rest) = style.rows_of_families(comparison, 1 + several)
    for row, (family, _, look) in enumerate(styled(comparison)):
        _draw_interval(scores, family.accuracy, row, look)
        for differences in rest:
            _draw_interval(differences, comparison.difference(family.name), row, look)
    known = [
        family.scores.known.value for family in comparison.families.values() if family.scores.known
    ]
    if known:
        scores.plot(
            known, range(len(known)), "o", color=style.GREY, mfc="none", label="On known texts"
        )
    style.draw_references(scores, comparison, upright=True)
    scores.set_xlabel(style.score_label(comparison))
    for differences in rest:
        differences.axvline(0, color="black", linewidth=0.8, zorder=1)
        differences.set_xlabel("Paired difference from the best")
    style.add_legend(figure, scores)
    return figure


def _draw_interval(axes: Axes, estimate: Estimate, row: int, look: Style) -> None:
    ends = [estimate.low, estimate.high]
    axes.plot(ends, [row, row], "|-", color=look["color"], linewidth=1.6, markersize=9)
    axes.plot(estimate.value, row, markersize=4.5, **look)


def _curves(comparison: Findings) -> Figure:
    units = "texts" if comparison.splits.tested_on == "new" else "labels"
    figure, axes = style.frame_for_curves(comparison, f"Training {units}")
    for family, name, look in styled(comparison):
        axes.plot(*zip(*family.scores.curve, strict=True), markersize=4, label=name, **look)
    style.draw_references(axes, comparison, upright=False)
    axes.set_xscale("log")
    axes.set_xticks([size for size, _ in comparison.best.scores.curve])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())
    style.add_legend(figure, axes)
    return figure


def _layers(comparison: Findings) -> Figure:
    figure, axes = style.frame_for_curves(comparison, "Layer")
    for family, name, look in styled(comparison):
        layers, colour = family.scores.layers, look["color"]
        if len(layers) == 1:
            axes.axhline(family.accuracy.value, color=colour, linewidth=0.9, label=name)
            continue
        poolings = dict.fromkeys(pooling for layer in layers for pooling in layer.ridge)
        for pooling, dashes in zip(poolings, cycle(_DASHES)):
            points = [(one.layer, *one.ridge[pooling]) for one in layers if pooling in one.ridge]
            depths, values, lows, highs = zip(*points, strict=True)
            label = ", ".join(filter(None, [name, pooling]))
            axes.plot(depths, values, dashes, marker=".", markersize=3, color=colour, label=label)
            axes.fill_between(depths, lows, highs, color=colour, alpha=0.13, linewidth=0)
        axes.plot(family.scores.chosen.layer, family.accuracy.value, markersize=8, **look)
    style.draw_references(axes, comparison, upright=False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    style.add_legend(figure, axes)
    return figure


def _epsilons(comparison: Findings) -> Figure:
    figure, axes = style.frame_for_curves(comparison, "ε")
    order = np.argsort(comparison.task.epsilons)
    limits, epsilons = (
        [comparison.limits[place] for place in order],
        sorted(comparison.task.epsilons),
    )
    if limits[0].has_ceiling:
        ceilings = [one.ceiling for one in limits]
        axes.fill_between(epsilons, [one.floor for one in limits], ceilings, **style.BAND)
        axes.plot(epsilons, ceilings, **style.CEILING)
    for family, name, look in styled(comparison):
        values = [family.scores.chosen.accuracies[place].value for place in order]
        axes.plot(epsilons, values, linewidth=1, markersize=4, label=name, **look)
    for (name, baseline), dashes in zip(comparison.baselines.items(), cycle((":", "-."))):
        values = [baseline.accuracies[place].value for place in order]
        axes.plot(epsilons, values, dashes, color=style.GREY, label=style.sentence_case(name))
    axes.set(ylim=(0, 1.02), ylabel=f"Accuracy within ε on {comparison.splits.tested_on} texts")
    style.add_legend(figure, axes)
    return figure


def _errors(comparison: Findings) -> Figure:
    figure, panels = style.rows_of_families(comparison, len(ErrorSplit._fields))
    splits = list(map(comparison.error_split, comparison.families))
    widest = max(0.05, *(high for split in splits for _, high in split))
    for place, (axes, name) in enumerate(zip(panels, ErrorSplit._fields, strict=True)):
        for row, (split, (*_, look)) in enumerate(zip(splits, styled(comparison), strict=True)):
            axes.plot(split[place], [row, row], "|-", color=look["color"], linewidth=4, ms=11)
        axes.set(title=name.capitalize(), xlim=(-0.03 * widest, 1.05 * widest))
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    panels[1].set_xlabel("Share of labels lost")
    return figure


def _confusion(comparison: Findings, labels: np.ndarray) -> Figure:
    """The best family's counts, shaded by their share of each true class."""
    meanings, answers, counts = confusions(comparison, comparison.best)
    matrix = np.zeros((len(labels), len(labels)), np.int64)
    matrix[meanings, answers] = counts
    order = np.argsort(-matrix.sum(1), kind="stable")
    matrix, names = matrix[np.ix_(order, order)], [style.shorten(str(one)) for one in labels[order]]
    shares = matrix / np.maximum(matrix.sum(1, keepdims=True), 1)

    margin, side = 0.8 + 0.07 * max(map(len, names)), 1 + 0.42 * len(names)
    figure = Figure(figsize=(side + margin, side + 0.6 * margin), layout="constrained")
    axes = figure.subplots()
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(matrix):
        colour = "white" if shares[row, column] > 0.55 else "black"
        text = f"{matrix[row, column]:,}"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=colour)
    middles, text_style = np.arange(len(names)) + 0.5, literal_text(names)
    axes.set_xticks(middles, names, rotation=35, ha="right", rotation_mode="anchor", **text_style)
    axes.set_yticks(middles, names, **text_style)
    axes.set(xlabel="Answer", ylabel="Label", ylim=(len(names), 0))
    axes.tick_params(length=0, labelsize=9)
    return figure
