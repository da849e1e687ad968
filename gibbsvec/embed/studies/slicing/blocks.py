"""The blocks of a sliced corpus that count as independent evidence."""

import logging
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.ensemble.settings import UNITS
from gibbsvec.embed.studies.reweighting.folds import FOLDS
from gibbsvec.embed.studies.settings import NO_BLOCKS, ComparisonSettings
from gibbsvec.embed.studies.slicing.nesting import nested_column, value_numbers
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Blocks:
    """Documents, those that share a value of `column`, or stretches of long documents."""

    of_microstates: np.ndarray  # each one's block, or -1 if it is in no slice
    column: str | None
    kind: str  # what the blocks are, in the plural

    @property
    def count(self) -> int:
        return int(self.of_microstates.max()) + 1


def find_blocks(sliced: SlicedStudy, settings: ComparisonSettings) -> Blocks:
    """The blocks that were asked for, or else the largest that the corpus shows to be needed."""
    slices, column, unit = sliced.slices, settings.block_column, settings.unit
    parts = slices.of_documents
    if slices.width is not None:  # a kernel reaches about four steps
        parts = parts // 4
    if settings.block is None and unit is None:
        if np.median(np.unique(parts[parts >= 0], return_counts=True)[1]) < 2:
            unit = UNITS[sliced.study.weighed.boundary - 1]
        elif column := nested_column(sliced, parts):
            logger.info(
                "The values of column %r nest inside the slices, so the documents that share one "
                "count as one piece of evidence; --block %s counts each",
                *(column, NO_BLOCKS),
            )
    if unit not in (None, "document"):
        numbers, kind = _stretches(sliced, unit), "stretches of text"
    elif column is not None:
        numbers = value_numbers(sliced.columns[column])[sliced.document_of]
        kind = f"values of {column!r}"
    else:
        numbers, kind = sliced.document_of, "documents"
    used, blocks = sliced.groups.of_microstates >= 0, np.full(len(numbers), -1)
    blocks[used] = np.unique(numbers[used], return_inverse=True)[1]
    return Blocks(blocks, column, kind)


def _stretches(sliced: SlicedStudy, unit: str) -> np.ndarray:
    """Runs of whole units, of about equal text within a slice. Units that are close are alike."""
    units = sliced.study.units(unit)
    sizes, parts = np.bincount(units, sliced.study.sizes), np.zeros(units[-1] + 1, np.int64)
    parts[units] = sliced.groups.of_microstates + 1
    numbers, n_stretches = np.zeros_like(parts), FOLDS // 4
    for part in np.unique(parts):
        own = sizes[parts == part]
        numbers[parts == part] = (
            own.cumsum() - own
        ) * n_stretches // own.sum() + part * n_stretches
    return numbers[units]
