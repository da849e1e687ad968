"""From bootstrap replicates to what a model of another, equally large sample would show.

The replicates alone are far too sure of themselves. Log weighting blunts a change of weight, a word
found in one document is the same in every replicate, and a neighbour is near partly by the luck
that got it listed. So the interval's ends and the chance of the top ten are regressions on the
terms below, fitted to models of disjoint samples by `python -m benchmarks.calibration fit`.
"""

import numpy as np
from scipy.special import expit, logit

from gibbsvec.embed.studies.bootstrap import Replicates

CANDIDATES = 100  # nearest words that compete for the top ten in a replicate
TOP = 10

_LOW = (-0.014, -0.072, -2.585, -0.033, -0.024, 0.43, -0.162, -0.744, -0.733, -0.675, 1.864)
_HIGH = (0.059, 0.593, -0.407, 0.425, -0.002, -0.125, -0.1, -0.085, -0.349, 0.044, 0.203)
_CHANCE = (-1.02, 0.221, 2.454, 2.758, -0.105, -2.958, -2.416, -2.338)

_NORMAL_90 = 1.645


def interval_terms(replicates: Replicates) -> np.ndarray:
    """For each word and candidate, the terms that predict how far its similarity may move."""
    observed = replicates.observed
    firmer, frailer = _ordered(replicates.support**-0.5)
    commoner, rarer = _ordered(replicates.counts**-0.5)
    bias = replicates.resampled.mean(axis=0) - observed
    spread = replicates.resampled.std(axis=0, ddof=1)
    plain = [np.ones_like(bias), bias, spread, firmer, frailer, firmer * frailer, commoner, rarer]
    return np.stack([*plain, observed * firmer, observed * frailer, observed * rarer], axis=-1)


def chance_terms(replicates: Replicates) -> np.ndarray:
    """For each word and candidate, the terms that predict the log odds of the top ten."""
    observed, resampled = replicates.observed, replicates.resampled
    tenth = np.sort(resampled, axis=2)[..., -TOP:][..., :1]
    share = (resampled >= tenth).mean(axis=0).clip(0.02, 0.98)
    margin = observed - observed[:, : TOP + 1][:, -2:].mean(axis=1, keepdims=True)
    frailty, rarity = replicates.support**-0.5, replicates.counts**-0.5
    terms = [1, logit(share), margin / _ordered(frailty)[1], observed]
    terms += [frailty[:, :1], frailty[:, 1:], rarity[:, :1], rarity[:, 1:]]
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def _ordered(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smaller and the larger of the word's value and each candidate's."""
    return np.minimum(values[:, :1], values[:, 1:]), np.maximum(values[:, :1], values[:, 1:])


def intervals(replicates: Replicates) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each 90% interval, which is never narrower than the replicates' own."""
    terms = interval_terms(replicates)
    low, high = replicates.observed + terms @ _LOW, replicates.observed + terms @ _HIGH
    middle = (low + high) / 2
    half = np.maximum(high - middle, _NORMAL_90 * replicates.resampled.std(axis=0, ddof=1))
    return (middle - half).clip(-1, 1), (middle + half).clip(-1, 1)


def top_chances(replicates: Replicates) -> np.ndarray:
    """Each candidate's chance of being among the word's ten nearest."""
    return expit(chance_terms(replicates) @ _CHANCE)
