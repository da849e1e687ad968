"""The highest of many scores."""

from numbers import Integral

import numpy as np

from gibbsvec.runtime.errors import InputError

_GROUP = 64


def check_top(top: int) -> None:
    if not isinstance(top, Integral):
        raise InputError(f"top must be a whole number, not {top!r}; put several words in one list")
    if top < 1:
        raise InputError(f"--top must be at least 1, not {top}")


def highest(scores: np.ndarray, top: int) -> np.ndarray:
    """The places of the `top` highest scores, highest first. Of equal ones, the earlier leads.

    >>> highest(np.array([0.2, 0.9, 0.2, 0.1]), 3).tolist()
    [1, 0, 2]
    """
    floor, groups = -np.inf, len(scores) // _GROUP
    if groups > top:  # at least `top` scores reach the best of the `top`-th best group
        bests = scores[: groups * _GROUP].reshape(_GROUP, groups).max(axis=0)
        floor = np.partition(bests, -top)[-top]
    places = (scores >= floor).nonzero()[0]
    return places[(-scores[places]).argsort(kind="stable")[:top]]
