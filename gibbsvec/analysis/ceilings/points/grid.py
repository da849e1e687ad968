"""A grid over points, and the most of its cells that one ε-ball can meet."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations_with_replacement
from math import ceil, prod

import numpy as np

from gibbsvec.analysis.ceilings.codes import encode_labels
from gibbsvec.analysis.ceilings.sample import Sample

MAX_GRID_AXES = 6
MAX_GRID_CELLS = 10**12
_CELLS_PER_EPSILON = 4
_STEPS_PER_CELL = 8
# Rounding can put a point that lies on a border in either cell, so balls count as a little wider.
_BORDER_ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class Grid:
    """Cubes of one `side` over some `axes` of the points' bounding box."""

    axes: np.ndarray
    origin: np.ndarray
    side: float
    shape: tuple[int, ...]
    list_size: int
    """No ε-ball meets more cells than this."""

    @property
    def n_cells(self) -> int:
        return prod(self.shape)

    def quantize(self, sample: Sample) -> Sample:
        """The sample with each point's cell as its class."""
        assert sample.points is not None
        places = ((sample.points[:, self.axes] - self.origin) / self.side).astype(np.int64)
        cells, _ = encode_labels(np.ravel_multi_index(tuple(places.T), self.shape))
        return replace(sample, meanings=cells[sample.meanings], points=None)


def make_grid(points: np.ndarray, epsilon: float) -> Grid:
    """A grid of side ε/4 for list Fano.

    Past `MAX_GRID_AXES` the narrowest axes are left out, and past `MAX_GRID_CELLS` the side
    doubles. The bound stays valid: a hit is still a hit on fewer axes or larger cells.
    """
    widths = np.ptp(points, axis=0)
    axes = np.sort(np.argsort(-widths, kind="stable")[:MAX_GRID_AXES])
    side = epsilon / _CELLS_PER_EPSILON
    while prod(shape := tuple(int(width / side) + 1 for width in widths[axes])) > MAX_GRID_CELLS:
        side *= 2
    list_size = _most_cells_met(epsilon / side + _BORDER_ROUNDING, shape)
    return Grid(axes, points[:, axes].min(axis=0), side, shape, list_size)


def _most_cells_met(radius: float, shape: tuple[int, ...]) -> int:
    """A bound on the cells of side 1 that a ball meets, wherever its centre is.

    By symmetry the centre lies in [0, ½] on each axis. That range is cut in steps, and each
    combination of steps is bounded by the cells within `radius` of it.
    """
    span = ceil(2 * radius) + 1
    in_bounding_box = prod(min(cells, span) for cells in shape)
    reach = ceil((radius * _STEPS_PER_CELL) ** 2)
    edges = np.arange(-span, span) * _STEPS_PER_CELL
    by_squared_gap = []
    for step in range(_STEPS_PER_CELL // 2):
        gaps = np.maximum(np.maximum(edges - (step + 1), step - (edges + _STEPS_PER_CELL)), 0)
        by_squared_gap.append(np.bincount(gaps**2)[:reach].astype(np.float64))
    # Squared gaps add over axes, so their counts convolve.
    in_ball = max(
        reduce(lambda a, b: np.convolve(a, b)[:reach], steps, np.ones(1)).sum()
        for steps in combinations_with_replacement(by_squared_gap, sum(n > 1 for n in shape))
    )
    return min(int(in_ball), in_bounding_box)
