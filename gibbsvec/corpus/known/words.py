"""Looking up one word in a vocabulary. Nothing here waits for Numba."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.characters import respell
from gibbsvec.corpus.text.readings import readings


@dataclass(frozen=True, eq=False)
class KnownWords:
    """A vocabulary, commonest word first, and the rules by which its corpus was read."""

    words: Sequence[str]
    text: TextSettings | None = None  # None for outside vectors
    has_phrases: bool = False  # whether a word such as new_york stands for "New York"

    @property
    def keep_case(self) -> bool:
        return bool(self.text and self.text.keep_case)

    @property
    def are_ids(self) -> bool:
        """Whether each word has only the one spelling that it was given in."""
        return bool(self.text and self.text.ids)

    @cached_property
    def index(self) -> Mapping[str, int]:
        """The row of each word, spelt exactly."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _normal_index(self) -> Mapping[str, int]:
        """The first row of each normalised spelling. Our own words have no other spelling."""
        if self.text is not None:
            return self.index
        rows = range(len(self.words) - 1, -1, -1)
        return {respell(self.words[row], keep_case=False): row for row in rows}

    def normalize(self, word: str) -> str:
        """`word` as the corpus would usually have spelt it. For outside vectors, in lower case."""
        return word if self.are_ids else respell(self._joined(word), self.keep_case)

    def row(self, word: str) -> int | None:
        """The row of `word` as it is spelt, or else of the commonest word that it may be.

        >>> known = KnownWords(["ilik", "ışık", "ılık"], TextSettings())
        >>> [known.row(word) for word in ("Işık", "Ilık", "İlik", "ışik")]
        [1, 2, 0, None]
        """
        if word in self.index or self.are_ids:
            return self.index.get(word)
        spellings = readings(self._joined(word), self.keep_case)
        rows = map(self._normal_index.get, spellings)
        return min((row for row in rows if row is not None), default=None)

    def phrases(self) -> dict[tuple[str, ...], int]:
        """The row of each sequence of words that new text should have joined."""
        separators = "_" * self.has_phrases + " " * bool(self.text and self.text.given_tokens)
        if not separators or self.are_ids:
            return {}
        split = re.compile(f"[{separators}]").split
        found = ((tuple(split(word)), row) for row, word in enumerate(self.words))
        return {parts: row for parts, row in found if len(parts) > 1 and all(parts)}

    def _joined(self, word: str) -> str:
        return "_".join(word.split()) if self.has_phrases else word
