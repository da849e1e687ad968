"""A picture of drift: every word against what permutations give, and the top words by name."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gibbsvec.embed.studies.uses import Change
from gibbsvec.io.figures import literal_text, save_figure
from gibbsvec.io.outputs import StrPath

_CHANGED, _STEADY = "#c0392b", "#9aa5ad"
_MOST_WORDS = 20


def plot_drift(
    words: Sequence[Change], fdr: float, column: str, names: Sequence[str], path: StrPath
) -> None:
    """Draw ranked `words`, across the slices `names` of `column`, in a PNG, SVG or PDF file."""
    changed = [one for one in words if one.q <= fdr]
    top = changed[:_MOST_WORDS]
    figure = Figure(figsize=(12 if top else 6.5, 6), layout="constrained")
    panels = figure.subplots(1, 2 if top else 1, squeeze=False)[0]
    _draw_all(panels[0], words[len(changed) :], changed, fdr)
    if top:
        _draw_top(panels[1], top)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    title = f"Drift by {column}: " + (
        " | ".join(names) if len(names) <= 6 else f"{len(names)} slices"
    )
    figure.suptitle(title, **literal_text([title]))
    save_figure(figure, path)


def _draw_all(axes: Axes, steady: Sequence[Change], changed: Sequence[Change], fdr: float) -> None:
    for words, colour, label in (
        (steady, _STEADY, "within chance"),
        (changed, _CHANGED, f"changed, at a false-discovery rate of {fdr:g}"),
    ):
        expected, change = [one.expected for one in words], [one.change for one in words]
        axes.scatter(expected, change, 7, colour, alpha=0.6, lw=0, label=f"{len(words):,} {label}")
    axes.axline((0, 0), slope=1, color="black", lw=0.8)
    axes.set(xlabel="cosine distance expected from permutations", ylabel="cosine distance found")
    axes.legend(loc="lower right", frameon=False, markerscale=2)


def _draw_top(axes: Axes, top: list[Change]) -> None:
    places, words = range(len(top)), [one.word for one in top]
    expected, change = [one.expected for one in top], [one.change for one in top]
    axes.hlines(places, expected, change, _STEADY, zorder=0)
    axes.scatter(expected, places, color="white", edgecolor="black", label="expected")
    axes.scatter(change, places, color=_CHANGED, label="found")
    axes.set_yticks(places, words, **literal_text(words))
    axes.set(xlabel="cosine distance between slices", xlim=(0, None), ylim=(len(top), -1))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, frameon=False)
