"""What gensim reads best: its own pickles, and fastText's binary models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import from_arrays


@dataclass(frozen=True)
class _Subwords:
    """fastText's vectors for unseen words."""

    keyed: Any

    def build(self, words: Sequence[str]) -> np.ndarray:
        built = np.zeros((len(words), self.keyed.vector_size), np.float32)
        for row, word in enumerate(words):
            if len(word) + 2 >= self.keyed.min_n:  # with its two end marks, it has an n-gram
                built[row] = self.keyed.get_vector(word)
        return built


def from_gensim(source: object, model: Any) -> Embedding:
    """The vectors of `KeyedVectors`, or of a model that has them as `.wv`."""
    keyed = getattr(model, "wv", model)
    if not hasattr(keyed, "index_to_key"):
        raise InputError(f"{source} holds a {type(model).__name__}, not word vectors")
    keys = keyed.index_to_key
    rows = [row for row, key in enumerate(keys) if key is not None]  # None marks spare room
    vectors = keyed.vectors if len(rows) == len(keys) else keyed.vectors[rows]
    embedding = from_arrays(source, (str(keys[row]) for row in rows), vectors)
    return (
        replace(embedding, letters=_Subwords(keyed)) if getattr(keyed, "bucket", 0) else embedding
    )


def read_pickle(path: Path) -> Embedding:
    """Read what gensim's `save` wrote. Like any pickle, it can run code."""
    from gensim.utils import SaveLoad

    try:
        model = SaveLoad.load(str(path.absolute()))
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"gensim cannot load {path}: {type(error).__name__}: {error}") from None
    return from_gensim(path, model)


def read_fasttext(path: Path) -> Embedding:
    from gensim.models.fasttext import load_facebook_vectors

    try:
        keyed = load_facebook_vectors(str(path.absolute()))
    except Exception as error:  # gensim reports damage by assertions and low-level errors
        raise InputError(
            f"{path} is neither a word2vec file nor a whole, unsupervised fastText model "
            f"({type(error).__name__}: {error})"
        ) from None
    return from_gensim(path, keyed)


def write_keyed(embedding: Embedding, stream: BinaryIO) -> None:
    """Write `KeyedVectors` as one file."""
    embedding.to_gensim().save(stream)
