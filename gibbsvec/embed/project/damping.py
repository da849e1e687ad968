"""Cells that a first projection already predicts count for less in the second.

The many contexts that say one thing about a word (that France is a country) otherwise drown the
few that say something else, and more so the larger the corpus. With p the cell as the first basis
rebuilds it, a cell x becomes x / (1 + strength · knee · max(p, 0)).
"""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.sparse import Cells, SparseRows, round_row
from gibbsvec.embed.project.panels import Panels
from gibbsvec.embed.project.products import sample_product
from gibbsvec.runtime.kernels import kernel


@dataclass(frozen=True)
class Damping:
    """A first basis Z. A row a has the coordinates a·Z·(ZᵀZ)⁻¹, and Z rebuilds it from those."""

    columns: tuple[Panels, ...]  # Z for each species
    inverse_gram: np.ndarray  # float32 (ZᵀZ)⁻¹
    strengths: tuple[float, ...]  # for each species, over the weight that its `columns` carry

    def apply(self, block: RowBlock, coordinates: np.ndarray) -> RowBlock:
        """The damped `block`, given its rows' `coordinates`."""
        by_species = zip(block, self.columns, self.strengths, strict=True)
        return tuple(_damp(*one, coordinates) for one in by_species)


def _damp(cells: Cells, columns: Panels, strength: float, coordinates: np.ndarray) -> Cells:
    if not strength:
        return cells
    rows = cells.levels
    predicted = sample_product(rows, coordinates * np.float32(strength), columns)
    levels, steps = np.empty_like(rows.values), np.empty_like(cells.steps)
    square = _divide(rows.starts, rows.values, cells.steps, predicted, levels, steps)
    return Cells(SparseRows(rows.starts, rows.columns, levels), steps, square)


@kernel
def _divide(
    starts: np.ndarray,
    levels: np.ndarray,
    steps: np.ndarray,
    predicted: np.ndarray,
    new_levels: np.ndarray,
    new_steps: np.ndarray,
) -> float:
    square = 0.0
    for row in range(len(steps)):
        span = slice(starts[row], starts[row + 1])
        own, values, step = levels[span], predicted[span], steps[row]
        for cell in range(len(own)):
            divisor = np.float32(1) + np.maximum(values[cell], np.float32(0))
            values[cell] = np.float32(own[cell]) * step / divisor
        new_steps[row], row_square = round_row(values, new_levels[span])
        square += row_square
    return square
