"""A picture of a trace: lines with bands along a scale, or else points with bars."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import rc_context, style
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from gibbsvec.embed.studies.trace.points import NEAR, Point, measure_name, shortened, subject
from gibbsvec.io.figures import literal_text, save_figure
from gibbsvec.io.outputs import StrPath

Series = Sequence[Point]
Panel = tuple[str, str, dict[str, Series]]
"""A title, what the values are, and the lines by name."""

_COLOURS = style.library["tableau-colorblind10"]["axes.prop_cycle"].by_key()["color"]
_MARKERS, _DASHES = "os^Dv", ("-", "--", "-.", ":")
_MOST_NAMED_RANGES = 8


def plot_trace(
    series: Sequence[Series],
    column: str,
    scale: tuple[Sequence[float], bool] | None,
    is_smooth: bool,
    path: StrPath,
) -> None:
    """`scale` has the slices' positions, if they have any, and whether those are dates."""
    panels, names = _panels(series), [point.slice for point in series[0]]
    texts = [text for points in series for text in (points[0].word, points[0].against)]
    literal = literal_text([column, *names, *texts])
    n_columns = 1 if len(panels) < 3 else 2
    n_rows = -(-len(panels) // n_columns)
    most_lines = max(len(lines) for _, _, lines in panels)
    height = 3.6 if scale else 1.6 + len(names) * (0.12 + 0.1 * most_lines)
    height += 0.25 * (most_lines // 2)
    figure = Figure(figsize=(6.5 * n_columns, height * n_rows), layout="constrained")
    frames = figure.subfigures(n_rows, n_columns, squeeze=False).ravel()
    for frame, (title, quantity, lines) in zip(frames, panels, strict=False):
        axes = frame.add_subplot()
        looks = zip(lines.items(), cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES))
        handles = []
        for at, ((_, points), colour, marker, dashes) in enumerate(looks):
            offset = (at - (len(lines) - 1) / 2) / len(lines)
            look = {"color": colour, "marker": marker, "linestyle": dashes}
            if scale is None:
                handles.append(_draw_bars(axes, points, 0.6 * offset, look))
            else:
                handles.append(_draw_band(axes, points, at, scale[0], is_smooth, look))
        if scale is None:
            _frame_bars(axes, names, literal)
        else:
            _frame_bands(axes, *scale, None if is_smooth else names, literal)
            axes.set_xlabel(column, **literal)
        label = fill(quantity, 60 if scale is None else 38) + "\n(with 90% intervals)"
        (axes.set_xlabel if scale is None else axes.set_ylabel)(label, **literal)
        axes.set_title(fill(title, 48), loc="left", **literal)
        axes.spines[["top", "right"]].set_visible(False)
        if len(lines) > 1:
            across = max(70 // (8 + max(map(len, lines))), 1)
            legend = frame.legend(
                handles, lines, frameon=False, loc="outside lower center", ncols=across
            )
            for text in legend.get_texts():
                text.set(**literal)
    with rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3
        save_figure(figure, path)


def _panels(series: Sequence[Series]) -> list[Panel]:
    """A word's cosines share a panel. For any other measure, the words do."""
    near = {points[0].against for points in series if points[0].measure == NEAR}
    panels: dict[tuple[str, str], Panel] = {}
    for points in series:
        first = points[0]
        if first.measure == NEAR and len(near) > 1:
            key, title, quantity = ("word", first.word), subject(first), "cosine"
            name = shortened(first.against)
        else:
            key, title, quantity = (first.measure, first.against), "", measure_name(first)
            name = subject(first)
        lines = panels.setdefault(key, (title, quantity, {}))[2]
        while name in lines:  # two lists may begin alike
            name += " "
        lines[name] = points
    return [
        (title or (next(iter(lines)) if len(lines) == 1 else ""), quantity, lines)
        for title, quantity, lines in panels.values()
    ]


def _numbers(points: Series) -> np.ndarray:
    """The values, lows and highs, with NaN where a word is too rare."""
    return np.array([(point.value, point.low, point.high) for point in points], float).T


def _draw_band(
    axes: Axes,
    points: Series,
    number: int,
    positions: Sequence[float],
    is_smooth: bool,
    look: dict[str, Any],
) -> Any:
    (values, low, high), places = _numbers(points), np.array(positions)
    is_known = np.pad(np.isfinite(values), 1)
    is_alone = is_known[1:-1] & ~is_known[:-2] & ~is_known[2:]
    axes.fill_between(places, low, high, color=look["color"], alpha=0.16, linewidth=0)
    axes.vlines(places[is_alone], low[is_alone], high[is_alone], look["color"], alpha=0.4, lw=3)
    shown = is_alone if is_smooth else is_known[1:-1]
    # Where a word is too rare, the line has a gap and the axis a cross.
    gaps = places[~is_known[1:-1]]
    on_axis: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "markersize": 4}
    axes.plot(gaps, np.full(len(gaps), 0.02 + 0.03 * number), "x", color=look["color"], **on_axis)
    if len(gaps) and not axes.texts:
        _note(axes, "× too rare to measure")
    look = look if shown.any() else look | {"marker": None}  # or the legend would show one
    return axes.plot(places, values, markevery=shown.tolist(), markersize=5, **look)[0]


def _draw_bars(axes: Axes, points: Series, offset: float, look: dict[str, Any]) -> Any:
    (values, low, high), places = _numbers(points), np.arange(len(points)) + offset
    axes.hlines(places, low, high, look["color"], linewidth=1.5)
    for place in places[np.isnan(values)]:
        where: dict[str, Any] = {
            "transform": axes.get_yaxis_transform(),
            "va": "center",
            "fontsize": 7,
        }
        axes.text(0.01, place, "too little evidence", color=look["color"], **where)
    return axes.plot(values, places, look["marker"], color=look["color"], markersize=5)[0]


def _note(axes: Axes, text: str) -> None:
    axes.text(1, 1.02, text, transform=axes.transAxes, ha="right", fontsize=8, color="#555555")


def _frame_bands(
    axes: Axes,
    positions: Sequence[float],
    is_dates: bool,
    names: Sequence[str] | None,
    literal: dict[str, Any],
) -> None:
    margin = 0.03 * (positions[-1] - positions[0])
    axes.set_xlim(min(positions) - abs(margin), max(positions) + abs(margin))
    axes.axhline(0, color="#999999", linewidth=0.6, zorder=0)
    if names is not None and len(names) <= _MOST_NAMED_RANGES:
        axes.set_xticks(positions, [it.replace(" to ", " to\n") for it in names], **literal)
    elif is_dates:
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def _frame_bars(axes: Axes, names: Sequence[str], literal: dict[str, Any]) -> None:
    axes.axvline(0, color="#999999", linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(names)), names, **literal)
    axes.set_ylim(len(names) - 0.5, -0.5)
