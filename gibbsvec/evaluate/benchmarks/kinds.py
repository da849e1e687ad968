"""Benchmarks as plain values, which a caller can build, cut or filter."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gibbsvec.runtime.errors import InputError

# Three words, or a long run of a script that has no spaces.
_TEXT = re.compile(r"\S\s+\S+\s+\S|[\u3000-\u9fff]{7}|[\u0e00-\u0eff]{20}")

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
    """Pairs of words or of texts, each with a rating of how alike they are.

    By default they count as texts if most have three words or more. `splits` name the part, such as
    "test", that each pair belongs to.
    """

    name: str
    pairs: Sequence[tuple[str, str, float]] = field(repr=False)
    are_texts: bool | None = None
    splits: Sequence[str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        ratings = {rating for _, _, rating in self.pairs}
        if len(ratings) < 2 or not all(map(math.isfinite, ratings)):
            raise InputError(f"{self.name} needs finite ratings, at least two of them different")
        if len(self.splits) not in (0, len(self.pairs)):
            raise InputError(f"{self.name} needs a split for each pair, or none")
        if self.are_texts is None:
            object.__setattr__(self, "are_texts", look_like_texts(self.texts()))

    def texts(self) -> list[str]:
        """Both sides of each pair, in turn."""
        return [side for first, second, _ in self.pairs for side in (first, second)]

    def words(self) -> list[str]:
        return [] if self.are_texts else self.texts()


def look_like_texts(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(_TEXT.search(cell)) for cell in cells) > len(cells)


Benchmark = Analogies | Similarities
