"""Groups of text, and independent blocks dealt into a few folds."""

from dataclasses import dataclass

import numpy as np

FOLDS = 64  # more would cost time, and hardly steady a standard error


@dataclass(frozen=True)
class Groups:
    """Parts of a corpus, made of whole microstates."""

    of_microstates: np.ndarray  # each one's group, or -1 if it is in none
    count: int


def deal(keys: np.ndarray, n_folds: int, random: np.random.Generator) -> np.ndarray:
    """A fold for each block. Blocks with equal or close `keys` go to different folds."""
    order = np.lexsort((random.random(len(keys)), keys))
    return np.argsort(order) % n_folds
