"""The labels that chance could have given: slices dealt at random to blocks of documents."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gibbsvec.embed.resampling.settings import DriftSettings
from gibbsvec.embed.resampling.slices import Slices, as_labels
from gibbsvec.runtime.errors import InputError


def block_documents(slices: Slices, values: Sequence[Any] | None) -> np.ndarray:
    """Each document's block, or -1 if it is in no slice. With no value, it is a block by itself.

    A block that spans slices is divided at their borders, since a permutation gives each block one
    slice. Its parts make the real slices more alike than permuted ones, which is the safe side.
    """
    labels = [""] * len(slices.of_documents) if values is None else as_labels(values)
    numbers: dict[tuple[str | int, int], int] = {}
    return np.array(
        [
            numbers.setdefault((label or document, part), len(numbers)) if part >= 0 else -1
            for document, (label, part) in enumerate(zip(labels, slices.of_documents, strict=True))
        ]
    )


def permute_blocks(
    slices: Slices, blocks: np.ndarray, settings: DriftSettings, seed: int
) -> list[np.ndarray]:
    """Each document's real slice, and then its slice under each permutation of the blocks."""
    used = blocks >= 0
    labels = np.zeros(blocks.max() + 1, np.int64)
    labels[blocks[used]] = slices.of_documents[used]
    # Slices of one size can swap names without changing any distance.
    sizes = np.bincount(labels)
    symmetries = [*sizes, *np.bincount(sizes)[1:]]
    log_ways = math.lgamma(len(labels) + 1) - sum(math.lgamma(n + 1) for n in symmetries)
    if log_ways < -math.log(settings.fdr) - 1e-9:
        raise InputError(
            f"{len(labels)} {'blocks' if settings.block else 'documents'} can be dealt into these "
            f"slices in too few ways ({math.exp(log_ways):.0f}) to tell a change from chance "
            f"at --fdr {settings.fdr:g}; use fewer slices or more documents"
        )
    random = np.random.default_rng(seed)
    dealt = [labels, *(random.permutation(labels) for _ in range(settings.resamples))]
    return [np.where(used, one[blocks], -1) for one in dealt]
