"""An estimate of the best accuracy for texts that have one label each, where no bound exists."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from gibbsvec.analysis.ceilings.codes import code_count
from gibbsvec.analysis.ceilings.sample import Sample, make_sample
from gibbsvec.runtime.errors import InputError

_MOST_TEXTS = 20_000
_OPENING, _MOST_CHARACTERS = 1000, 4_000_000  # of a text, and of all, that TF-IDF is given
_MOST_QUERIES = 2_500  # which gives the accuracy to about one point
_BLOCK = 250
_TIE = 1e-6  # of the mean squared length, which covers float32's rounding


@dataclass(frozen=True)
class NeighbourEstimate:
    """With ever more texts, the best accuracy on these features would lie from `low` to `high`.

    With a finite table, or with features that miss something, it can be well above `high`.
    """

    low: float
    """How often a text's nearest neighbour has its label."""
    high: float
    texts: int
    """How many texts the neighbours were sought among."""


def neighbour_estimate(features: Any, labels: Any, seed: int = 0) -> NeighbourEstimate:
    """Estimate the best accuracy from each text's nearest other text, by Euclidean distance.

    `features` is a dense or sparse matrix. `labels` has a class for each of its rows, or is a
    `Sample` whose utterance codes are rows. If the neighbour errs with probability R among K
    classes, the least error is at least (1 − 1/K)(1 − √(1 − R / (1 − 1/K))) (Cover and Hart 1967).

    >>> estimate = neighbour_estimate([[0], [1], [10], [11], [20], [21]], list("aabbab"))
    >>> round(estimate.low, 2), round(estimate.high, 2)
    (0.67, 0.79)
    """
    sample = labels if isinstance(labels, Sample) else make_sample(np.arange(len(labels)), labels)
    features = features if hasattr(features, "shape") else np.asarray(features)
    if sample.points is not None:
        raise InputError("the nearest-neighbour estimate is for classes, not for points")
    if len(features.shape) != 2 or features.shape[0] != code_count(sample.utterances):
        raise InputError(
            f"the features must be a matrix with a row for each of the "
            f"{code_count(sample.utterances):,} texts, not of shape {features.shape}"
        )
    texts = _some_texts(sample, _MOST_TEXTS, seed)
    if len(texts) < 2:
        raise InputError("the nearest-neighbour estimate needs two texts or more")
    return _estimate(_rows(features, texts), sample, texts, seed)


def tfidf_estimate(sample: Sample, seed: int) -> NeighbourEstimate | None:
    """`neighbour_estimate` on the utterances' words, unless no two of them share a word."""
    from gibbsvec.analysis.featurizers.protocol import Inputs, View
    from gibbsvec.analysis.featurizers.static import Tfidf

    assert sample.utterance_labels is not None
    openings = pc.utf8_slice_codeunits(sample.utterance_labels.fill_null(""), 0, _OPENING)
    length = pc.mean(pc.utf8_length(openings)).as_py() + 1
    texts = _some_texts(sample, min(_MOST_TEXTS, int(_MOST_CHARACTERS / length)), seed)
    inputs = Inputs(openings.take(texts).to_pylist())
    features = sparse.csr_array(Tfidf().featurize(inputs).views[View()])
    if np.bincount(features.indices).max(initial=0) < 2:
        return None
    return _estimate(features, sample, texts, seed)


def _some_texts(sample: Sample, most: int, seed: int) -> np.ndarray:
    observed = np.flatnonzero(sample.utterance_counts())
    return np.sort(np.random.default_rng(seed).permutation(observed)[:most])


def _rows(features: Any, texts: np.ndarray) -> Any:
    if sparse.issparse(features):
        rows = sparse.csr_array(features)[texts].astype(np.float32)
    else:
        rows = np.asarray(getattr(features, "iloc", features)[texts], np.float64)
        rows = (rows - rows.mean(axis=0)).astype(np.float32)
    if not np.isfinite(rows.sum()):
        raise InputError("the features hold a missing, NaN or infinite value")
    return rows


def _estimate(features: Any, sample: Sample, texts: np.ndarray, seed: int) -> NeighbourEstimate:
    counts = sparse.csr_array((sample.counts, (sample.utterances, sample.meanings)))[texts]
    sizes = counts.sum(axis=1)
    shares = sparse.csr_array(counts / sizes[:, None])
    squares = (features * features).sum(axis=1)
    queries = np.random.default_rng(seed).permutation(len(texts))[:_MOST_QUERIES]
    columns = features.T.tocsr() if sparse.issparse(features) else features.T
    hits = []
    for block in np.array_split(queries, -(-len(queries) // _BLOCK)):
        products = features[block] @ columns
        distances = squares - 2 * (products.toarray() if sparse.issparse(products) else products)
        distances[:, squares == 0] += sparse.issparse(features)  # a text of no words is near none
        distances[np.arange(len(block)), block] = np.inf
        nearest = sparse.csr_array(
            distances <= distances.min(axis=1)[:, None] + _TIE * squares.mean()
        )
        hits.append(((nearest @ shares) * shares[block]).sum(axis=1) / nearest.sum(axis=1))
    accuracy = float(np.average(np.concatenate(hits), weights=sizes[queries]))
    guessing = 1 - 1 / np.count_nonzero(counts.sum(axis=0))
    least_error = guessing * (1 - sqrt(max(1 - (1 - accuracy) / guessing, 0))) if guessing else 0.0
    return NeighbourEstimate(accuracy, float(1 - least_error), len(texts))
