"""The microstate-by-word counts N, brought into memory."""

import numpy as np
from scipy.sparse import csr_array

from gibbsvec.corpus.shard import Shard
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.ensemble.microstates import Microstates, Pieces


def count_matrix(microstates: Microstates, vocabulary: Vocabulary) -> csr_array:
    """How often each word of `vocabulary` occurs in each microstate."""
    executor = microstates.executor
    tasks = microstates.tasks(shared=(executor.share(vocabulary),))
    rows, lengths = zip(*executor.collect("Counting", _rows_and_lengths, tasks), strict=True)
    starts = np.zeros(microstates.count + 1, np.int64)
    for totals, piece_lengths in zip(microstates.split(starts[1:]), lengths, strict=True):
        totals += piece_lengths
    columns, shape = np.concatenate(rows), (microstates.count, len(vocabulary))
    counts = csr_array((np.ones(len(columns)), columns, starts.cumsum()), shape=shape)
    counts.sum_duplicates()
    return counts


def _rows_and_lengths(
    shard: Shard, pieces: Pieces, vocabulary: Vocabulary
) -> tuple[np.ndarray, np.ndarray]:
    rows = vocabulary.rows(shard.words)[shard.tokens]
    known = np.flatnonzero(rows >= 0)
    return rows[known], np.diff(known.searchsorted(pieces.bounds(shard)))
