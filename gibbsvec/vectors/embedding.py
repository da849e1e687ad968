"""Word vectors, ours or anyone's, with what they make of texts. `WordSpace` has the queries."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.io.outputs import StrPath
from gibbsvec.vectors.model_folder import StoredModel, save_model
from gibbsvec.vectors.pooling import fit_pooler, warn_of_zeros
from gibbsvec.vectors.query.space import WordSpace
from gibbsvec.vectors.query.terms import listed_texts
from gibbsvec.vectors.weighting import Weighting

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from gibbsvec.corpus.known.matching import Matcher
    from gibbsvec.corpus.known.texts import Texts
    from gibbsvec.corpus.text.custom import Tokenizer


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(WordSpace):
    """One vector for each word, commonest word first.

    >>> model = Embedding(["cat", "dog", "car"], np.array([[1, 0], [0.8, 0.6], [0, 1]]))
    >>> [word for word, _ in model.similar("cat")], model.odd_one_out(["cat", "dog", "car"])
    (['dog', 'car'], 'car')
    >>> round(model.similarity("cat", "dog"), 2), model[["cat", "car"]].shape
    (0.8, (2, 2))
    """

    def __repr__(self) -> str:
        return f"<Embedding of {len(self)} words in {self.dim} dimensions>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in StoredModel._fields}  # no caches

    @cached_property
    def matcher(self) -> Matcher:
        """The words, as `corpus.known.texts` searches them in many texts at once."""
        from gibbsvec.corpus.known.matching import Matcher

        return Matcher(self._known)

    def tokenize(self, texts: Iterable[str]) -> list[list[str]]:
        """Split each text into words as the corpus was split, less any stop words.

        >>> model = Embedding(["e-mail", "New"], np.eye(2))
        >>> model.tokenize(["A new E-mail-only offer"])
        [['a', 'New', 'e-mail', 'only', 'offer']]
        """
        from gibbsvec.corpus.known.texts import split_texts

        return split_texts(texts, self.matcher)

    def unseen_vectors(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word from its letters alone, or zeros where they say nothing."""
        if self.letters is None:
            return np.zeros((len(words), self.dim), np.float32)
        return self.letters.build([self.normalize(word) for word in words])

    def embed(
        self,
        texts: Texts,
        *,
        pooling: str = "adapted",
        normalize: bool | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> np.ndarray:
        """A float32 row for each text or list of words. One string gives one vector.

        `pooling` is "adapted" to the texts, where there are over 256; "fixed", so that a text's
        vector depends on no other; or the plain "mean". By default, all but that have length 1.

        >>> Embedding(["cat", "dog"], np.eye(2)).embed(["Cat!", "cat dog"], pooling="mean").tolist()
        [[1.0, 0.0], [0.5, 0.5]]
        """
        from gibbsvec.corpus.known.texts import count_words

        counts = count_words(listed_texts(texts), self.matcher, tokenizer)
        pooled = fit_pooler(self, counts.known, pooling).pool(counts, normalize)
        warn_of_zeros(counts.without_known_words, len(pooled))
        return pooled[0] if isinstance(texts, str) else pooled

    @cached_property
    def weighting(self) -> Weighting:
        """The words' weights in a text, and the whitening."""
        return Weighting(self.words, self.vectors, self.counts)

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
