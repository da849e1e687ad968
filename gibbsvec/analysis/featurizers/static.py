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
from gibbsvec.corpus.known.texts import WordCounts, count_words
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.tokenizer import tokenize
from gibbsvec.io.digests import digest, path_digest
from gibbsvec.io.outputs import as_path
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.loading import Vectors, load
from gibbsvec.vectors.pooling import fit_pooler

_RANDOM_DIM = 300


@dataclass
class WordVectors:
    """A text's word vectors, pooled as `Embedding.embed` does."""

    vectors: Vectors
    name: str
    pooling: str = "adapted"

    def fingerprint(self) -> str:
        return digest(self._checksum, self.pooling)

    @cached_property
    def _checksum(self) -> str:
        if isinstance(self.vectors, str | os.PathLike):
            return path_digest(as_path(self.vectors))
        embedding = load(self.vectors)
        parts = vars(embedding.letters) if embedding.letters else {}
        letters = [part for name, part in parts.items() if not name.startswith("_")]  # no caches
        arrays = embedding.vectors, embedding.counts
        return digest(embedding.words, *arrays, repr(embedding.text), *letters)

    def featurize(self, inputs: Inputs) -> Features:
        embedding = load(self.vectors)
        parts = [count_words(texts, embedding.matcher) for texts in inputs.parts()]
        known = sum(part.known.sum(axis=1) for part in parts)
        total = known + sum(part.unknown.sum(axis=1) for part in parts)
        pooled = np.hstack([_pooled(embedding, part, self.pooling) for part in parts])
        details = {"checksum": self._checksum, "words": len(embedding), "dim": embedding.dim}
        return Features({View(): pooled}, np.column_stack([known, total]).astype(int), details)


@dataclass
class RandomVectors:
    """Fixed random vectors, one for each word, pooled alike: identity with no similarity."""

    seed: int = 0
    name: str = "random"

    def fingerprint(self) -> str:
        return digest("random", self.seed, "adapted")

    def featurize(self, inputs: Inputs) -> Features:
        parts = [tokenize(texts, TextSettings()) for texts in inputs.parts()]
        counts = Counter(chain.from_iterable(chain(*parts)))
        words = sorted(counts)
        vectors = np.empty((len(words), _RANDOM_DIM), np.float32)
        for word, vector in zip(words, vectors, strict=True):
            vector[:] = np.random.default_rng([self.seed, *word.encode()]).normal(size=_RANDOM_DIM)
        embedding = Embedding(words, vectors, np.array([counts[word] for word in words]))
        pooled = [_pooled(embedding, count_words(part, embedding.matcher)) for part in parts]
        return Features({View(): np.hstack(pooled)})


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


def _pooled(embedding: Embedding, counts: WordCounts, pooling: str = "adapted") -> np.ndarray:
    """Equal bags of words stay equal to the last bit, which a matrix product does not promise."""
    pooler = fit_pooler(embedding, counts.known, pooling)
    means = pooler.means(counts)
    rows = means.view(np.dtype((np.void, means.strides[0]))).ravel()
    _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    return pooler.finish(means[firsts])[places]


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
