"""The plain mean of words' vectors."""

from collections.abc import Sequence

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding


def mean_vectors(embedding: Embedding, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """The mean vector of each list of words, as float32 rows."""
    if any(isinstance(text, str) for text in texts):
        raise InputError("mean_vectors takes lists of words; give texts to embedding.embed")
    return embedding.embed(texts, pooling="mean")
