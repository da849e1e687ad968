"""Vectors from wherever they are, and out to other tools' files."""

import os
import re
from functools import partial
from typing import Any

from gibbsvec.io.files import suffixes
from gibbsvec.io.outputs import StrPath, as_path, check_file, writing_file
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import from_arrays
from gibbsvec.vectors.files.formats import (
    Format,
    choose_writer,
    export_format,
    is_whole,
    read_vectors,
)
from gibbsvec.vectors.files.keyed import from_gensim
from gibbsvec.vectors.files.trust import trusting_pickles
from gibbsvec.vectors.model_folder import load_model

Vectors = Any
"""A path, an `Embedding`, gensim's `KeyedVectors` or a model with them, or (words, array)."""

_ENDS_A_WORD = re.compile(r"[ \t\n\r\v\f]|\A\Z")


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


def export(vectors: Vectors, path: StrPath, *, trust_pickle: bool = False) -> None:
    """Write vectors in the format that the extension names: .bin, .vec, .kv or .parquet.

    The first three may be followed by .gz, .bz2, .xz or .zst.
    """
    import smart_open

    path = as_path(path)
    format = export_format(path)
    source = as_path(vectors) if isinstance(vectors, str | os.PathLike) else None
    if source and source.exists() and path.exists() and path.samefile(source):
        raise InputError(f"{path} is the file being exported; choose another name")
    check_file(path, format.value, partial(is_whole, format))
    embedding, compression = load(vectors, trust_pickle=trust_pickle), suffixes(str(path))[1]
    if format in (Format.BINARY, Format.TEXT):
        for word in filter(_ENDS_A_WORD.search, embedding.words):
            raise InputError(
                f"word2vec's formats cannot hold the word {word!r}, since they end a word at a "
                "space; export to .parquet or .kv"
            )
    with (
        writing_file(path) as draft,
        smart_open.open(draft, "wb", compression=compression or "disable") as stream,
    ):
        choose_writer(format)(embedding, stream)
