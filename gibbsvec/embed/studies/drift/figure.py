"""A picture of drift: every word's change beside the ordinary one, and the top words by name."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gibbsvec.embed.studies.drift.uses import Change
from gibbsvec.io.figures import literal_text, save_figure
from gibbsvec.io.outputs import StrPath

_CHANGED, _STEADY = "#D55E00", "#9aa5ad"
_MOST_WORDS = 20
_MEASURE = "change (cosine distance, corrected for noise)"


def plot_drift(
    words: Sequence[Change], fdr: float, column: str, names: Sequence[str], path: StrPath
) -> None:
    """Draw ranked `words`, across the slices `names` of `column`, in a PNG, SVG or PDF file."""
    changed = [one for one in words if one.q <= fdr]
    top = changed[:_MOST_WORDS]
    figure = Figure(figsize=(11 if top else 6, 5), layout="constrained")
    panels = figure.subplots(1, 2 if top else 1, squeeze=False)[0]
    _draw_all(panels[0], words[len(changed) :], changed)
    if top:
        _draw_top(panels[1], top, fdr)
    for axes in panels:
        axes.axvline(words[0].expected, color="black", lw=0.8, ls="--", label="ordinary change")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize=9)
    title = f"Drift by {column}: " + (
        " | ".join(names) if len(names) <= 4 else f"{len(names)} slices"
    )
    figure.suptitle(title, **literal_text([title]))
    save_figure(figure, path)


def _draw_all(axes: Axes, steady: Sequence[Change], changed: Sequence[Change]) -> None:
    sizes = [np.clip([one.change for one in words], -0.5, 1.5) for words in (steady, changed)]
    labels = [f"{len(steady):,} others", f"{len(changed):,} changed"]
    axes.hist(sizes, 60, stacked=True, color=[_STEADY, _CHANGED], label=labels)
    axes.set(xlabel=_MEASURE, ylabel="words")


def _draw_top(axes: Axes, top: list[Change], fdr: float) -> None:
    places, words = range(len(top)), [one.word for one in top]
    low, change = [one.low for one in top], [one.change for one in top]
    axes.scatter(change, places, color=_CHANGED, label="estimate")
    axes.hlines(places, low, change, _CHANGED, label=f"down to its {100 * (1 - fdr):g}% limit")
    axes.set_yticks(places, words, **literal_text(words))
    axes.set(xlabel=_MEASURE, xlim=(0, None), ylim=(len(top), -1))
