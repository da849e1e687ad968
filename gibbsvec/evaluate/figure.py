"""Scores as a heat map of relations by vectors."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gibbsvec.evaluate.results import Result, Score
from gibbsvec.io.figures import literal_text, save_figure
from gibbsvec.io.outputs import StrPath

_ROW_INCHES, _COLUMN_INCHES = 0.2, 0.9
_LOW_COVERAGE = 0.5

_Cells = dict[str, dict[tuple[str, str], Score]]  # by row, then by (vectors, method)


def heat_map(results: Sequence[Result], path: StrPath | None = None) -> Figure:
    """A row for each relation and a column for each set of vectors and method, saved at `path`."""
    panels: dict[str, _Cells] = {}
    for result in results:
        if result.relations:
            title = f"{result.benchmark}: accuracy, %"
            rows = {**result.relations, "All questions": result}
        else:
            title, rows = "similarity: correlation × 100", {result.benchmark: result}
        for name, score in rows.items():
            row = panels.setdefault(title, {}).setdefault(name, {})
            row[_label(result), result.method] = score
    heights = [len(cells) for cells in panels.values()]
    columns = max(len(row) for cells in panels.values() for row in cells.values())
    names = max(len(name) for cells in panels.values() for name in cells)
    labels = max(len(f"{_label(result)} {result.method}") for result in results)
    width = 1.5 + 0.07 * names + _COLUMN_INCHES * columns + 0.06 * labels
    height = _ROW_INCHES * sum(heights) + (0.5 + 0.03 * labels) * len(panels) + 0.4
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for axes, (title, cells) in zip(grid[:, 0], panels.items(), strict=True):
        _draw_panel(axes, title, cells)
    figure.supxlabel("In brackets: under half of the questions are answerable", fontsize=8)
    if path is not None:
        save_figure(figure, path)
    return figure


def _label(result: Result) -> str:
    """Where vocabularies differ, a score cannot be read without its vocabulary's size."""
    size = "" if result.common_words is None else f" ({result.words:,} words)"
    return result.vectors + size


def _draw_panel(axes: Axes, title: str, cells: _Cells) -> None:
    keys = list(dict.fromkeys(key for row in cells.values() for key in row))
    one_method = len({method for _, method in keys}) == 1
    columns = [vectors if one_method else f"{vectors} {method}" for vectors, method in keys]
    values = np.array(
        [[row[k].score if k in row else np.nan for k in keys] for row in cells.values()]
    )
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolors="white", lw=0.5)
    for y, row in enumerate(cells.values()):
        for key, score in row.items():
            text = "-" if np.isnan(score.score) else f"{100 * score.score:.1f}"
            axes.text(
                *(keys.index(key) + 0.5, y + 0.5),
                f"({text})" if score.coverage < _LOW_COVERAGE else text,
                color="white" if score.score > 0.6 else "black",
                ha="center",
                va="center",
                fontsize=8,
                in_layout=False,
            )
    literal = literal_text([title, *cells, *columns])
    axes.set_yticks(np.arange(len(cells)) + 0.5, list(cells), fontsize=8, **literal)
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(keys)) + 0.5, columns, fontsize=8, **literal)
    if max(map(len, columns)) > 12 and len(columns) > 1:
        for label in axes.get_xticklabels():
            label.set(rotation=25, ha="left", rotation_mode="anchor")
    method = f" ({keys[0][1]})" if one_method else ""
    axes.set_title(title + method, fontsize=10, **literal)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.set_frame_on(False)
