"""The species of the default recipe that are counted: nearby words, and words at positions."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.count.subsampling import keep_probabilities
from gibbsvec.embed.count.weighting import Weighting
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.settings import TrainSettings

_WEIGHT_STEP = 2.0**-10  # sums of such multiples are exact, so the order of adding cannot matter


@dataclass(frozen=True)
class Species:
    """One group of columns: what is counted, and how much it counts."""

    contexts: Contexts
    knee: float
    cutoff: float
    scales: np.ndarray  # for each column
    share: float  # norm of its cells, relative to the other species'
    damping: float
    smoothing: float  # the power of the columns' marginals
    prior: float  # added to each pair's expected count

    def weighting(self, occupation: np.ndarray) -> Weighting:
        """The weighting for an ensemble in which the column words occur `occupation` times."""
        marginals = np.repeat(occupation**self.smoothing, self.contexts.columns_per_word)
        return Weighting.of(marginals, self.scales, self.knee, self.cutoff, self.prior)


def plan_species(counts: np.ndarray, settings: TrainSettings, recipe: Recipe) -> list[Species]:
    """The chosen species, for a vocabulary with these `counts`."""
    plans = {"words": _words, "positions": _positions}
    return [plans[name](counts, settings, recipe) for name in settings.species if name in plans]


def _words(counts: np.ndarray, settings: TrainSettings, recipe: Recipe) -> Species:
    threshold = settings.subsample
    if threshold is None:
        threshold = max(recipe.subsample, recipe.never_thinned / counts.sum())
    window = settings.window or recipe.window
    offsets = tuple(offset for offset in range(-window, window + 1) if offset)
    weights = tuple(round(1 / abs(offset) / _WEIGHT_STEP) * _WEIGHT_STEP for offset in offsets)
    columns = counts[: recipe.word_columns]
    contexts = Contexts(offsets, weights, len(columns), keep_probabilities(counts, threshold))
    scales = np.ones(len(columns))
    return Species(
        contexts,
        recipe.word_knee,
        recipe.word_cutoff,
        scales,
        1,
        recipe.word_damping,
        recipe.smoothing,
        recipe.expected_prior,
    )


def _positions(counts: np.ndarray, settings: TrainSettings, recipe: Recipe) -> Species:
    offsets, columns = recipe.position_offsets, counts[: recipe.position_columns]
    keep = keep_probabilities(counts, 0)
    weights = (1.0,) * len(offsets)
    contexts = Contexts(offsets, weights, len(columns), keep, by_offset=True, keep_gaps=True)
    scales = np.tile(1 / np.abs(offsets), len(columns))
    return Species(
        contexts,
        recipe.position_knee,
        recipe.position_cutoff,
        scales,
        recipe.position_share,
        recipe.position_damping,
        recipe.smoothing,
        recipe.expected_prior,
    )
