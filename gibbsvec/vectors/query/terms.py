"""What a caller may give as a word, a query or some texts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeGuard

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.query.guessing import Guess

Word = str | int
"""An integer stands for its decimal spelling."""

Query = Word | Guess | np.ndarray | Iterable[Any]
"""A word, a guess or a vector of floats; or several of those."""

_CANCELLED = 1e-5  # the length below which a sum of unit vectors is only rounding


def is_word(term: Any) -> TypeGuard[Word]:
    return isinstance(term, str | int | np.integer) and not isinstance(term, bool)


def spelling_of(word: Word) -> str:
    if not is_word(word):
        raise InputError(f"a word must be a string or an integer, not {type(word).__name__}")
    return word if isinstance(word, str) else str(int(word))


def terms_of(query: Query) -> list[Any]:
    """The words and vectors of a query. Floats make up a vector, and integers are words."""
    if is_word(query) or isinstance(query, Guess):
        return [query]
    if isinstance(query, np.ndarray) and query.ndim == 1 and query.dtype.kind == "f":
        return [query]
    if not isinstance(query, Iterable) or isinstance(query, bytes | Mapping):
        raise InputError(f"expected words, integers or a vector, not {query!r:.60}")
    terms = list(query.tolist() if hasattr(query, "tolist") else query)
    return [terms] if any(isinstance(term, float | np.floating) for term in terms) else terms


def as_vector(term: Any, dim: int) -> np.ndarray:
    try:
        vector = np.asarray(term, np.float32)
    except (TypeError, ValueError):
        raise InputError(f"expected a word or a vector, not {term!r:.60}") from None
    if vector.shape != (dim,) or not np.isfinite(vector).all():
        raise InputError(f"expected a word, or a vector of {dim} finite floats, not {term!r:.60}")
    return vector


def combined(added: np.ndarray, subtracted: np.ndarray) -> np.ndarray:
    """The direction of a sum of unit vectors."""
    total = added.sum(axis=0) - subtracted.sum(axis=0)
    if (length := np.sqrt(total @ total)) < _CANCELLED:
        raise InputError("the query's words cancel out, so nothing is near it")
    return total / length


def no_direction(term: Any) -> InputError:
    name = f"the vector of {term!r}" if is_word(term) else "the query's vector"
    return InputError(f"{name} is zero, so nothing is near it")


def listed_texts(texts: Any) -> Any:
    """Strings or lists of words, from one string, an iterable, or a table of one column."""
    if isinstance(texts, str):
        return [texts]
    are_ids = isinstance(texts, np.ndarray) and texts.dtype.kind in "iu"
    if getattr(texts, "ndim", 1) == 2 and not are_ids:
        if texts.shape[1] != 1:
            raise InputError(f"expected one column of texts, not {texts.shape[1]}")
        texts = np.asarray(texts)[:, 0]
    if not isinstance(texts, Iterable) or isinstance(texts, bytes | Mapping):
        raise InputError(f"expected some texts, not {type(texts).__name__}")
    texts = texts.to_pylist() if hasattr(texts, "to_pylist") else list(texts)
    return texts if set(map(type, texts)) <= {str} else list(_checked(texts))


def _checked(texts: list[Any]) -> Iterator[Any]:
    from gibbsvec.corpus.read.given import joined

    for row, text in enumerate(texts):
        if isinstance(text, str):
            yield text
        elif isinstance(text, Iterable) and not isinstance(text, bytes | Mapping):
            yield joined(text, are_ids=True).split("\0")
        else:
            raise InputError(f"text {row} is {type(text).__name__}, not a string; drop or fill it")
