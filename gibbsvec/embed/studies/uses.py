"""How a changed word is used in each slice: its neighbours there, and telling passages."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.changes import SliceComparer
from gibbsvec.embed.studies.passages import Passage, Search, find_passages

_NEIGHBOURS = 8


@dataclass(frozen=True)
class Use:
    """A word in one slice. It has no neighbours where it is too rare to compare."""

    slice: str
    count: int
    neighbours: list[str]
    passages: list[Passage]


def describe_uses(
    comparer: SliceComparer, rows: list[int], n_passages: int
) -> list[tuple[Use, ...]]:
    """Each word's neighbours in each slice, and the passages that most set that slice apart."""
    if not rows:
        return []
    slices, words = comparer.slices, comparer.fitted.fit.embedding.words
    own, described = [], []
    for part in comparer.slice_vectors(slices.of_documents):
        own.append(np.array([part.vector(row) for row in rows]))
        for row in rows:
            near = [words[other] for other in part.nearest(row, _NEIGHBOURS)]
            described.append((int(part.counts[row]), near))
    mean = np.sum(own, axis=0) / np.any(own, axis=2).sum(axis=0)[:, None]
    searches = [
        Search(row, direction, slices.of_documents == number)
        for number, vectors in enumerate(own)
        for row, direction in zip(rows, vectors - mean, strict=True)
    ]
    passages = find_passages(comparer.fitted, searches, n_passages)
    uses = [
        Use(slices.names[index // len(rows)], *description, found)
        for index, (description, found) in enumerate(zip(described, passages, strict=True))
    ]
    return [tuple(uses[index :: len(rows)]) for index in range(len(rows))]


@dataclass(frozen=True)
class Change:
    """How far a word's vectors in the slices lie apart, against what permutations give."""

    word: str
    change: float  # mean cosine distance between its slices
    expected: float
    z: float
    p: float
    q: float  # the lowest false-discovery rate at which it counts as changed
    uses: tuple[Use, ...] = ()  # for the top words only
