"""A text's vector as the mean of its words' vectors."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding


def mean_vectors(embedding: Embedding, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """The mean vector of each list of words, as float32 rows.

    A word outside the vocabulary is built from its letters where `embedding` can, and is left out
    otherwise. A list with no vector at all gives zeros. Word order does not change any bit.
    """
    if any(isinstance(text, str) for text in texts):
        raise InputError("mean_vectors takes lists of words; split texts with embedding.tokenize")
    words = sorted(set(chain.from_iterable(texts)))
    rows = np.array([-1 if row is None else row for row in map(embedding.row, words)], np.int64)
    vectors, unseen = embedding.vectors[rows], np.flatnonzero(rows < 0)
    vectors[unseen] = embedding.unseen_vectors([words[column] for column in unseen])
    known = ((rows >= 0) | vectors.any(axis=1)).astype(np.float32)
    columns = {word: column for column, word in enumerate(words)}
    tokens = np.fromiter(map(columns.__getitem__, chain.from_iterable(texts)), np.int32)
    starts = np.cumsum([0, *map(len, texts)])
    counts = sparse.csr_array((known[tokens], tokens, starts), shape=(len(texts), len(words)))
    counts.sum_duplicates()
    means = counts @ vectors
    means /= np.maximum(counts.sum(axis=1), 1)[:, None]
    return means
