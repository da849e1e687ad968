"""What the items preset does differently from the default one, whose method it shares."""

import sys
from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.corpus.hashing import scramble, word_hashes
from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.recipe import RECIPE, Recipe
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.errors import InputError

SET_WINDOW = 32  # so that a set costs time in proportion to its size, not to its square


@dataclass(frozen=True)
class ItemRecipe(Recipe):
    """The constants that differ, chosen on the validation data of `benchmarks/items.py`."""

    # A popular item is no function word, so it is neither thinned out nor stripped of its cells.
    subsample: float = 0
    never_thinned: int = 0
    word_knee: float = 8
    cutoff: float = 0.06
    smoothing: float = 0.6
    singular_power: float = 0.8

    # Unlike a rare word, a rare item may never meet a common one, so every row fits both bases.
    common_words: int = sys.maxsize

    def core_rows(self, counts: np.ndarray, dim: int) -> int:
        return len(counts)


def choose_recipe(settings: TrainSettings) -> Recipe:
    """The constants of the chosen preset."""
    return ItemRecipe() if settings.preset == "items" else RECIPE


def prepare_items(
    corpus: Corpus, settings: TrainSettings, ensemble: EnsembleSettings, executor: Executor
) -> tuple[Corpus, TrainSettings]:
    """`corpus` ready to be weighed, and `settings` with what reading it has shown."""
    if ensemble.describe()["phrases"]:
        raise InputError("--preset items keeps ids as they are, so it joins no phrases")
    tasks = [(shard,) for shard in corpus.shards]
    if not any(list(executor.collect("Reading text", _has_pairs, tasks))):
        raise InputError("no line or list holds two ids; in a file, part them with spaces or tabs")
    if not (corpus.all_sets or settings.unordered):
        return corpus, settings
    if ensemble.length or ensemble.boundary > Break.LINE:
        raise InputError("a set is one microstate; drop --microstate")
    shards = executor.keep("Mixing sets", _as_sets, tasks)
    settings = replace(settings, unordered=True, window=settings.window or SET_WINDOW)
    return corpus.with_shards(shards, executor), settings


def _has_pairs(shard: Shard) -> bool:
    return len(shard.tokens) > len(shard.breaks)


def _as_sets(shard: Shard) -> Shard:
    """Each sentence's distinct ids, in a random order that depends only on which they are.

    A flat window then counts every pair of a small set, and an even sample of a large one's pairs.
    """
    sets = np.repeat(np.arange(len(shard.breaks)), np.diff(shard.starts))
    pairs = np.sort(sets << 32 | shard.tokens)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    sets, tokens = pairs >> 32, pairs.astype(np.int32)
    starts = sets.searchsorted(np.arange(len(shard.starts))).astype(np.int32)
    hashes = word_hashes(shard.words)[tokens]
    draws = scramble(hashes + np.add.reduceat(hashes, starts[:-1])[sets]) >> np.uint64(24)
    tokens = tokens[np.argsort(sets << 40 | draws.astype(np.int64))]
    counts = np.bincount(tokens, minlength=len(shard.words))
    return replace(shard, tokens=tokens, starts=starts, counts=counts)
