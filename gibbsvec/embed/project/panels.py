"""Dense matrices in the form that sparse products read fastest.

Those products are bound by how fast dense rows come from cache. So each value is rounded to a byte,
and the matrix is cut into panels of a few columns, which are used one at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.runtime.kernels import kernel

PANEL_WIDTH = 64
TOP_VALUE = 63


@dataclass(frozen=True)
class Panels:
    """Row r of column 64p + c is `values[p, r, c] * steps[64p + c]`."""

    values: np.ndarray  # int8, within ±`TOP_VALUE`
    steps: np.ndarray  # float32


def pack(dense: np.ndarray) -> Panels:
    """Float32 `dense`, whose width is whole panels. Each column's largest value sets its step."""
    steps = np.maximum(dense.max(axis=0), -dense.min(axis=0)) / np.float32(TOP_VALUE)
    values = _empty(len(steps) // PANEL_WIDTH, len(dense))
    by_panel = dense.reshape(len(dense), -1, PANEL_WIDTH).swapaxes(0, 1)
    for part, factors, out in zip(by_panel, _ratios(1, steps), values, strict=True):
        _round(np.ascontiguousarray(part), factors, out)
    return Panels(values, steps)


def join_panels(parts: Sequence[Panels]) -> Panels:
    """Packed matrices, one below another."""
    steps = np.max([part.steps for part in parts], axis=0)
    joined, first = _empty(len(parts[0].values), sum(part.values.shape[1] for part in parts)), 0
    for part in parts:
        for values, factors, out in zip(
            part.values, _ratios(part.steps, steps), joined, strict=True
        ):
            _round(values, factors, out[first:])
        first += part.values.shape[1]
    return Panels(joined, steps)


def _empty(n_panels: int, n_rows: int) -> np.ndarray:
    """Aligned, so that a row of a panel is exactly one cache line."""
    size = n_panels * n_rows * PANEL_WIDTH
    room = np.empty(size + 64, np.int8)
    skip = -room.ctypes.data % 64
    return room[skip : skip + size].reshape(n_panels, n_rows, PANEL_WIDTH)


def _ratios(old_steps: np.ndarray | float, steps: np.ndarray) -> np.ndarray:
    """By panel. A column too small for float32 to invert its step becomes zero."""
    return (old_steps / np.where(steps > 1e-30, steps, np.inf)).reshape(-1, PANEL_WIDTH)


@kernel
def _round(values: np.ndarray, factors: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(values)):
        for column in range(len(factors)):
            out[row, column] = np.int32(np.rint(np.float32(values[row, column]) * factors[column]))
