"""A text's vector as the mean of its words' vectors."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
from scipy import sparse

from gibbsvec.embed.embedding import Embedding
from gibbsvec.runtime.errors import InputError, UnknownWordError


def mean_vectors(embedding: Embedding, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """The mean vector of each list of words, as float32 rows.

    A word outside the vocabulary is built from its letters where `embedding` can, and is left out
    otherwise. A list with no vector at all gives zeros. Word order does not change any bit.
    """
    if any(isinstance(text, str) for text in texts):
        raise InputError("mean_vectors takes lists of words; split texts with embedding.tokenize")
    words = sorted(set(chain.from_iterable(texts)))
    vectors = np.zeros((len(words), embedding.dim), np.float32)
    known = np.zeros(len(words), np.float32)
    for column, word in enumerate(words):
        with suppress(UnknownWordError):
            vectors[column] = embedding.vector(word)
            known[column] = 1
    columns = {word: column for column, word in enumerate(words)}
    tokens = np.fromiter(map(columns.__getitem__, chain.from_iterable(texts)), np.int32)
    starts = np.cumsum([0, *map(len, texts)])
    counts = sparse.csr_array((known[tokens], tokens, starts), shape=(len(texts), len(words)))
    counts.sum_duplicates()
    means = counts @ vectors
    means /= np.maximum(counts.sum(axis=1), 1)[:, None]
    return means
