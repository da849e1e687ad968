"""Vectors from wherever they are."""

import os
from typing import Any

from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import from_arrays
from gibbsvec.vectors.files.formats import (
    read_vectors,
)
from gibbsvec.vectors.files.keyed import from_gensim
from gibbsvec.vectors.files.trust import trusting_pickles
from gibbsvec.vectors.model_folder import load_model

Vectors = Any
"""A path, an `Embedding`, gensim's `KeyedVectors` or a model with them, or (words, array)."""


def load(source: Vectors, *, trust_pickle: bool = False) -> Embedding:
    """Load a model folder or a vector file, or wrap vectors that are in memory.

    Files may be word2vec text or binary, GloVe, fastText, gensim or Parquet, compressed or not.
    A gensim model is a pickle, which can run code, so it opens only with `trust_pickle`.

    >>> load((["cat", "dog"], [[1, 0], [0, 1]]))
    <Embedding of 2 words in 2 dimensions>
    """
    if isinstance(source, Embedding):
        return source
    if isinstance(source, str | os.PathLike):
        path = as_path(source)
        if not path.exists():
            raise InputError(f"{path} does not exist; name a model folder or a vector file")
        with trusting_pickles(trust_pickle):
            return Embedding(*load_model(path)) if path.is_dir() else read_vectors(path)
    if isinstance(source, tuple) and len(source) == 2:
        return from_arrays("(words, array)", *source)
    if hasattr(getattr(source, "wv", source), "index_to_key"):
        return from_gensim(type(source).__name__, source)
    raise InputError(
        f"cannot take vectors from a {type(source).__name__}; give a path, an Embedding, "
        "KeyedVectors or (words, array)"
    )


def as_sources(given: Any) -> list[Any]:
    """A list or tuple of sources as a list, and one source, such as (words, array), in a list."""
    is_pair = isinstance(given, tuple) and len(given) == 2 and _is_matrix(given[1])
    return list(given) if isinstance(given, list | tuple) and not is_pair else [given]


def _is_matrix(value: Any) -> bool:
    return isinstance(value, list) or hasattr(value, "shape")
