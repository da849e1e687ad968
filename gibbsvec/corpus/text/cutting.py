"""Cutting words that a vocabulary lacks into the longest words that it has."""

from collections.abc import Callable

import numpy as np

from gibbsvec.corpus.shard import Spans
from gibbsvec.corpus.text.scanner import scan
from gibbsvec.corpus.text.splitting import Splitting
from gibbsvec.corpus.text.substrings import spans

MOST_PARTS = 16  # of a known word that is found inside a longer one
_PARTS_IN_BATCH = 1 << 15


def cut_words(
    words: Spans, picks: np.ndarray, splitting: Splitting, is_known: Callable[[Spans], np.ndarray]
) -> tuple[Spans, np.ndarray]:
    """`words`, with those at `picks`, ascending, cut into pieces; and each word's count of those.

    `splitting` finds a word's parts. From the left, each piece is the longest run of parts that
    `is_known`, or else one part.
    """
    found = scan(words.select(picks), splitting, longest=len(words.letters))
    parts, ends = found.spans, found.document_ends
    numbers = np.arange(len(parts))
    owners = ends.searchsorted(numbers, "right")
    lengths, rooms = np.ones(len(parts), np.int64), np.minimum(ends[owners] - numbers, MOST_PARTS)
    for begin in range(0, len(parts), _PARTS_IN_BATCH):
        own = slice(begin, begin + _PARTS_IN_BATCH)
        firsts, lasts = spans(numbers[own] + 1, rooms[own] - 1)
        firsts += begin
        known = is_known(Spans(words.letters, parts.starts[firsts], parts.ends[lasts]))
        np.maximum.at(lengths, firsts[known], (lasts - firsts + 1)[known])
    firsts = from_the_left(lengths)

    sizes = np.ones(len(words), np.int64)
    sizes[picks] = np.bincount(owners[firsts], minlength=len(picks))
    is_cut = np.zeros(len(words), bool)
    is_cut[picks] = True
    origins = np.arange(len(words)).repeat(sizes)
    pieces, places = words.select(origins), is_cut[origins].nonzero()
    pieces.starts[places] = parts.starts[firsts]
    pieces.ends[places] = parts.ends[firsts + lengths[firsts] - 1]
    return pieces, sizes


def from_the_left(lengths: np.ndarray) -> np.ndarray:
    """The places at which one stops, going from 0 and stepping `lengths[place]` from each.

    >>> from_the_left(np.array([2, 2, 1, 3, 1, 1, 1]))
    array([0, 2, 3, 6])
    """
    starts = np.flatnonzero(lengths > 1)
    ends = starts + lengths[starts]
    following = starts.searchsorted(ends)
    # A long step that no other covers is surely taken. Walk on from all of those at once.
    is_taken = np.append(starts >= np.append(0, np.maximum.accumulate(ends))[:-1], True)
    steps = np.flatnonzero(is_taken[:-1])
    while len(steps):
        steps = following[steps]
        steps = steps[~is_taken[steps]]
        is_taken[steps] = True
    taken = starts[is_taken[:-1]]
    is_stop = np.ones(len(lengths), bool)
    is_stop[spans(taken + 1, lengths[taken] - 1)[1]] = False
    return np.flatnonzero(is_stop)
