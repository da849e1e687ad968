"""Fano's inequality as a ceiling on accuracy. It holds where the entropy is the true one."""

from math import log, log2

from scipy.optimize import brentq
from scipy.special import entr

from gibbsvec.runtime.errors import InputError

_ROUNDING_BITS = 1e-9


def fano_ceiling(entropy_bits: float, n_meanings: int) -> float:
    """The best possible accuracy among K = `n_meanings` classes when H(M|U) = `entropy_bits`.

    The largest p with H₂(p) + (1 − p) log₂(K − 1) ≥ H(M|U) (Cheng and Cotterell, Theorem 1).
    """
    return list_fano_ceiling(entropy_bits, n_meanings, 1)


def list_fano_ceiling(entropy_bits: float, n_cells: int, list_size: int) -> float:
    """The best possible chance that L = `list_size` guesses hold the true one of N = `n_cells`.

    The largest p with H₂(p) + p log₂L + (1 − p) log₂(N − L) ≥ H(J|U), where H(J|U) is
    `entropy_bits` (Duchi and Wainwright's distance-based form). It bounds recovery within ε when
    no ε-ball meets more than L cells.
    """
    if not (n_cells >= 1 and list_size >= 1):
        raise InputError(f"{n_cells} meanings and {list_size} guesses: each must be at least 1")
    if not -_ROUNDING_BITS <= entropy_bits <= log2(n_cells) + _ROUNDING_BITS:
        raise InputError(
            f"the entropy of {n_cells} meanings is 0 to {log2(n_cells)} bits, not {entropy_bits}"
        )
    if list_size >= n_cells or entropy_bits <= log2(list_size):
        return 1.0

    def spare_bits(p: float) -> float:
        binary = (entr(p) + entr(1 - p)) / log(2)
        return binary + p * log2(list_size) + (1 - p) * log2(n_cells - list_size) - entropy_bits

    chance = list_size / n_cells  # where `spare_bits` peaks; it falls from there to p = 1
    return brentq(spare_bits, chance, 1, xtol=1e-15) if spare_bits(chance) > 0 else chance


def unbounded_ceiling(
    entropy_bits: float, n_cells: int, outside: float, list_size: int = 1
) -> float:
    """A ceiling for countably many meanings, or for an unbounded space of them.

    Choose a part M′ of `n_cells` classes or cells that misses probability δ = `outside` at most,
    and give the entropy of its cell given the utterance and M ∈ M′. The ceiling is
    δ + (1 − δ) · (list Fano on M′). With one guess it sharpens Cheng and Cotterell's Corollary
    1.1; with a list it repairs their Corollary 2.1.
    """
    if not 0 <= outside <= 1:
        raise InputError(f"the probability outside the finite part is 0 to 1, not {outside}")
    return outside + (1 - outside) * list_fano_ceiling(entropy_bits, n_cells, list_size)
