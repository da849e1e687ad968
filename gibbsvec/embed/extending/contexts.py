"""A word's contexts as sums of a base's vectors (à la carte: Khodak et al. 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.extending.evidence import Evidence
from gibbsvec.embed.project.core import product
from gibbsvec.embed.project.panels import PANEL_WIDTH, Panels, join_panels, pack
from gibbsvec.vectors.lengths import unit_rows

_COLUMNS_IN_BATCH = 2048


@dataclass(frozen=True)
class ContextVectors:
    """The base's vector of each column's word, on the main axes of those vectors.

    Where a word has a column for each of several offsets, each offset gets a share of the width.
    """

    columns: tuple[Panels, ...]  # for each species
    axes: np.ndarray  # a column for each, the main one first

    @classmethod
    def of(cls, evidence: Evidence, species: Sequence[Species]) -> "ContextVectors":
        contexts = [one.contexts for one in species]
        part = slice(max(one.n_words for one in contexts))
        centred = (evidence.directions(part) - evidence.centre) * (evidence.old[part, None] > 0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1].copy()
        turned = centred @ axes
        # A function word says nothing by being near, but much by standing just before.
        columns = (
            _spread(turned[: one.n_words], len(one.offsets))
            if one.by_offset
            else _spread(turned * evidence.rarity[part, None], 1)
            for one in contexts
        )
        return cls(tuple(columns), axes)

    def features(self, block: RowBlock, own: np.ndarray) -> np.ndarray:
        """Each row's direction of summed contexts for each species, and then its `own` vector."""
        pairs = zip(block, self.columns, strict=True)
        sums = (product((cells,), (panels,))[:, : len(self.axes)] for cells, panels in pairs)
        return np.hstack([*map(unit_rows, sums), own])


def _spread(vectors: np.ndarray, n_offsets: int) -> Panels:
    share, width = vectors.shape[1] // n_offsets, -(-vectors.shape[1] // PANEL_WIDTH) * PANEL_WIDTH

    def packed(part: np.ndarray) -> Panels:
        dense = np.zeros((len(part), n_offsets, width), np.float32)
        for offset in range(n_offsets):
            dense[:, offset, offset * share : (offset + 1) * share] = part[:, :share]
        return pack(dense.reshape(-1, width))

    firsts = range(0, len(vectors), _COLUMNS_IN_BATCH)
    return join_panels([packed(vectors[first : first + _COLUMNS_IN_BATCH]) for first in firsts])
