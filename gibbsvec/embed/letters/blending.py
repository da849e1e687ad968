"""The letters species: words that share a stem pool their evidence.

A rule such as → -ness is trusted as far as its pairs already have similar vectors (after Soricut
and Och 2015), so "sad" and "sadness" inform each other while "car" and "card" do not. A word's new
vector is the direction of

    W_j + Σ_i w_ij · (W_i ± stretch · offset_rule) / (r_j · (prior + Σ_i w_ij))

over its relatives i. Here r = count / (count + 25) says how reliable a word's own vector is, and
w_ij = trust_ij · r_i · √(the rule's mean cosine).
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from gibbsvec.embed.letters.relatives import Relatives
from gibbsvec.embed.recipe import Recipe
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import run_ahead
from gibbsvec.vectors.lengths import unit_rows

_ROWS_IN_TASK = 512


def blend_relatives(
    vectors: np.ndarray,
    counts: np.ndarray,
    relatives: Relatives,
    threads: int,
    recipe: Recipe,
) -> np.ndarray:
    """Unit `vectors`, each moved towards what its relatives predict for it."""
    if not len(relatives.rules):
        return vectors
    pooling, shifting, offsets = _plan(vectors, counts, relatives, threads, recipe)

    def blended(part: slice) -> np.ndarray:
        return unit_rows(vectors[part] + pooling[part] @ vectors + shifting[part] @ offsets)

    return _by_parts(blended, np.empty_like(vectors), threads)


def _plan(
    vectors: np.ndarray, counts: np.ndarray, relatives: Relatives, threads: int, recipe: Recipe
) -> tuple[csr_array, csr_array, np.ndarray]:
    """Each word's multiples of its relatives' vectors and of the rules' offsets, and those."""
    bases, derived, rules = relatives.bases, relatives.derived, relatives.rules

    def cosines_of(part: slice) -> np.ndarray:
        return np.einsum("ij,ij->i", vectors[bases[part]], vectors[derived[part]])

    cosines = _by_parts(cosines_of, np.empty(len(rules)), threads)
    rule_cosines = np.bincount(rules, cosines) / (np.bincount(rules) + recipe.trust_prior)
    trust = np.interp(rule_cosines, recipe.rule_cosines, (0, 1))[rules]
    trust *= np.interp(cosines, recipe.pair_cosines, (0, 1))
    # A form is seldom far commoner than its base: "paris" is no plural of "pari".
    trust /= 1 + (counts[derived] / counts[bases] / recipe.doubtful_ratio) ** 2
    n_rules = len(rule_cosines)
    bases, derived, rules, trust = (part[trust > 0] for part in (bases, derived, rules, trust))

    words, others, rules = np.r_[derived, bases], np.r_[bases, derived], np.r_[rules, rules]
    trust, is_derived = np.r_[trust, trust], np.arange(len(words)) < len(trust)
    differences = _matrix(np.where(is_derived, trust, -trust), rules, words, n_rules, len(vectors))
    support = np.bincount(rules, trust, n_rules) / 2
    offsets = np.empty((n_rules, vectors.shape[1]), np.float32)
    _by_parts(lambda part: unit_rows(differences[part] @ vectors), offsets, threads)
    offsets *= (support / (support + recipe.offset_prior))[:, None]

    reliability = counts / (counts + recipe.half_reliable_count)
    shares = trust * reliability[others] * np.sqrt(rule_cosines[rules])
    totals = recipe.pooling_prior + np.bincount(words, shares, len(vectors))
    shares /= (reliability * totals)[words]
    stretches = np.where(is_derived, recipe.derived_stretch, -recipe.base_stretch)
    pooling = _matrix(shares, words, others, len(vectors), len(vectors))
    shifting = _matrix(shares * stretches, words, rules, len(vectors), n_rules)
    return pooling, shifting, offsets


def _matrix(values: np.ndarray, rows: np.ndarray, columns: np.ndarray, *shape: int) -> csr_array:
    return csr_array((values.astype(np.float32), (rows, columns)), shape=shape)


def _by_parts(compute: Callable[[slice], np.ndarray], out: np.ndarray, threads: int) -> np.ndarray:
    def fill(part: slice) -> None:
        out[part] = compute(part)

    parts = [(slice(first, first + _ROWS_IN_TASK),) for first in range(0, len(out), _ROWS_IN_TASK)]
    for _ in track(run_ahead(fill, parts, threads), "Sharing letters", len(parts)):
        pass
    return out
