"""Sparse matrices by rows: exact counts, and the rounded cells made from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.runtime.kernels import kernel_part

TOP_LEVEL = 63
"""A row's largest cell. Rounding to such steps adds far less noise than sampling the text did."""


@dataclass(frozen=True)
class SparseRows:
    """Compressed rows: row i has the entries `starts[i]` to `starts[i + 1]`, by rising column."""

    starts: np.ndarray  # int64
    columns: np.ndarray  # uint16
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    def between(self, first: int, last: int) -> "SparseRows":
        """A view of rows `first` up to `last`."""
        return SparseRows(self.starts[first : last + 1], self.columns, self.values)


@dataclass(frozen=True)
class Cells:
    """One species' part of some rows. A cell is its level times its row's step."""

    levels: SparseRows  # uint8, up to `TOP_LEVEL`
    steps: np.ndarray  # float32
    square: float  # the sum of the squared cells

    def __len__(self) -> int:
        return len(self.steps)


def stack(blocks: Sequence[Cells]) -> Cells:
    """Blocks of rows, one below another."""
    parts = [block.levels for block in blocks]
    levels = SparseRows(
        np.concatenate([[0], *(np.diff(part.starts) for part in parts)]).cumsum(),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
    )
    steps = np.concatenate([block.steps for block in blocks])
    return Cells(levels, steps, sum(block.square for block in blocks))


@kernel_part
def round_row(values: np.ndarray, levels: np.ndarray) -> tuple[np.float32, np.float64]:
    """Round one row's float32 `values` to `levels`. Returns its step, and its cells' square."""
    # Positive floats are ordered as their bits are, and a maximum of integers vectorises.
    top_bits = np.int32(0)
    for cell in range(len(levels)):
        top_bits = max(top_bits, np.float32(values[cell]).view(np.int32))
    step = np.int32(top_bits).view(np.float32) / np.float32(TOP_LEVEL)
    per_step = np.float32(1) / step if step > 0 else step
    square = np.int32(0)
    for cell in range(len(levels)):
        level = np.int32(values[cell] * per_step + np.float32(0.5))
        levels[cell] = level
        square = np.int32(square + level * level)
    return step, square * np.float64(step) ** 2
