"""From bootstrap replicates to what a model of another, equally large sample would show.

The replicates alone are too sure of themselves. They share one space, a word found in one document
is the same in all of them, and a neighbour is near partly by the luck that got it listed. So the
interval's ends and the chance of the top ten are regressions on the terms below.

`python -m benchmarks.calibration fit` fits them to models of disjoint samples, and writes
`coefficients.json`. That file also records the recipe, and a test fails once the two differ.
"""

import json
from pathlib import Path

import numpy as np

from gibbsvec.embed.studies.stability.bootstrap import Replicates

CANDIDATES = 100  # nearest words that compete for the top ten in a replicate
TOP = 10

FILE = Path(__file__).with_name("coefficients.json")
FITTED = json.loads(FILE.read_text("utf-8"))

_NORMAL_90 = 1.645


def interval_terms(replicates: Replicates) -> np.ndarray:
    """For each word and candidate, the terms that predict how far its similarity may move."""
    observed = replicates.observed
    (firmer, frailer), (commoner, rarer) = map(_ordered, _frailty_and_rarity(replicates))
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
    frailty, rarity = _frailty_and_rarity(replicates)
    terms = [1, np.log(share / (1 - share)), margin / _ordered(frailty)[1].clip(min=1e-3), observed]
    terms += [frailty[:, :1], frailty[:, 1:], rarity[:, :1], rarity[:, 1:]]
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def _frailty_and_rarity(replicates: Replicates) -> list[np.ndarray]:
    sizes = replicates.support, replicates.counts
    return [replicates.movable / np.sqrt(size.clip(min=1)) for size in sizes]


def _ordered(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smaller and the larger of the word's value and each candidate's."""
    return np.minimum(values[:, :1], values[:, 1:]), np.maximum(values[:, :1], values[:, 1:])


def intervals(replicates: Replicates) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each 90% interval, which is never narrower than the replicates' own."""
    terms = interval_terms(replicates)
    low, high = (replicates.observed + terms @ FITTED[end] for end in ("low", "high"))
    middle = (low + high) / 2
    half = np.maximum(high - middle, _NORMAL_90 * replicates.resampled.std(axis=0, ddof=1))
    return (middle - half).clip(-1, 1), (middle + half).clip(-1, 1)


def top_chances(replicates: Replicates) -> np.ndarray:
    """Each candidate's chance of being among the word's ten nearest."""
    return (1 + np.tanh(chance_terms(replicates) @ FITTED["chance"] / 2)) / 2
