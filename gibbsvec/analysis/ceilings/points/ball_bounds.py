"""Two proofs that no open ball of radius ε holds more than some number of observations."""

import math

import numpy as np

from gibbsvec.runtime.kernels import kernel

_PAIR_BLOCK = 1024
_PAIR_ROUNDING = 1 + 1e-9
_PAIR_BINS = 64
_SMALL_BOX = 2.0**-6
_SMALLEST_BOX = 2.0**-14  # of ε; boxes would shrink for ever where two balls touch
_MAX_OPEN_BOXES = 256
_WORK_PER_BOX = 64


@kernel
def squared_distances(axes: np.ndarray, centre: np.ndarray, squares: np.ndarray) -> None:
    """Fill `squares` with each point's squared distance from `centre`."""
    for point in range(len(squares)):
        squares[point] = 0.0
    for axis in range(len(axes)):
        middle = centre[axis]
        for point in range(len(squares)):
            squares[point] += (axes[axis, point] - middle) ** 2


@kernel
def bound_by_pairs(axes: np.ndarray, weights: np.ndarray, epsilon: float) -> int:
    """A loose bound that holds in any number of dimensions.

    Points in one ball lie under 2ε apart, and their mean squared distance from one another is
    twice their variance, so under 2ε². Hence one of them has the rest within 2ε and at a mean
    square under 2ε²; the bound is the most weight that any point can gather so. Blocks of points
    are bounded apart and added, which keeps the time linear.
    """
    dimensions, size = axes.shape
    blocks = -(-size // _PAIR_BLOCK)
    bins_per_square = _PAIR_BINS / (4 * epsilon * epsilon * _PAIR_ROUNDING)
    anchor, histogram, most = np.empty(dimensions), np.empty(_PAIR_BINS, np.int64), 0
    for block in range(blocks):
        members = (size - block + blocks - 1) // blocks
        block_axes, squares = np.empty((dimensions, members)), np.empty(members)
        gathered = 0
        for axis in range(dimensions):
            for point in range(members):
                block_axes[axis, point] = axes[axis, block + point * blocks]
        for origin in range(members):
            for axis in range(dimensions):
                anchor[axis] = block_axes[axis, origin]
            squared_distances(block_axes, anchor, squares)
            histogram.fill(0)
            for point in range(members):
                place = squares[point] * bins_per_square
                if place < _PAIR_BINS:
                    histogram[int(place)] += weights[block + point * blocks]
            gathered = max(gathered, _gather_nearest(histogram))
        most += gathered
    return most


@kernel
def _gather_nearest(histogram: np.ndarray) -> int:
    """The most weight whose mean bin is at most the middle one. Bins round distances down."""
    gathered = spare = 0
    for place in range(len(histogram)):
        excess = place - len(histogram) // 2
        taken = histogram[place] if excess <= 0 else min(histogram[place], spare // excess)
        gathered += taken
        spare -= taken * excess
    return gathered


@kernel
def bound_by_boxes(
    axes: np.ndarray,
    weights: np.ndarray,
    epsilon: float,
    centre: np.ndarray,
    hits: int,
    slack: float,
    work: float,
) -> tuple[int, int, float]:
    """Branch and bound over boxes of centres, improving on `centre` and its `hits`.

    No centre in a box hits more than the points within ε of the box, so a box is dropped when
    those are within `slack` of `hits`. Returns the hits, the bound, and the work left; the bound
    is every point if the work runs out. Reorders the points.
    """
    dimensions, size = axes.shape
    boxes = np.empty((_MAX_OPEN_BOXES, 2, dimensions))
    # For each open box: the weight that all its centres hit, and how many points are in doubt.
    # Those come first in `axes`, and a box's descendants reorder only them.
    certain, doubtful = np.zeros(_MAX_OPEN_BOXES, np.int64), np.empty(_MAX_OPEN_BOXES, np.int64)
    squares = np.empty((3, size))
    for axis in range(dimensions):  # moving a centre into the points' own box loses no point
        boxes[0, 0, axis], boxes[0, 1, axis] = axes[axis].min(), axes[axis].max()
    doubtful[0], top, proved, reach = size, 0, hits, epsilon * epsilon
    while top >= 0:
        low, high, points = boxes[top, 0], boxes[top, 1], doubtful[top]
        work -= (points + _WORK_PER_BOX) * dimensions
        if work <= 0:
            return hits, weights.sum(), work
        near, central = _weigh_box(axes, weights, points, low, high, reach, squares)
        if certain[top] + central > hits:
            hits = certain[top] + central
            for axis in range(dimensions):
                centre[axis] = (low[axis] + high[axis]) / 2
        most = certain[top] + near
        axis, cut = _choose_cut(low, high)
        width = (high[axis] - low[axis]) / epsilon
        divisible = low[axis] < cut < high[axis] and width > _SMALLEST_BOX
        # A box under the bound so far cannot raise it, but a large one may hold a better centre.
        pointless = most <= hits + slack or (most <= proved and width < _SMALL_BOX)
        if pointless or not divisible or top + 1 == _MAX_OPEN_BOXES:
            proved = max(proved, most)
            top -= 1
            continue
        settled, points = _keep_doubtful(axes, weights, points, reach, squares)
        certain[top + 1] = certain[top] = certain[top] + settled
        doubtful[top + 1] = doubtful[top] = points
        for each in range(dimensions):
            boxes[top + 1, 0, each], boxes[top + 1, 1, each] = low[each], high[each]
        side = int(centre[axis] < cut)  # the half that is nearer the best centre goes first
        boxes[top + 1, side, axis] = boxes[top, 1 - side, axis] = cut
        top += 1
    return hits, max(proved, hits), work


@kernel
def _weigh_box(
    axes: np.ndarray,
    weights: np.ndarray,
    points: int,
    low: np.ndarray,
    high: np.ndarray,
    reach: float,
    squares: np.ndarray,
) -> tuple[int, int]:
    """The weight in reach of the box and of its middle.

    Leaves in `squares` each point's distance from the box, its farthest corner and its middle.
    """
    nearest, farthest, central = squares[0], squares[1], squares[2]
    for point in range(points):
        nearest[point] = farthest[point] = central[point] = 0.0
    for axis in range(len(axes)):
        row, bottom, top = axes[axis], low[axis], high[axis]
        middle = (bottom + top) / 2
        for point in range(points):
            below, above = bottom - row[point], row[point] - top
            nearest[point] += max(max(below, above), 0.0) ** 2
            farthest[point] += max(top - row[point], row[point] - bottom) ** 2
            central[point] += (row[point] - middle) ** 2
    near_weight = central_weight = 0
    for point in range(points):
        near_weight += weights[point] if nearest[point] < reach else 0
        central_weight += weights[point] if central[point] < reach else 0
    return near_weight, central_weight


@kernel
def _keep_doubtful(
    axes: np.ndarray, weights: np.ndarray, points: int, reach: float, squares: np.ndarray
) -> tuple[int, int]:
    """Move first the points that some centres of the box hit and others miss.

    Returns the weight that every centre hits, and the number of points moved first.
    """
    settled = kept = 0
    for point in range(points):
        certain = squares[1, point] < reach
        settled += weights[point] * certain
        weights[kept], weights[point] = weights[point], weights[kept]
        for axis in range(len(axes)):
            axes[axis, kept], axes[axis, point] = axes[axis, point], axes[axis, kept]
        kept += (squares[0, point] < reach) != certain
    return settled, kept


@kernel
def _choose_cut(low: np.ndarray, high: np.ndarray) -> tuple[int, float]:
    """The widest axis, and a multiple of a power of two near its middle.

    Such cuts pass exactly through whole and half numbers, where the balls around points on a
    lattice touch. A box with that place inside it would count both balls however small it got.
    """
    widest = 0
    for axis in range(len(low)):
        if high[axis] - low[axis] > high[widest] - low[widest]:
            widest = axis
    step = math.ldexp(1.0, math.frexp(high[widest] - low[widest])[1] - 2)
    return widest, np.rint((low[widest] + high[widest]) / 2 / step) * step
