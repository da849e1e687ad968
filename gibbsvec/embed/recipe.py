"""The constants of the default preset.

They are the same for every language and size of corpus. docs/training.md explains them, and
`benchmarks/ablation.py` measures what each one earns.
"""

from dataclasses import dataclass

import numpy as np

_FEWEST_CORE_ROWS = 8  # for each dimension, or the basis would only memorise its rows
_MOST_CORE_ROWS = 32_768  # more would cost memory, and hardly turn the basis


@dataclass(frozen=True)
class Recipe:
    """What is not the user's to choose."""

    # Counting
    window: int = 10
    subsample: float = 1e-4
    never_thinned: int = 200  # by default, words this rare are kept however small the corpus
    word_columns: int = 40_000
    common_words: int = 4_000  # the positions' columns; they also give the first basis and centre
    position_reach: int = 2

    # Normalising; count/weighting.py has the formula.
    word_knee: float = 16.0  # that of the positions is 1
    cutoff: float = 0.125
    prior: float = 0.004  # added to each pair's expected count
    smoothing: float = 0.75  # column marginals are raised to this power
    position_share: float = 0.5  # norm of the positions' cells, relative to the words'

    # Projecting
    reliable_count: float = 25  # a word seen this often has a vector that is half signal
    damping: float = 1.0  # project/damping.py has the formula
    singular_power: float = 0.5

    # Sharing letters; letters/blending.py has the formula.
    unrelated_cosine: float = 0.08
    related_cosine: float = 0.33
    rule_prior: float = 3
    pooling_count: float = 75
    steady_words: int = 5_000
    offset_length: float = 0.24
    base_offset: float = 0.35

    def core_rows(self, counts: np.ndarray, dim: int) -> int:
        """How many of the commonest words the basis is fitted to: those that are reliable."""
        reliable = int(np.count_nonzero(counts >= self.reliable_count))
        return min(max(reliable, _FEWEST_CORE_ROWS * dim), _MOST_CORE_ROWS, len(counts))


RECIPE = Recipe()
