"""The species of the default recipe that are counted: nearby words, and words at positions."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.count.subsampling import keep_probabilities
from gibbsvec.embed.count.weighting import Weighting
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.settings import TrainSettings

_WEIGHT_STEP = 2.0**-10  # sums of such multiples are exact, so the order of adding cannot matter
_MOST_POSITION_WORDS = 10_000  # each has a column at every offset, and columns are 16-bit


@dataclass(frozen=True)
class Species:
    """One group of columns: what is counted, and all that turns those counts into cells."""

    name: str
    contexts: Contexts
    knee: float
    scales: np.ndarray  # for each column
    share: float  # norm of its cells, relative to the other species'
    recipe: Recipe

    def weighting(self, occupation: np.ndarray) -> Weighting:
        """The weighting for an ensemble in which the column words occur `occupation` times."""
        marginals = np.repeat(occupation**self.recipe.smoothing, self.contexts.columns_per_word)
        return Weighting.of(
            marginals, self.scales, self.knee, self.recipe.cutoff, self.recipe.prior
        )


def plan_species(counts: np.ndarray, settings: TrainSettings, recipe: Recipe) -> list[Species]:
    """The chosen species, for a vocabulary with these `counts`."""
    plans = {"positions": _positions, "words": _words}  # the fewest cells first, to hold less
    return [
        plan(counts, settings, recipe) for name, plan in plans.items() if name in settings.species
    ]


def _words(counts: np.ndarray, settings: TrainSettings, recipe: Recipe) -> Species:
    threshold = settings.subsample
    if threshold is None:
        threshold = max(recipe.subsample, recipe.never_thinned / counts.sum())
    offsets = _offsets(settings.window or recipe.window)
    weights = tuple(round(1 / abs(offset) / _WEIGHT_STEP) * _WEIGHT_STEP for offset in offsets)
    if settings.unordered:
        weights = (1.0,) * len(offsets)
    n_words, keep = min(len(counts), recipe.word_columns), keep_probabilities(counts, threshold)
    contexts = Contexts(offsets, weights, n_words, keep, wraps=settings.preset == "items")
    return Species("words", contexts, recipe.word_knee, np.ones(n_words), 1, recipe)


def _positions(counts: np.ndarray, settings: TrainSettings, recipe: Recipe) -> Species:
    offsets = _offsets(recipe.position_reach)
    n_words = min(len(counts), recipe.common_words, _MOST_POSITION_WORDS)
    weights, keep = (1.0,) * len(offsets), keep_probabilities(counts, 0)
    contexts = Contexts(offsets, weights, n_words, keep, by_offset=True, keep_gaps=True)
    scales = np.tile(1 / np.abs(offsets), n_words)
    return Species("positions", contexts, 1, scales, recipe.position_share, recipe)


def _offsets(reach: int) -> tuple[int, ...]:
    return tuple(offset for offset in range(-reach, reach + 1) if offset)
