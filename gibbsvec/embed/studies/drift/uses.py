"""How a changed word is used in each slice: its neighbours there, and telling passages."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.passages.quoting import Passage
from gibbsvec.embed.studies.passages.search import Search, find_passages
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy

_NEIGHBOURS = 8


@dataclass(frozen=True)
class Use:
    """A word in one slice. It has no neighbours where it is too rare."""

    slice: str
    count: int
    neighbours: list[str]
    passages: list[Passage]


@dataclass(frozen=True)
class Change:
    """How far a word's vectors in the slices lie apart, beyond what their noise explains."""

    word: str
    change: float  # a cosine distance
    low: float  # a lower limit for it, which errs with the chance `fdr`
    expected: float  # the ordinary change, which three words in four stay within
    z: float  # against permutations
    p: float
    q: float  # the lowest false-discovery rate at which it counts as changed
    uses: tuple[Use, ...] = ()  # for the top words only


def describe_uses(
    sliced: SlicedStudy, rows: list[int], blocks: np.ndarray, n_passages: int
) -> dict[int, tuple[Use, ...]]:
    """Each word's neighbours in each slice, and the passages that most set that slice apart."""
    if not rows:
        return {}
    rows, names = sorted(rows), sliced.slices.names
    vectors = np.concatenate([*sliced.map_vectors(lambda it: it.vectors, np.array(rows))])
    neighbours = sliced.neighbours(vectors, [[row] for row in rows], _NEIGHBOURS)
    means = vectors.sum(axis=1) / vectors.any(axis=2).sum(axis=1, keepdims=True)
    searches = [
        Search([row], vector - mean, part)
        for row, own, mean in zip(rows, vectors, means, strict=True)
        for part, vector in enumerate(own)
    ]
    parts = sliced.groups.of_microstates
    passages = iter(find_passages(sliced.study, searches, n_passages, blocks, parts))
    return {
        row: tuple(
            Use(name, int(count), near, next(passages))
            for name, count, near in zip(names, sliced.counts[row], own, strict=True)
        )
        for row, own in zip(rows, neighbours, strict=True)
    }
