"""The figures and tables that experiments write."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from gibbsvec.io import figures

Row = dict[str, Any]

_CURVES: dict[str, dict[str, Any]] = {
    "theorem_1": {"label": "Theorem 1 (Fano)", "color": "black", "linestyle": "--"},
    "theorem_2": {
        "label": "Theorem 2's figure (no ceiling)",
        "color": "#D55E00",
        "linestyle": "--",
    },
    "list_fano": {"label": "List Fano", "color": "black", "linestyle": "--"},
    "ceiling": {"label": "Certified ceiling, 95%", "color": "#CC79A7", "linestyle": ":"},
    "best_possible": {"label": "Exact best accuracy", "color": "#009E73"},
    "best_on_test": {"label": "Decoders, best on test", "color": "#0072B2", "marker": "o"},
    "accuracy": {"label": "A decoder", "color": "#0072B2", "marker": "o"},
}


def draw_accuracies(panels: Mapping[str, Sequence[Row]], x: str, x_label: str) -> Figure:
    """A panel for each title, with a curve for each bound or accuracy that its rows hold."""
    figure = Figure(figsize=(2 + 3.4 * len(panels), 4.6), layout="constrained")
    row_of_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, rows) in zip(row_of_axes, panels.items(), strict=True):
        for column, style in _CURVES.items():
            if column in rows[0]:
                values = [row[x] for row in rows], [row[column] for row in rows]
                axes.plot(*values, markersize=4, **style)
        axes.set(title=title, xlabel=x_label, ylim=(0, 1.04))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    row_of_axes[0].set_ylabel("Accuracy")
    curves, labels = row_of_axes[0].get_legend_handles_labels()
    figure.legend(curves, labels, loc="outside lower center", ncols=2 * len(panels), frameon=False)
    return figure


def save_figure(figure: Figure, folder: Path, name: str) -> None:
    """Write NAME.png and NAME.svg."""
    for suffix in ("png", "svg"):
        figures.save_figure(figure, folder / f"{name}.{suffix}")


def save_results(rows: Sequence[Row], folder: Path) -> str:
    """Write rows of numbers to results.csv, and return them as an aligned table."""
    with (folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    columns = [
        [
            name,
            *(
                f"{row[name]:.3f}" if isinstance(row[name], float) else str(row[name])
                for row in rows
            ),
        ]
        for name in rows[0]
    ]
    padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
    return "\n".join("  ".join(line) for line in zip(*padded, strict=True))
