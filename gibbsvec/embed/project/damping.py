"""Cells that a first projection already predicts count for less in the second.

The many contexts that say one thing about a word (that France is a country) otherwise drown the
few that say something else, and more so the larger the corpus. With p the cell as the first basis
rebuilds it, a cell x becomes x / (1 + strength · max(p, 0)).
"""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.sparse import SparseRows, from_bfloat16, to_bfloat16
from gibbsvec.embed.project.products import sample_product
from gibbsvec.runtime.kernels import kernel


@dataclass(frozen=True)
class Damping:
    """A first basis Z. A row a has the coordinates a·Z·(ZᵀZ)⁻¹, and Z rebuilds it from those."""

    columns: tuple[np.ndarray, ...]  # Z for each species, packed in panels
    inverse_gram: np.ndarray  # float32 (ZᵀZ)⁻¹
    strengths: tuple[float, ...]  # for each species, over the weight that its `columns` carry

    def apply(self, block: RowBlock, product: np.ndarray) -> RowBlock:
        """The damped `block`, given its `product` with Z."""
        coordinates = product @ self.inverse_gram
        by_species = zip(block.cells, self.columns, self.strengths, strict=True)
        return RowBlock.of(
            _damp(rows, sample_product(rows, coordinates, panels), strength)
            for rows, panels, strength in by_species
        )


def _damp(rows: SparseRows, predicted: np.ndarray, strength: float) -> tuple[SparseRows, float]:
    values = np.empty_like(rows.values)
    square = _divide(rows.values, predicted, np.float32(strength), values)
    return SparseRows(rows.starts, rows.columns, values), square


@kernel
def _divide(values: np.ndarray, predicted: np.ndarray, strength: float, out: np.ndarray) -> float:
    square = 0.0
    for cell in range(len(values)):
        divisor = np.float32(1) + strength * np.maximum(predicted[cell], np.float32(0))
        value = from_bfloat16(values[cell]) / divisor
        out[cell] = to_bfloat16(value)
        square += value * value
    return square
