"""A map of words and their nearest neighbours."""

from collections.abc import Iterable

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from gibbsvec.io.figures import check_figure_path, literal_text, save_figure
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.threads import single_threaded_blas
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.query.guessing import Guess
from gibbsvec.vectors.query.terms import Word, terms_of

MAX_POINTS = 500

_LAYOUT_STEPS = 300
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)] * 2)
_OFFSETS = _SIDES * np.repeat([5, 11], 8)[:, None]  # in points


def plot(
    vectors: Vectors,
    words: Word | Guess | Iterable[Word | Guess],
    path: StrPath | None = None,
    *,
    top: int = 10,
    trust_pickle: bool = False,
) -> Figure:
    """Draw `words` and the `top` neighbours of each, and save the figure at `path` if given.

    Distance on the page approximates 1 − cosine. A neighbour has the colour of its nearest word.
    """
    if path is not None:
        check_figure_path(path)
    asked = terms_of(words)
    if not asked or top < 0 or len(asked) * (1 + top) > MAX_POINTS:
        raise InputError(
            f"a map holds 1 to {MAX_POINTS} words, not {len(asked)} with {top} neighbours each; "
            "change --top or the words"
        )
    embedding = load(vectors, trust_pickle=trust_pickle)
    centres = {_as_listed(embedding, word): word for word in asked}
    shown = dict(centres)
    for word in centres.values() if top else ():
        shown |= {near: near for near, _ in embedding.similar(word, top) if near not in shown}
    terms = [it if isinstance(it, Guess) else embedding[it] for it in shown.values()]
    units = unit_rows(np.array(terms, np.float64))
    cosines = units @ units.T
    owners = cosines[:, : len(centres)].argmax(axis=1)
    with single_threaded_blas:  # threads only slow such small products down
        points = _lay_out((1 - cosines).clip(0))
    figure = _draw(list(shown), points, owners, len(centres))
    if path is not None:
        save_figure(figure, path)
    return figure


def _as_listed(embedding: Embedding, word: Word | Guess) -> str:
    if isinstance(word, Guess):
        return word.word if word.word in embedding else f"{word.word} (guessed)"
    row = embedding.row(word)
    return str(word) if row is None else embedding.words[row]


def _lay_out(distances: np.ndarray) -> np.ndarray:
    """Points in the plane whose distances are near `distances`: metric scaling by SMACOF.

    It starts from classical scaling. scikit-learn has both, but takes a second to import.
    """
    if len(distances) < 3 or distances.max() < 1e-9:
        return np.column_stack([distances[0], np.zeros(len(distances))])
    np.fill_diagonal(distances, 0)
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points = axes[:, -2:] * np.sqrt(values[-2:].clip(0))
    points += np.random.default_rng(0).normal(0, 1e-3, points.shape)  # parts those that coincide
    points, distances = points.astype(np.float32), distances.astype(np.float32)
    for _ in range(_LAYOUT_STEPS):
        across, up = (np.subtract.outer(axis, axis) for axis in points.T)
        ratios = distances / np.sqrt(across * across + up * up + 1e-10)
        moved = (ratios.sum(axis=1)[:, None] * points - ratios @ points) / len(points)
        points, step = moved, np.abs(moved - points).max()
        if step < 1e-4:
            break
    return points @ np.linalg.svd(points, full_matrices=False)[2].T  # the long side across


def _draw(words: list[str], points: np.ndarray, owners: np.ndarray, centres: int) -> Figure:
    side = 4 + 0.55 * np.sqrt(len(words))
    figure = Figure(figsize=(side, 0.8 * side))
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1))
    colours = colormaps["Dark2"](owners % 8)
    links = np.stack([points, points[owners]], axis=1)
    axes.add_collection(LineCollection(list(links), colors=colours, alpha=0.15, lw=0.8, zorder=0))
    axes.scatter(
        points[:, 0], points[:, 1], c=colours, s=np.where(np.arange(len(words)) < centres, 60, 14)
    )
    axes.margins(0.1)
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
    literal = literal_text(words)
    labels = [
        axes.annotate(word, point, (0, 0), textcoords="offset points", fontsize=9, **literal)
        for word, point in zip(words, points, strict=True)
    ]
    for label in labels[:centres]:
        label.set(fontsize=12, fontweight="bold")
    axes.apply_aspect()
    _spread(labels, axes.transData.transform(points), figure.dpi / 72)
    return figure


def _spread(labels: list[Annotation], pixels: np.ndarray, point: float) -> None:
    """Move each label to the nearest side of its dot where it covers the least."""
    lows, highs = pixels - 3, pixels + 3
    for label, pixel in zip(labels, pixels, strict=True):
        size = label.get_window_extent().size
        corners = pixel + point * _OFFSETS + (_SIDES - 1) / 2 * size
        overlaps = np.minimum(corners[:, None] + size, highs) - np.maximum(corners[:, None], lows)
        best = overlaps.clip(0).prod(axis=2).sum(axis=1).argmin()
        across, up = _SIDES[best] + 1
        label.set_annotation_clip(False)  # checking costs a third of the drawing
        label.set_position(tuple(_OFFSETS[best]))
        label.set_horizontalalignment(("right", "center", "left")[across])
        label.set_verticalalignment(("top", "center", "bottom")[up])
        lows, highs = np.vstack([lows, corners[best]]), np.vstack([highs, corners[best] + size])
