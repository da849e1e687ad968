"""The axes of grammatical form, found without spelling.

A word's nearest neighbour is often another form of it, so the differences between such pairs vary
most along a few axes: in English, number, tense and verb against noun. Stretching those keeps the
forms apart, which is otherwise the work of the letters' offsets.
"""

import numpy as np

from gibbsvec.embed.project.core import STEP
from gibbsvec.execution.executor import Executor

_ROWS_IN_TASK = 512


def form_axes(vectors: np.ndarray, n_axes: int, executor: Executor) -> np.ndarray:
    """Orthonormal columns along which unit `vectors` differ most from their nearest neighbours."""
    shared = executor.share(vectors)
    tasks = [(shared, first) for first in range(0, len(vectors), _ROWS_IN_TASK)]
    scatter = sum(executor.collect(STEP, _scatter, tasks), np.zeros(2 * vectors.shape[1:]))
    return np.linalg.eigh(scatter)[1][:, -n_axes:].astype(np.float32)


def _scatter(vectors: np.ndarray, first: int) -> np.ndarray:
    own = vectors[first : first + _ROWS_IN_TASK]
    cosines = own @ vectors.T
    np.fill_diagonal(cosines[:, first:], -2)
    differences = own - vectors[cosines.argmax(axis=1)]
    return differences.T @ differences
