"""The features of a pair of texts, from the features of each."""

from dataclasses import dataclass, replace
from itertools import combinations
from math import comb, sqrt

import numpy as np
from scipy import sparse

from gibbsvec.analysis.featurizers.protocol import Features, Matrix


def pair_features(*sides: Matrix) -> Matrix:
    """u, v, |u − v|, u · v by element, and the cosine, side by side, for each row of u and v.

    With more than two sides, each two of them give the last three. A zero vector has cosine 0.

    >>> pair_features(np.array([[3, 0]]), np.array([[3, 4]])).round(1)
    array([[3. , 0. , 3. , 4. , 0. , 4. , 9. , 0. , 0.6]], dtype=float32)
    """
    is_sparse = sparse.issparse(sides[0])
    convert = sparse.csr_array if is_sparse else np.asarray
    columns = [convert(side, dtype=np.float32) for side in sides]
    cosines = []
    for left, right in list(combinations(columns, 2)):
        product = left * right
        lengths = np.sqrt((left * left).sum(axis=1)) * np.sqrt((right * right).sum(axis=1))
        columns += [abs(left - right), product]
        cosines.append(product.sum(axis=1) / np.where(lengths > 0, lengths, 1))
    columns.append(convert(np.column_stack(cosines)))
    return sparse.hstack(columns, format="csr") if is_sparse else np.hstack(columns)


@dataclass(frozen=True, eq=False)
class PairRows:
    """Dense `pair_features`, made only for the rows that are asked for."""

    texts: Matrix  # a row for each text
    places: np.ndarray  # each pair's texts, as (pair, side)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.places), len(self.spreads)

    @property
    def spreads(self) -> np.ndarray:
        """What a probe scales each column's spread to. A cosine weighs as much as a whole vector.

        At the same spread as the rest, one penalty would shrink it along with a thousand others.
        """
        width, sides = self.texts.shape[1], self.places.shape[1]
        return np.repeat([1, sqrt(width)], [width * sides**2, comb(sides, 2)])

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return pair_features(*(self.texts[side] for side in self.places[rows].T))


def pair_up(features: Features, places: np.ndarray) -> Features:
    """Every view of single texts as a view of the pairs in `places`."""
    views = {
        view: pair_features(*(texts[side] for side in places.T))
        if sparse.issparse(texts)
        else PairRows(texts, places)
        for view, texts in features.views.items()
    }
    words = None if features.words is None else features.words[places].sum(1)
    return replace(features, views=views, words=words)
