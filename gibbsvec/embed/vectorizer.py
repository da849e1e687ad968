"""A scikit-learn transformer from texts to vectors."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gibbsvec.corpus.text.custom import tokenize_lines
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.pooling import mean_vectors


class TextVectorizer(TransformerMixin, BaseEstimator):
    """Turns each text into the mean of its words' vectors.

    With `vectors` (anything that `gibbsvec.load` takes), `fit` only loads them. Without, it trains
    on the texts it is given, and `options` are those of `gibbsvec.train`. Any of those can be set
    later, so a grid search can vary them. `normalize` scales each text's vector to length 1.

        make_pipeline(TextVectorizer(dim=50, min_count=2), LogisticRegression())
    """

    def __init__(self, vectors: Vectors | None = None, *, normalize: bool = False, **options: Any):
        self.vectors = vectors
        self.normalize = normalize
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"vectors": self.vectors, "normalize": self.normalize, **self._options}

    def set_params(self, **params: Any) -> Self:
        self.vectors = params.pop("vectors", self.vectors)
        self.normalize = params.pop("normalize", self.normalize)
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
        """Train on the texts `X`, or load the given vectors."""
        options = dict(self._options)
        trust_pickle = options.pop("trust_pickle", False)
        if self.vectors is None:
            from gibbsvec.embed.training import train

            self.embedding_ = train(iter(_texts(X)), **options)
        elif options:
            raise InputError(
                f"{next(iter(options))!r} is an option of training; drop it, or the vectors"
            )
        else:
            self.embedding_ = load(self.vectors, trust_pickle=trust_pickle)
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        """A float32 row for each text. A text with no known word gives zeros."""
        check_is_fitted(self)
        means = mean_vectors(self.embedding_, self._split(_texts(X)))
        return unit_rows(means) if self.normalize else means

    def _split(self, texts: list[str]) -> list[list[str]]:
        if (tokenizer := self._options.get("tokenizer")) is None:
            return self.embedding_.tokenize(texts)
        return [[word for line in tokenize_lines(tokenizer, t) for word in line] for t in texts]

    def fit_transform(self, X: Iterable[str], y: object = None) -> np.ndarray:
        texts = _texts(X)  # a generator can be read only once
        return self.fit(texts).transform(texts)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"textvectorizer{axis}" for axis in range(self.embedding_.dim)], object)


def _texts(texts: Any) -> list[str]:
    """Strings from an iterable, or from a table or an array of one column."""
    if isinstance(texts, str):
        raise InputError("expected several texts, not one string; put it in a list")
    if getattr(texts, "ndim", 1) == 2:
        if texts.shape[1] != 1:
            raise InputError(f"expected one column of texts, not {texts.shape[1]}")
        texts = np.asarray(texts)[:, 0]
    texts = list(texts)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"text {row} is {type(text).__name__}, not a string; drop or fill it")
    return texts
