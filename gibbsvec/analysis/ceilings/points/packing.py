"""Cheng and Cotterell's 2ε-packing and Theorem 2. A decoder can beat that figure."""

import numpy as np
from scipy.spatial import KDTree

from gibbsvec.analysis.ceilings.fano import fano_ceiling


def greedy_packing(
    points: np.ndarray, epsilon: float, tries: int = 100, seed: int = 0
) -> np.ndarray:
    """The most points at least 2ε apart that greedy choice finds in `tries` random orders."""
    random = np.random.default_rng(seed)
    return max((_pack(random.permutation(points), epsilon) for _ in range(tries)), key=len)


def nearest_packing_point(points: np.ndarray, packing: np.ndarray) -> np.ndarray:
    """The paper's quantizer: each point's bin J."""
    return KDTree(packing).query(points)[1]


def theorem_2_figure(entropy_bits: float, n_bins: int) -> float:
    """Theorem 1 applied to H(J|U) over packing bins, which the paper takes to bound ε-recovery.

    It is no ceiling: an answer within ε of a meaning can lie in another bin.
    """
    return fano_ceiling(entropy_bits, n_bins)


def _pack(free: np.ndarray, epsilon: float) -> np.ndarray:
    chosen = []
    while len(free):
        chosen.append(free[0].copy())
        offsets = free - free[0]
        free = free[np.einsum("ij,ij->i", offsets, offsets) >= (2 * epsilon) ** 2]
    return np.array(chosen)
