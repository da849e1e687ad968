"""Families that know words but not their order in full: word vectors, TF-IDF, random vectors.

Marked text gives two blocks side by side: the marked words, and the rest.
"""

import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from scipy import sparse

from gibbsvec.analysis.featurizers.protocol import Features, Inputs, View
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.tokenizer import tokenize
from gibbsvec.io.digests import digest, path_digest
from gibbsvec.io.outputs import as_path
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.pooling import mean_vectors

_RANDOM_DIM = 300


@dataclass
class WordVectors:
    """The mean of a text's word vectors."""

    vectors: Vectors
    name: str

    def fingerprint(self) -> str:
        return self._checksum

    @cached_property
    def _checksum(self) -> str:
        if isinstance(self.vectors, str | os.PathLike):
            return path_digest(as_path(self.vectors))
        embedding = load(self.vectors)
        parts = vars(embedding.letters) if embedding.letters else {}
        letters = [part for name, part in parts.items() if not name.startswith("_")]  # no caches
        return digest(embedding.words, embedding.vectors, repr(embedding.text), *letters)

    def featurize(self, inputs: Inputs) -> Features:
        embedding = load(self.vectors)
        parts = [embedding.tokenize(texts) for texts in inputs.parts()]
        known = {word for word in set(chain.from_iterable(chain(*parts))) if word in embedding}
        whole = (list(chain(*pieces)) for pieces in zip(*parts, strict=True))
        words = np.array([(sum(map(known.__contains__, text)), len(text)) for text in whole])
        details = {"checksum": self._checksum, "words": len(embedding), "dim": embedding.dim}
        return Features({View(): _means(embedding, parts)}, words, details)


@dataclass
class RandomVectors:
    """The mean of fixed random vectors, one for each word: identity with no similarity."""

    seed: int = 0
    name: str = "random"

    def fingerprint(self) -> str:
        return digest("random", self.seed)

    def featurize(self, inputs: Inputs) -> Features:
        parts = [tokenize(texts, TextSettings()) for texts in inputs.parts()]
        words = sorted(set(chain.from_iterable(chain(*parts))))
        vectors = np.empty((len(words), _RANDOM_DIM), np.float32)
        for word, vector in zip(words, vectors, strict=True):
            vector[:] = np.random.default_rng([self.seed, *word.encode()]).normal(size=_RANDOM_DIM)
        return Features({View(): _means(Embedding(words, vectors), parts)})


@dataclass
class Tfidf:
    """TF-IDF of words, and of word pairs found in two texts or more. It sees no meanings."""

    name: str = "tfidf"

    def fingerprint(self) -> str:
        return "tfidf"

    def featurize(self, inputs: Inputs) -> Features:
        utterances, *rest = (tokenize(texts, TextSettings()) for texts in inputs.parts())
        blocks = [_tfidf(terms) for terms in (_with_pairs(utterances), *rest)]
        matrix = sparse.csr_array(sparse.hstack(blocks))
        return Features({View(): matrix}, details={"dim": matrix.shape[1]})


def _means(embedding: Embedding, parts: list[list[list[str]]]) -> np.ndarray:
    return np.hstack([mean_vectors(embedding, texts) for texts in parts])


def _with_pairs(texts: list[list[str]]) -> list[list[str]]:
    pairs = [list(map(" ".join, pairwise(words))) for words in texts]
    found_in = Counter(chain.from_iterable(map(set, pairs)))
    return [
        words + [pair for pair in own if found_in[pair] > 1]
        for words, own in zip(texts, pairs, strict=True)
    ]


def _tfidf(texts: list[list[str]]) -> sparse.spmatrix:
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(texts):
        return sparse.csr_matrix((len(texts), 1), dtype=np.float32)
    # Sorted terms make equal bags of words equal to the last bit.
    return TfidfVectorizer(analyzer=sorted, dtype=np.float32).fit_transform(texts)
