"""How the vectors v of a text's words make the text's vector.

    text = (Σ w v / Σ w) · (C + c)^(−1/2)        w = ln(1 + 1 / (10 p))        C = Σ q w² vᵀv

A word makes up the share p of the vectors' corpus, so w is its inverse document frequency among
sentences of ten words. It makes up the share q of the texts at hand, so C is the second moment that
they would have if their words were drawn at random. Whitening by C evens out what all the texts
share, whereas whitening by the texts themselves would remove their topics too.

The floor c keeps empty directions from growing. It is C's mean eigenvalue times 0.05 + dim / words,
since whitening would make the words of a small vocabulary all unlike.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.query.ranking import highest

_SENTENCE_WORDS = 10
_FLOOR = 0.05
_COMMON_WORDS = 10_000  # the rest hardly change C
_ZIPF_OFFSET = 2.7  # p ∝ 1 / (rank + 2.7), as in Mandelbrot's law
_MOST_DIMENSIONS = 8192


class Weighting:
    """Each word's weight w, and the matrices that whiten weighted means."""

    def __init__(
        self, words: Sequence[str], vectors: np.ndarray, counts: np.ndarray | None
    ) -> None:
        if vectors.shape[1] > _MOST_DIMENSIONS:
            raise InputError(
                f"vectors of over {_MOST_DIMENSIONS:,} dimensions cannot be whitened; "
                "use --pooling mean"
            )
        self._vectors, self._shares = vectors, _shares(words, counts)
        self.weights = np.log1p(1 / (_SENTENCE_WORDS * self._shares)).astype(np.float32)

    @cached_property
    def fixed(self) -> np.ndarray:
        """The whitening for q = p."""
        return self.adapted(self._shares, 0)

    def adapted(self, shares: np.ndarray, say: float) -> np.ndarray:
        """The whitening for q = say · shares + (1 − say) · p."""
        shares = say * shares + (1 - say) * self._shares
        rows = np.sort(highest(shares, _COMMON_WORDS))
        terms = self._vectors[rows].astype(np.float32, copy=False)
        terms *= (self.weights[rows] * np.sqrt(shares[rows], dtype=np.float32))[:, None]
        values, axes = np.linalg.eigh((terms.T @ terms).astype(np.float64))
        floor = _FLOOR + len(values) / len(shares)
        return (axes * (values / (values.mean() or 1) + floor) ** -0.5 @ axes.T).astype(np.float32)


def _shares(words: Sequence[str], counts: np.ndarray | None) -> np.ndarray:
    """Vector files have no counts, but list the commonest words first, unless they are sorted."""
    if counts is not None and counts.any():
        sizes = counts.clip(1).astype(np.float64)
    elif all(word <= after for word, after in pairwise(words)):
        sizes = np.ones(len(words))
    else:
        sizes = 1 / (np.arange(1, len(words) + 1) + _ZIPF_OFFSET)
    return sizes / sizes.sum()
