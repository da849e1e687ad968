"""A word's contexts as sums of a base's vectors (à la carte: Khodak et al. 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.extending.evidence import Evidence
from gibbsvec.embed.project.core import product
from gibbsvec.embed.project.panels import PANEL_WIDTH, Panels, join_panels, pack
from gibbsvec.embed.recipe import RECIPE
from gibbsvec.vectors.lengths import unit_rows

_WORDS_IN_BATCH = 2048


@dataclass(frozen=True)
class ContextVectors:
    """The base's vector of each column's word, on the main axes of those vectors.

    Where a word has a column for each of several offsets, each offset gets a share of the width.
    """

    columns: tuple[Panels, ...]  # for each species
    axes: np.ndarray  # a column for each, the main one first

    @classmethod
    def of(cls, evidence: Evidence, species: Sequence[Species]) -> "ContextVectors":
        common = _centred(evidence, slice(RECIPE.common_words))
        axes = np.linalg.eigh(common.T @ common)[1][:, ::-1].astype(np.float32)
        return cls(tuple(_columns(evidence, one.contexts, axes) for one in species), axes)

    def features(self, block: RowBlock, own: np.ndarray) -> np.ndarray:
        """Each row's direction of summed contexts for each species, and then its `own` vector."""
        pairs = zip(block, self.columns, strict=True)
        sums = (product((cells,), (panels,))[:, : len(self.axes)] for cells, panels in pairs)
        return np.hstack([*map(unit_rows, sums), own])


def _centred(evidence: Evidence, part: slice) -> np.ndarray:
    return (evidence.directions(part) - evidence.centre) * (evidence.old[part, None] > 0)


def _columns(evidence: Evidence, contexts: Contexts, axes: np.ndarray) -> Panels:
    n_offsets, width = contexts.columns_per_word, -(-len(axes) // PANEL_WIDTH) * PANEL_WIDTH
    share, batches = len(axes) // n_offsets, []
    for first in range(0, contexts.n_words, _WORDS_IN_BATCH):
        part = slice(first, min(first + _WORDS_IN_BATCH, contexts.n_words))
        vectors = _centred(evidence, part) @ axes[:, :share]
        # A function word says nothing by being near, but much by standing just before.
        if not contexts.by_offset:
            vectors *= evidence.rarity[part, None]
        dense = np.zeros((len(vectors), n_offsets, width), np.float32)
        for offset in range(n_offsets):
            dense[:, offset, offset * share : (offset + 1) * share] = vectors
        batches.append(pack(dense.reshape(-1, width)))
    return join_panels(batches)
