"""Word vectors, ours or anyone's, and the questions that can be put to them."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError, UnknownWordError
from gibbsvec.vectors.lengths import row_lengths, unit_rows
from gibbsvec.vectors.model_folder import StoredModel, save_model
from gibbsvec.vectors.spelling import Letters

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from gibbsvec.corpus.known.matching import Matcher

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """One vector for each word, commonest word first."""

    words: list[str]
    vectors: np.ndarray  # float32, a row for each word
    counts: np.ndarray | None = None  # occurrences in the corpus
    text: TextSettings | None = None  # how the corpus was read; None for outside vectors
    letters: Letters | None = None  # builds vectors for unseen words
    settings: dict[str, Any] = field(default_factory=dict)  # what made it

    def __post_init__(self) -> None:
        if self.vectors.ndim != 2 or len(self.vectors) != len(self) or not self.vectors.size:
            raise InputError(f"{len(self)} words do not fit vectors of shape {self.vectors.shape}")

    def __repr__(self) -> str:
        return f"<Embedding of {len(self)} words in {self.dim} dimensions>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return self.row(word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        return self.vector(word)

    @property
    def dim(self) -> int:
        return self.vectors.shape[1]

    @property
    def index(self) -> Mapping[str, int]:
        """The row of each word, spelt exactly."""
        return self._known.index

    @cached_property
    def _known(self) -> KnownWords:
        return KnownWords(self.words, self.text, bool(self.settings.get("phrases")))

    @cached_property
    def matcher(self) -> Matcher:
        """The words, as `corpus.known.texts` searches them in many texts at once."""
        from gibbsvec.corpus.known.matching import Matcher

        return Matcher(self._known)

    def normalize(self, word: str) -> str:
        """`word` as the corpus would usually have spelt it. For outside vectors, in lower case."""
        return self._known.normalize(word)

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        """Split each text into words as the corpus was split, less any stop words.

        >>> model = Embedding(["e-mail", "New"], np.eye(2))
        >>> model.tokenize(["A new E-mail-only offer"])
        [['a', 'New', 'e-mail', 'only', 'offer']]
        """
        from gibbsvec.corpus.known.texts import split_texts

        return split_texts(texts, self.matcher)

    def row(self, word: str) -> int | None:
        """The row of `word` as spelt or else once normalised, or None."""
        if not isinstance(word, str):
            raise InputError(f"a word must be a string, not {type(word).__name__}")
        return self._known.row(word)

    def vector(self, word: str) -> np.ndarray:
        """The vector of `word`, built from its letters if it is not in the vocabulary."""
        if (row := self.row(word)) is not None:
            return self.vectors[row].copy()
        if self.letters is None:
            raise UnknownWordError(f"unknown word {word!r}: it is not in the vocabulary")
        if not (built := self.unseen_vectors([word])[0]).any():
            raise UnknownWordError(f"unknown word {word!r}: no word in the vocabulary resembles it")
        return built

    def unseen_vectors(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word from its letters alone, or zeros where they say nothing."""
        if self.letters is None:
            return np.zeros((len(words), self.dim), np.float32)
        return self.letters.build([self.normalize(word) for word in words])

    def similar(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """The `top` other words with the highest cosine to `word`."""
        return self._nearest([word], [1], top)

    def analogy(self, a: str, b: str, c: str, top: int = 10) -> list[tuple[str, float]]:
        """`a` is to `b` as `c` is to what? The other words nearest b − a + c (3CosAdd)."""
        return self._nearest([a, b, c], [-1, 1, 1], top)

    def _nearest(
        self, words: Sequence[str], signs: Sequence[int], top: int
    ) -> list[tuple[str, float]]:
        if top < 1:
            raise InputError(f"--top must be at least 1, not {top}")
        terms = unit_rows(np.array([self.vector(word) for word in words]))
        rows = [self.row(word) for word in words]
        for word, row, term in zip(words, rows, terms, strict=True):
            if not term.any():
                raise InputError(f"the vector of {word!r} is zero, so nothing is near it")
            if row is None:
                logger.info("%r is not in the vocabulary; using a vector from its letters", word)
        target = unit_rows(np.array([signs], np.float32) @ terms)[0]
        cosines = (self.vectors @ target / self._lengths).clip(-1, 1)
        wanted = min(top + len(rows), len(self))
        best = np.sort(np.argpartition(-cosines, wanted - 1)[:wanted])
        ranked = best[np.argsort(-cosines[best], kind="stable")]
        return [(self.words[row], float(cosines[row])) for row in ranked if row not in rows][:top]

    @cached_property
    def _lengths(self) -> np.ndarray:
        return row_lengths(self.vectors)

    def to_gensim(self) -> KeyedVectors:
        """A copy as gensim's `KeyedVectors`."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.dim)
        keyed.index_to_key, keyed.key_to_index = list(self.words), dict(self.index)
        keyed.vectors = np.array(self.vectors)
        if self.counts is not None:
            keyed.expandos["count"] = np.array(self.counts)
        return keyed

    def save(self, folder: StrPath) -> None:
        """Write a model folder, which `gibbsvec.load` reads."""
        save_model(StoredModel(*(getattr(self, name) for name in StoredModel._fields)), folder)
