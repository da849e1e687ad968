"""Kernels that bracket the most observations in any open ball of radius ε.

They hold one utterance's points an axis a row, so that loops over points vectorise.
"""

import math

import numpy as np

from gibbsvec.analysis.ceilings.points.ball_bounds import (
    bound_by_boxes,
    bound_by_pairs,
    squared_distances,
)
from gibbsvec.runtime.kernels import kernel

MAX_BOX_DIMENSIONS = 8
_EASY_DIMENSIONS = 3
_FEW_POINTS = 32
_STARTING_POINTS = 6
_MEAN_SHIFTS = 3
_ROUGH_TOLERANCE = 4.0


@kernel
def search_utterances(
    borders: np.ndarray,
    centres: np.ndarray,
    points: np.ndarray,
    counts: np.ndarray,
    epsilon: float,
    work_per_point: float,
    rough: bool,
) -> tuple[int, int]:
    """Fill `centres`, one for each run of points. Returns their hits and the most possible."""
    all_hits = all_most = 0
    for run in range(len(centres)):
        first, size = borders[run], borders[run + 1] - borders[run]
        if size == 1:
            for axis in range(points.shape[1]):
                centres[run, axis] = points[first, axis]
            hits = most = counts[first]
        else:
            axes, weights = np.empty((points.shape[1], size)), np.empty(size, np.int64)
            for point in range(size):
                weights[point] = counts[first + point]
                for axis in range(len(axes)):
                    axes[axis, point] = points[first + point, axis]
            hits, most = _search(axes, weights, epsilon, centres[run], work_per_point * size, rough)
        all_hits += hits
        all_most += most
    return all_hits, all_most


@kernel
def _search(
    axes: np.ndarray,
    weights: np.ndarray,
    epsilon: float,
    centre: np.ndarray,
    work: float,
    rough: bool,
) -> tuple[int, int]:
    dimensions, size = axes.shape
    most = total = weights.sum()
    hits = _climb(axes, weights, total, epsilon, centre)
    if hits < most and not rough and (size <= _FEW_POINTS or dimensions > _EASY_DIMENSIONS):
        most = bound_by_pairs(axes, weights, epsilon)
    # Small beside the √total by which a sample's fullest ball overstates the truth anyway.
    tolerance = max(0.5, 0.1 * math.sqrt(total), 0.002 * total) * (_ROUGH_TOLERANCE if rough else 1)
    # Each pass proves a bound, so the last whole one stands when the work runs out.
    slack = float(most - hits)
    while dimensions <= MAX_BOX_DIMENSIONS and slack > tolerance and work > 0:
        slack = max(slack / 4, tolerance)
        hits, proved, work = bound_by_boxes(axes, weights, epsilon, centre, hits, slack, work)
        most = min(most, proved)
        slack = min(slack, float(most - hits))
    return hits, most


@kernel
def _climb(
    axes: np.ndarray, weights: np.ndarray, total: int, epsilon: float, centre: np.ndarray
) -> int:
    """Put a first guess in `centre` by mean shift from a few places, and return its hits.

    The overall mean goes first and wins ties, since it does best on unseen points.
    """
    dimensions, size = axes.shape
    squares, guess, best = np.zeros(size), np.empty(dimensions), -1
    starts = min(size, _STARTING_POINTS)
    for start in range(starts + 1):
        if start > 0:
            origin = weights.argmax() if start == 1 else (start - 1) * size // starts
            for axis in range(dimensions):
                guess[axis] = axes[axis, origin]
            squared_distances(axes, guess, squares)
        # In many dimensions, the points of one ball lie about √2 ε apart.
        reach = epsilon * epsilon * (2 - start % 2)
        for _ in range(_MEAN_SHIFTS):
            _move_to_mean(axes, weights, squares, reach, guess)
            squared_distances(axes, guess, squares)
            reach, hits = epsilon * epsilon, 0
            for point in range(size):
                hits += weights[point] * (squares[point] < reach)
            if hits > best:
                best = hits
                for axis in range(dimensions):
                    centre[axis] = guess[axis]
            if best == total:
                return best
    return best


@kernel
def _move_to_mean(
    axes: np.ndarray, weights: np.ndarray, squares: np.ndarray, reach: float, guess: np.ndarray
) -> None:
    """Move `guess` to the mean of the points whose squared distance is under `reach`, if any."""
    for axis in range(len(axes)):
        moment = mass = 0.0
        for point in range(len(weights)):
            weight = weights[point] * (squares[point] < reach)
            moment += weight * axes[axis, point]
            mass += weight
        if mass > 0:
            guess[axis] = moment / mass
