"""The counter's index with each occurrence's microstate, so that any grouping can be counted."""

from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.corpus.text.substrings import spans
from gibbsvec.embed.count.indexing import Contexts, NumberedShard, ShardIndex, index_shard
from gibbsvec.embed.ensemble.microstates import ShardMicrostates


@dataclass(frozen=True)
class Occurrences:
    """One shard's index for one species, and the microstate that each place lies in."""

    index: ShardIndex
    microstates: np.ndarray  # uint32 for each of `index.places`

    def of_rows(self, rows: np.ndarray) -> "Occurrences":
        """Only the words `rows`, ascending, which become rows 0, 1, 2..."""
        index = self.index
        if len(index.rows) and rows[-1] == len(rows) - 1 >= index.rows[-1]:
            return self
        _, found, numbers = np.intersect1d(index.rows, rows, True, return_indices=True)
        lengths = index.starts[found + 1] - index.starts[found]
        _, picks = spans(index.starts[found], lengths)
        narrowed = self._picked(picks, numbers, np.r_[0, lengths.cumsum()])
        return Occurrences(narrowed, self.microstates[picks])

    def grouped(self, groups: np.ndarray, n_groups: int) -> ShardIndex:
        """An index in which word j of group g is row j·n_groups + g, given each microstate's."""
        index = self.index
        keys = np.repeat(index.rows.astype(np.int64) * n_groups, np.diff(index.starts))
        keys += groups[self.microstates]
        keys <<= 32  # with the place below it, a plain sort is stable, and faster than argsort
        keys |= np.arange(len(keys))
        keys.sort()
        rows = keys >> 32
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        return self._picked(keys.astype(np.int32), rows[starts], np.append(starts, len(keys)))

    def _picked(self, picks: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> ShardIndex:
        index = self.index
        weights = index.weights[picks] if len(index.weights) else index.weights
        return ShardIndex(
            index.stream,
            rows.astype(np.int32),
            starts.astype(np.int32),
            index.places[picks],
            weights,
        )


def find_occurrences(
    before: NumberedShard | None,
    shard: NumberedShard,
    after: NumberedShard | None,
    place: int,
    contexts: Contexts,
    seed: int,
    rows: np.ndarray,
    states: ShardMicrostates,
) -> tuple[Occurrences, np.ndarray]:
    """`index_shard` for the words `rows`, and the weighted count of every column's word."""
    # The index copies each microstate's weight to its occurrences, so its number can ride there.
    numbered = replace(shard, weights=np.arange(len(shard.starts) - 1, dtype=np.float32))
    index = index_shard(before, numbered, after, place, contexts, seed)
    numbers = index.weights.astype(np.uint32)
    index = replace(index, weights=shard.weights[numbers] if len(shard.weights) else shard.weights)
    found = Occurrences(index, numbers + np.uint32(states.first))
    return found.of_rows(rows), index.occupation(contexts.n_words)
