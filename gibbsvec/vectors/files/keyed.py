"""gensim's vectors: in memory, and as the pickles that it saves."""

import pickle
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gibbsvec.io.files import open_bytes, suffixes
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import from_arrays
from gibbsvec.vectors.files.fasttext import Subwords
from gibbsvec.vectors.files.trust import pickles_are_trusted

_PLAIN_CLASSES = {
    ("gensim.models.keyedvectors", "KeyedVectors"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    ("numpy._core.multiarray", "_reconstruct"),
    ("numpy.core.multiarray", "_reconstruct"),
}


def from_gensim(source: object, model: Any) -> Embedding:
    """The vectors of `KeyedVectors`, or of a model that has them as `.wv`."""
    keyed = getattr(model, "wv", model)
    if not hasattr(keyed, "index_to_key"):
        raise InputError(f"{source} holds a {type(model).__name__}, not word vectors")
    embedding = _from_keys(source, keyed.index_to_key, keyed.vectors)
    if not getattr(keyed, "bucket", 0):
        return embedding
    return replace(embedding, letters=Subwords(keyed.vectors_ngrams, keyed.min_n, keyed.max_n))


def read_pickle(path: Path) -> Embedding:
    """Read what gensim's `save` wrote. Unless it is a plain `.kv` file, that needs trust."""
    if not pickles_are_trusted.get():
        if suffixes(str(path))[0] == ".kv" and (embedding := read_plain_keyed(path)):
            return embedding
        raise InputError(
            f"{path} is a pickle, which can run any code when it is opened; if you trust where it "
            "came from, add --trust-pickle (in Python, trust_pickle=True)"
        )
    from gensim.utils import SaveLoad

    try:
        model = SaveLoad.load(str(path.absolute()))
    except MemoryError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path} needs {error.filename}, which gensim saved beside it") from None
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"gensim cannot load {path}: {type(error).__name__}: {error}") from None
    return from_gensim(path, model)


def read_plain_keyed(path: Path) -> Embedding | None:
    """Read `KeyedVectors` that lie whole in one file, running no code. Any other pickle is None."""
    with open_bytes(str(path)) as stream:
        try:
            state = _InertUnpickler(stream).load().state
            _, shape, dtype, is_by_column, data = state["vectors"].state
            if (dtype.arguments[0], dtype.state[1], type(data)) != ("f4", "<", bytes):
                return None
            vectors = np.frombuffer(data, "<f4").reshape(shape, order="F" if is_by_column else "C")
            keys = state["index_to_key"]
            if type(keys) is not list or not set(map(type, keys)) <= {str, int, type(None)}:
                return None
        except Exception:  # a damaged pickle can raise anything
            return None
    return _from_keys(path, keys, vectors.copy())


def write_keyed(embedding: Embedding, stream: BinaryIO) -> None:
    """Write `KeyedVectors` as one file. gensim's `save` would record the path and the machine."""
    pickle.dump(embedding.to_gensim(), stream, protocol=4)


def _from_keys(source: object, keys: list[Any], vectors: np.ndarray) -> Embedding:
    if None in keys and len(keys) == len(vectors):  # None marks spare room
        rows = [row for row, key in enumerate(keys) if key is not None]
        keys, vectors = [keys[row] for row in rows], vectors[rows]
    return from_arrays(source, map(str, keys), vectors)


class _InertUnpickler(pickle._Unpickler):
    """Imports and calls nothing: each class of a plain file becomes a record of what it was given.

    NumPy's own classes would not do, since a pickle can make them read any address. Nor would the
    unpickler written in C, which reserves as much memory as a file tells it to.
    """

    dispatch = {  # noqa: RUF012
        code: step
        for code, step in pickle._Unpickler.dispatch.items()
        if code != pickle.BYTEARRAY8[0]
    }

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in _PLAIN_CLASSES:
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")

        class Record:  # a new class each time, since a pickle can set a class's attributes
            def __init__(self, *arguments: Any) -> None:
                self.arguments = arguments

            def __setstate__(self, state: Any) -> None:
                self.state = state

        return Record
