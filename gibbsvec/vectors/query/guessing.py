"""A vector for a word that the vocabulary lacks, built when it is asked for."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.runtime.errors import UnknownWordError
from gibbsvec.vectors.lengths import row_lengths, unit_rows
from gibbsvec.vectors.spelling import Letters, LookAlikes

_JOINTS = re.compile(r"[-_/\s‐–]+")
_MOST_PARTS = 16


@dataclass(frozen=True, eq=False)
class Guess:
    """A built vector, and each known word's share in it. It serves as a query, and as an array."""

    word: str
    vector: np.ndarray = field(repr=False)
    sources: list[tuple[str, float]]  # largest first; fastText's n-grams are named as one

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.vector, dtype, copy=copy)

    def __str__(self) -> str:
        shares = (f"{source} ({share:.0%})" for source, share in self.sources if share >= 0.01)
        return f"{self.word!r} is guessed from {', '.join(shares)}"


def is_spelt(word: str) -> bool:
    """Whether a word has only letters, marks and apostrophes. Ids, numbers and addresses do not."""
    letters = word.replace("'", "")
    return letters.isalpha() or (
        bool(letters) and all(unicodedata.category(sign)[0] in "LM" for sign in letters)
    )


def is_guessable(spelling: str) -> bool:
    """Whether `build_guess` is worth suggesting."""
    return is_spelt(_JOINTS.sub("", spelling))


def build_guess(
    word: str, known: KnownWords, vectors: np.ndarray, letters: Letters | None
) -> Guess:
    """The mean direction of a word's parts, each the longest that is known, or else built."""

    def refusal(reason: str) -> UnknownWordError:
        return UnknownWordError(f"{word!r:.60} cannot be guessed: {reason}")

    spelling = known.normalize(word)
    if len(_JOINTS.findall(spelling)) >= _MOST_PARTS:
        raise refusal(f"it has over {_MOST_PARTS} parts; give a text to embed")
    parts = list(filter(None, _parts(spelling, known))) or [spelling]
    found, shares = [], defaultdict[str, float](float)
    for part in parts:
        if (row := known.row(part)) is not None:
            vector, sources = vectors[row], {known.words[row]: 1.0}
        elif letters is None:
            raise refusal(f"{part!r:.60} is unknown, and the model uses no letters")
        elif not is_spelt(part):
            raise refusal(f"{part!r:.60} is unknown, and only letters hint at a meaning")
        else:
            vector, sources = letters.build([part])[0], _sources(part, letters)
        if not vector.any():
            raise refusal(f"no known word resembles {part!r:.60}")
        found.append(vector)
        for source, share in sources.items():
            shares[source] += share / len(parts)
    rows = np.array(found, np.float32)
    direction = unit_rows(unit_rows(rows).sum(axis=0, keepdims=True))[0]
    vector = rows[0] if len(rows) == 1 else direction * row_lengths(rows).mean()
    return Guess(word, vector, sorted(shares.items(), key=lambda item: -item[1]))


def _parts(spelling: str, known: KnownWords) -> list[str]:
    joints = list(_JOINTS.finditer(spelling))
    starts = [0, *(joint.end() for joint in joints)]
    ends = [*(joint.start() for joint in joints), len(spelling)]
    parts, first = [], 0
    while first < len(starts):
        runs = {last: spelling[starts[first] : ends[last]] for last in range(first, len(ends))}
        last = max((at for at, run in runs.items() if known.row(run) is not None), default=first)
        parts.append(runs[last])
        first = last + 1
    return parts


def _sources(part: str, letters: Letters) -> dict[str, float]:
    if not isinstance(letters, LookAlikes):
        return {f"the n-grams of {part}": 1.0}
    weights = letters.weights([part])
    weights.sum_duplicates()
    shares = (weights.data / weights.data.sum()).tolist()
    return {letters.words[row]: share for row, share in zip(weights.indices, shares, strict=True)}
