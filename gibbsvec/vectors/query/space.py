"""Words and their vectors, and the questions that can be put to them."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.lengths import row_lengths, unit_rows
from gibbsvec.vectors.query.guessing import Guess, build_guess, is_guessable
from gibbsvec.vectors.query.ranking import check_top, highest
from gibbsvec.vectors.query.suggestions import MissingWordError
from gibbsvec.vectors.query.terms import (
    Query,
    Word,
    as_vector,
    combined,
    is_word,
    no_direction,
    spelling_of,
    terms_of,
)
from gibbsvec.vectors.spelling import Letters, LookAlikes

logger = logging.getLogger(__name__)

Neighbours = list[tuple[str, float]]


@dataclass(frozen=True, eq=False, repr=False)
class WordSpace:
    """The part of an `Embedding` that looks words up and compares them."""

    words: list[str]
    vectors: np.ndarray  # float32, a row for each word
    counts: np.ndarray | None = None  # occurrences in the corpus
    text: TextSettings | None = None  # how the corpus was read; None for outside vectors
    letters: Letters | None = None  # builds vectors for unseen words
    settings: dict[str, Any] = field(default_factory=dict)  # what made it

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self) or not self.vectors.size:
            raise InputError(f"{len(self)} words do not fit vectors of shape {self.vectors.shape}")

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: Word) -> bool:
        return self.row(word) is not None

    def __getitem__(self, words: Word | Iterable[Word]) -> np.ndarray:
        return self.vector(words) if is_word(words) else self.vectors[self._rows(words)]

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    @property
    def index(self) -> Mapping[str, int]:
        """The row of each word, spelt exactly."""
        return self._known.index

    def normalize(self, word: str) -> str:
        """`word` as the corpus would usually have spelt it. For outside vectors, in lower case."""
        return self._known.normalize(word)

    def row(self, word: Word) -> int | None:
        """The row of `word` as spelt or else once normalised, or None."""
        return self._known.row(spelling_of(word))

    def vector(self, word: Word) -> np.ndarray:
        """A copy of the vector of `word`, which must be in the vocabulary."""
        return self.vectors[self._row(word)].copy()

    def guess(self, word: Word) -> Guess:
        """A vector for any word: its own, that of its parts, or that of the words spelt like it.

        >>> print(WordSpace(["same", "sex"], np.eye(2)).guess("same-sex"))
        'same-sex' is guessed from same (50%), sex (50%)
        """
        if (row := self.row(word)) is not None:
            return Guess(self.words[row], self.vectors[row].copy(), [(self.words[row], 1.0)])
        guess = build_guess(spelling_of(word), self._known, self.vectors, self._guesser)
        logger.info("%s", guess)
        return guess

    def similar(self, query: Query, top: int = 10, *, minus: Query = ()) -> Neighbours:
        """The `top` other words with the highest cosine to a word, several words or a vector.

        Each term counts at length 1, and those in `minus` are subtracted.
        """
        check_top(top)
        terms = terms_of(query)
        added, terms = len(terms), terms + terms_of(minus)
        units = unit_rows(self._directed(terms))
        target = units[0] if added == len(terms) == 1 else combined(units[:added], units[added:])
        cosines = self.vectors @ target.astype(self.vectors.dtype, copy=False)
        cosines /= self._lengths
        named = (term.word if isinstance(term, Guess) else term for term in terms)
        own = {self.row(word) for word in named if is_word(word)}
        rows = [row for row in highest(cosines, top + len(own)).tolist() if row not in own]
        return self._named(rows[:top], cosines[rows[:top]].clip(-1, 1).tolist())

    def analogy(self, a: Query, b: Query, c: Query, top: int = 10) -> Neighbours:
        """`a` is to `b` as `c` is to what? The other words nearest b − a + c (3CosAdd)."""
        return self.similar(terms_of(b) + terms_of(c), top, minus=a)

    def neighbours(self, words: Iterable[Word], top: int = 10) -> list[Neighbours]:
        """What `similar` gives for each of `words`, much faster than a loop."""
        from gibbsvec.vectors.query.sweep import nearest_rows

        check_top(top)
        queries = np.array(self._rows(words), np.int64)
        for row in queries[self._lengths[queries] == 1].tolist():  # as that of a zero vector is
            if not self.vectors[row].any():
                raise no_direction(self.words[row])
        rows, cosines = nearest_rows(self.vectors, self._lengths, queries, top)
        return list(map(self._named, rows.tolist(), cosines.clip(-1, 1).tolist()))

    def similarity(self, a: Query, b: Query) -> float:
        """The cosine of two words or vectors, or of the means of two lists of them."""
        means = [self._directed(terms_of(side)).mean(axis=0) for side in (a, b)]
        return float(np.dot(*unit_rows(np.array(means))).clip(-1, 1))

    def odd_one_out(self, words: Iterable[Word]) -> Word:
        """The one of three or more words that is furthest from their mean direction."""
        if len(terms := terms_of(words)) < 3:
            raise InputError(f"the odd one out needs a list of three words or more, not {words!r}")
        units = unit_rows(self._directed(terms))
        return terms[int((units @ units.sum(axis=0)).argmin())]

    @cached_property
    def _known(self) -> KnownWords:
        return KnownWords(self.words, self.text, bool(self.settings.get("phrases")))

    @cached_property
    def _guesser(self) -> Letters | None:
        if self.letters is None and self.text is None:  # another tool's vectors
            return LookAlikes(self.words, self.vectors, self.counts)
        return self.letters

    @cached_property
    def _lengths(self) -> np.ndarray:
        return row_lengths(self.vectors)

    def _row(self, word: Word) -> int:
        if (row := self.row(word)) is not None:
            return row
        spelling = self.normalize(spelling_of(word))
        may_guess = self._guesser is not None and is_guessable(spelling)
        advice = "To build a vector from its spelling, use guess or --guess." * may_guess
        raise MissingWordError(word, spelling, self.words, advice)

    def _rows(self, words: Query) -> list[int]:
        return list(map(self._row, terms_of(words)))

    def _directed(self, terms: list[Any]) -> np.ndarray:
        """The terms' vectors, none of which may be zero."""
        if not terms:
            raise InputError("a query needs at least one word or vector")
        rows = np.empty((len(terms), self.dim), np.float32)
        for row, term in zip(rows, terms, strict=True):
            row[:] = self.vectors[self._row(term)] if is_word(term) else as_vector(term, self.dim)
            if not row.any():
                raise no_direction(term)
        return rows

    def _named(self, rows: list[int], cosines: list[float]) -> Neighbours:
        return list(zip(map(self.words.__getitem__, rows), cosines, strict=True))
