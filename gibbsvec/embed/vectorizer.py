"""A scikit-learn transformer from texts to vectors."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gibbsvec.corpus.known.texts import WordCounts, count_words
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.pooling import check_pooling, fit_pooler, warn_of_zeros
from gibbsvec.vectors.query.terms import listed_texts

_OWN = ("vectors", "pooling", "normalize")


class TextVectorizer(TransformerMixin, BaseEstimator):
    """Turns each text into a vector, as `Embedding.embed` does, but adapts only in `fit`.

    With `vectors` (anything that `gibbsvec.load` takes), `fit` loads them. Without, it trains on
    the texts it is given, and `options` are those of `gibbsvec.train`. Any of those can be set
    later, so a grid search can vary them. `tokenizer` serves in both cases.

    >>> vectorizer = TextVectorizer((["cat", "dog"], np.eye(2)), pooling="mean")
    >>> vectorizer.fit_transform(["The cat", "cat and dog"]).tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """

    def __init__(
        self,
        vectors: Vectors | None = None,
        *,
        pooling: str = "adapted",
        normalize: bool | None = None,
        **options: Any,
    ):
        self.vectors = vectors
        self.pooling = pooling
        self.normalize = normalize
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OWN} | self._options

    def set_params(self, **params: Any) -> Self:
        for name in _OWN:
            setattr(self, name, params.pop(name, getattr(self, name)))
        self._options = self._options | params
        return self

    def __sklearn_clone__(self) -> Self:
        # The default would copy the vectors for every fit of a search. Nothing here changes them.
        clone = type(self)(**self.get_params())
        if hasattr(self, "_sklearn_output_config"):  # what set_output chose
            clone._sklearn_output_config = dict(self._sklearn_output_config)
        return clone

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        """Train on the texts `X` or load the given vectors, and adapt the pooling to `X`."""
        texts = _texts(X)
        self._find_vectors(texts)
        known = self._count(texts).known if self.pooling == "adapted" else None
        self.pooler_ = fit_pooler(self.embedding_, known, self.pooling)
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """A float32 row for each text, whatever the others. One with no known word gives zeros."""
        check_is_fitted(self)
        return self._pool(self._count(_texts(X)))

    def fit_transform(self, X: Iterable[str], y: object = None) -> np.ndarray:
        # This must not call `transform` on a list, whose pandas output would lack the index of `X`.
        self._find_vectors(texts := _texts(X))
        counts = self._count(texts)
        self.pooler_ = fit_pooler(self.embedding_, counts.known, self.pooling)
        return self._pool(counts)

    def _find_vectors(self, texts: list[Any]) -> None:
        check_pooling(self.pooling)
        options = dict(self._options)
        trust_pickle, tokenizer = options.pop("trust_pickle", False), options.pop("tokenizer", None)
        if self.vectors is None:
            from gibbsvec.embed.training import train

            self.embedding_ = train(iter(texts), tokenizer=tokenizer, **options)
        elif options:
            raise InputError(
                f"{next(iter(options))!r} is an option of training; drop it, or the vectors"
            )
        else:
            self.embedding_ = load(self.vectors, trust_pickle=trust_pickle)

    def _count(self, texts: list[Any]) -> WordCounts:
        return count_words(texts, self.embedding_.matcher, self._options.get("tokenizer"))

    def _pool(self, counts: WordCounts) -> np.ndarray:
        warn_of_zeros(counts.without_known_words, counts.known.shape[0])
        return self.pooler_.pool(counts, self.normalize)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"textvectorizer{axis}" for axis in range(self.embedding_.dim)], object)


def _texts(texts: Any) -> list[Any]:
    if isinstance(texts, str):
        raise InputError("expected several texts, not one string; put it in a list")
    return listed_texts(texts)
