"""Finding given phrases among tokens."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from gibbsvec.corpus.shard import Spans, WordList
from gibbsvec.corpus.text.cutting import from_the_left
from gibbsvec.corpus.word_table import WordTable


class Phrases:
    """Distinct sequences of two words or more, each word a number, as a tree of their beginnings.

    A node is a first word, or a pair of a node and the word that follows it. Pair i is node −1 − i.
    """

    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        words = np.fromiter(chain.from_iterable(sequences), np.int32)
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        firsts = lengths.cumsum() - lengths
        nodes, self._pairs = words[firsts], WordTable(len(words), 8 * len(words))
        for depth in range(1, lengths.max(initial=0)):
            longer = np.flatnonzero(lengths > depth)
            nodes[longer] = ~self._pairs.add(as_words(nodes[longer], words[firsts[longer] + depth]))
        self._is_first = np.zeros(words.max(initial=0) + 2, bool)  # the last is for larger numbers
        self._is_first[words[firsts]] = True
        self._phrase_at = np.full(len(self._pairs), -1, np.int32)
        self._phrase_at[~nodes] = np.arange(len(sequences))

    def find(self, tokens: np.ndarray, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Join `tokens` into the longest phrases, from the left.

        No phrase goes on into a token at `barred`. Returns the first token of each phrase or lone
        word, and which phrase it is, or -1.

        >>> Phrases([(1, 2), (2, 3)]).find(np.array([1, 2, 3, 1, 2]), barred=np.array([4]))
        (array([0, 2, 3, 4]), array([ 0, -1, -1, -1], dtype=int32))
        """
        followers = np.append(tokens, np.int32(-1))
        followers[barred] = -1
        lengths, phrases = np.ones(len(tokens), np.int64), np.full(len(tokens), -1, np.int32)
        may_begin = self._is_first.take(tokens, mode="clip") & (tokens >= 0)
        firsts, length = np.flatnonzero(may_begin & (followers[1:] >= 0)), 1
        nodes = tokens[firsts]
        while len(firsts):
            pairs = self._pairs.find(as_words(nodes, followers[firsts + length]))
            firsts, pairs, length = firsts[pairs >= 0], pairs[pairs >= 0], length + 1
            whole = np.flatnonzero(self._phrase_at[pairs] >= 0)
            lengths[firsts[whole]], phrases[firsts[whole]] = length, self._phrase_at[pairs[whole]]
            nodes = ~pairs
        firsts = from_the_left(lengths)
        return firsts, phrases[firsts]


def as_words(*columns: np.ndarray) -> Spans:
    """Each row of some columns of numbers, as a word that a `WordTable` can hold."""
    rows = np.stack(columns, axis=1, dtype=np.int32)
    offsets = np.arange(len(rows) + 1) * (4 * len(columns))
    return WordList(rows.reshape(-1).view(np.uint8), offsets).spans
