"""A map of words and their nearest neighbours."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from gibbsvec.io.figures import check_figure_path, literal_text, save_figure
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.loading import Vectors, load

MAX_POINTS = 500

_LAYOUT_STEPS = 300
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


def plot(
    vectors: Vectors,
    words: str | Iterable[str],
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
    asked = [words] if isinstance(words, str) else list(words)
    if not asked or top < 0 or len(asked) * (1 + top) > MAX_POINTS:
        raise InputError(
            f"a map holds 1 to {MAX_POINTS} words, not {len(asked)} with {top} neighbours each; "
            "change --top or the words"
        )
    embedding = load(vectors, trust_pickle=trust_pickle)
    centres = list(dict.fromkeys(_as_listed(embedding, word) for word in asked))
    neighbours = [near for word in centres if top for near, _ in embedding.similar(word, top)]
    shown = list(dict.fromkeys(centres + neighbours))
    units = unit_rows(np.array([embedding.vector(word) for word in shown], np.float64))
    cosines = units @ units.T
    owners = cosines[:, : len(centres)].argmax(axis=1)
    figure = _draw(shown, _lay_out((1 - cosines).clip(0)), owners, len(centres))
    if path is not None:
        save_figure(figure, path)
    return figure


def _as_listed(embedding: Embedding, word: str) -> str:
    row = embedding.row(word)
    return word if row is None else embedding.words[row]


def _lay_out(distances: np.ndarray) -> np.ndarray:
    """Points in the plane whose distances are near `distances`: metric scaling by SMACOF."""
    from sklearn.manifold import smacof

    if len(distances) < 3 or distances.max() < 1e-9:
        return np.column_stack([distances[0], np.zeros(len(distances))])
    np.fill_diagonal(distances, 0)
    points, _ = smacof(distances, n_init=8, max_iter=_LAYOUT_STEPS, eps=1e-6, random_state=0)
    points -= points.mean(axis=0)
    return points @ np.linalg.svd(points, full_matrices=False)[2].T  # the long side across


def _draw(words: list[str], points: np.ndarray, owners: np.ndarray, centres: int) -> Figure:
    side = 4 + 0.55 * np.sqrt(len(words))
    figure = Figure(figsize=(side, 0.8 * side))
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1))
    colours = colormaps["Dark2"](owners % 8)
    for point, owner, colour in zip(points, owners, colours, strict=True):
        axes.plot(*np.transpose([point, points[owner]]), color=colour, alpha=0.15, lw=0.8, zorder=0)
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
    figure.draw_without_rendering()
    _spread(labels, axes.transData.transform(points))
    return figure


def _spread(labels: list[Annotation], pixels: np.ndarray) -> None:
    """Move each label to the nearest side of its point where it covers the least."""
    taken = [Bbox([pixel - 3, pixel + 3]) for pixel in pixels]
    for label in labels:
        choices = []
        for gap, (across, up) in product((5, 11), _SIDES):
            place = {
                "position": (gap * across, gap * up),
                "ha": ("right", "center", "left")[across + 1],
                "va": ("top", "center", "bottom")[up + 1],
            }
            label.set(**place)
            box = label.get_window_extent()
            choices.append((box.count_overlaps(taken), place, box))
            if not choices[-1][0]:
                break
        _, place, box = min(choices, key=lambda choice: choice[0])
        label.set(**place)
        taken.append(box)
