"""Standard errors from leaving out one fold of text at a time."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit


@dataclass(frozen=True)
class Spread:
    """Standard errors, and the degrees of freedom of the t distributions that go with them."""

    error: np.ndarray
    freedom: np.ndarray

    def margin(self, level: float) -> np.ndarray:
        """How far an estimate may err in one direction, with the chance `level` of no further."""
        return self.error * stdtrit(self.freedom, level)

    def chance_above(self, excess: np.ndarray) -> np.ndarray:
        """The chance of an error this large and positive."""
        return stdtr(self.freedom, -excess / self.error.clip(min=1e-9))


def jackknife(moves: np.ndarray) -> Spread:
    """From how far an estimate moves as each fold, along the last axis, is left out.

    The degrees of freedom are Satterthwaite's, which are few when a few folds make most of the
    variance: with normal moves, 3 (Σ m²)² / Σ m⁴ − 2 is about their number.
    """
    squares = moves**2
    variance, movers = squares.sum(axis=-1), np.count_nonzero(squares > 1e-14, axis=-1)
    even = 3 * variance**2 / (squares**2).sum(axis=-1).clip(min=1e-60) - 2
    return Spread(np.sqrt(variance), np.minimum(even.clip(min=2), movers - 1).clip(min=1))
