"""The counter's index with each occurrence's document, so that it can be reweighted at once."""

from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.corpus.shard import Shard
from gibbsvec.corpus.text.substrings import spans
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.count.indexing import Contexts, ShardIndex, index_shard
from gibbsvec.embed.ensemble.microstates import ShardMicrostates
from gibbsvec.runtime.kernels import kernel


@dataclass(frozen=True)
class Occurrences:
    """One shard's index for one species, and the resampled unit that each place lies in."""

    index: ShardIndex  # always with weights
    units: np.ndarray  # uint32 for each of `index.places`

    def of_rows(self, rows: np.ndarray) -> "Occurrences":
        """Only the words `rows`, ascending, which become rows 0, 1, 2..."""
        index, picks = select_rows(self.index, rows)
        return Occurrences(index, self.units[picks])

    def reweighted(self, factors: np.ndarray) -> ShardIndex:
        """The index with each unit's weights times its factor. A factor of 0 drops the unit."""
        index = self.index
        starts, places, weights = map(np.empty_like, (index.starts, index.places, index.weights))
        _reweigh(
            index.starts, index.places, index.weights, self.units, factors, starts, places, weights
        )
        present = np.diff(starts) > 0
        end = starts[-1]
        starts = starts[np.r_[present, True]]
        return ShardIndex(index.stream, index.rows[present], starts, places[:end], weights[:end])


def select_rows(index: ShardIndex, rows: np.ndarray) -> tuple[ShardIndex, np.ndarray]:
    """A weighted index of the words `rows` alone, renumbered, and which of its places remain."""
    _, found, numbers = np.intersect1d(index.rows, rows, True, return_indices=True)
    lengths = index.starts[found + 1] - index.starts[found]
    starts = np.r_[0, lengths.cumsum()].astype(np.int32)
    _, picks = spans(index.starts[found], lengths)
    places, weights = index.places[picks], index.weights[picks]
    return ShardIndex(index.stream, numbers.astype(np.int32), starts, places, weights), picks


@kernel
def _reweigh(
    starts: np.ndarray,
    places: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray,
    factors: np.ndarray,
    new_starts: np.ndarray,
    new_places: np.ndarray,
    new_weights: np.ndarray,
) -> None:
    n_kept = new_starts[0] = np.uint64(0)  # unsigned indices need no check for wrapping around
    for row in range(len(starts) - 1):
        for occurrence in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            weight = np.float32(weights[occurrence] * factors[units[occurrence]])
            new_places[n_kept], new_weights[n_kept] = places[occurrence], weight
            n_kept += np.uint64(weight > 0)
        new_starts[row + 1] = n_kept


def find_occurrences(
    before: Shard | None,
    shard: Shard,
    after: Shard | None,
    place: int,
    boundary: int,
    vocabulary: Vocabulary,
    species: tuple[Contexts, ...],
    seed: int,
    units: ShardMicrostates,
) -> list[Occurrences]:
    """`index_shard` for each species. Each of `units` must be made of whole microstates."""
    # The index copies each sentence's weight to its occurrences, so its number can ride there.
    numbered = replace(shard, weights=np.arange(len(shard.breaks), dtype=np.float64))
    weights = np.ones(len(shard.breaks)) if shard.weights is None else shard.weights
    sentence_units = units.numbers(shard).astype(np.uint32)
    found = []
    for contexts in species:
        index = index_shard(before, numbered, after, place, boundary, vocabulary, contexts, seed)
        sentences = index.weights.astype(np.int32)
        weighted = replace(index, weights=weights.astype(np.float32)[sentences])
        found.append(Occurrences(weighted, sentence_units[sentences]))
    return found
