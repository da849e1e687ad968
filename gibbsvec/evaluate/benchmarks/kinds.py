"""Benchmarks as plain values, which a caller can build, cut or filter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from gibbsvec.runtime.errors import InputError

Pair = tuple[str, Sequence[str]]
"""A word and its right answers, such as ("mouse", ["mice"]). As an example it uses the first."""


@dataclass(frozen=True)
class Relation:
    """Pairs of words that are related in one way.

    A question is (example, query), as indices into `pairs`. None asks every pair of every other.
    """

    name: str
    pairs: Sequence[Pair] = field(repr=False)
    group: str = ""
    questions: Sequence[tuple[int, int]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for word, answers in self.pairs:
            if isinstance(answers, str) or not answers:
                raise InputError(f"{self.name}: {word!r} needs a list of one or more answers")
        size = len(self.pairs)
        if not all(0 <= one < size and 0 <= other < size for one, other in self.questions or ()):
            raise InputError(f"{self.name}: a question names a pair beyond its {size} pairs")
        if not self.size:
            raise InputError(f"{self.name} has no question; a relation needs two pairs or more")

    @property
    def size(self) -> int:
        """The number of questions."""
        every = len(self.pairs) * (len(self.pairs) - 1)
        return every if self.questions is None else len(self.questions)


@dataclass(frozen=True)
class Analogies:
    """Relations to be solved."""

    name: str
    relations: Sequence[Relation]

    def __post_init__(self) -> None:
        names = {relation.name for relation in self.relations}
        if not names or len(names) < len(self.relations):
            raise InputError(f"{self.name} needs one or more relations, each with its own name")

    def words(self) -> list[str]:
        pairs = (pair for relation in self.relations for pair in relation.pairs)
        return [spelling for word, answers in pairs for spelling in (word, *answers)]


@dataclass(frozen=True)
class Similarities:
    """Pairs of words, each with a rating of how alike they are."""

    name: str
    pairs: Sequence[tuple[str, str, float]] = field(repr=False)

    def __post_init__(self) -> None:
        ratings = {rating for _, _, rating in self.pairs}
        if len(ratings) < 2 or not all(map(math.isfinite, ratings)):
            raise InputError(f"{self.name} needs finite ratings, at least two of them different")

    def words(self) -> list[str]:
        return [word for first, second, _ in self.pairs for word in (first, second)]


Benchmark = Analogies | Similarities
