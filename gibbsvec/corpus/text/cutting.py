"""Cutting words that a vocabulary lacks into the longest words that it has."""

from collections.abc import Callable

import numpy as np

from gibbsvec.corpus.shard import Spans
from gibbsvec.corpus.text.scanner import scan
from gibbsvec.corpus.text.splitting import Splitting
from gibbsvec.corpus.text.substrings import spans

MOST_PARTS = 16  # of a known word that is found inside a longer one


def cut_words(
    words: Spans, picks: np.ndarray, splitting: Splitting, is_known: Callable[[Spans], np.ndarray]
) -> tuple[Spans, np.ndarray]:
    """`words`, with those at `picks` cut into pieces; and how many pieces each has become.

    `splitting` finds a word's parts. From the left, each piece is the longest run of parts that
    `is_known`, or else one part.
    """
    found = scan(words.select(picks), splitting, longest=len(words.letters))
    parts, ends = found.spans, found.document_ends
    owners = np.repeat(np.arange(len(picks)), np.diff(ends, prepend=0))
    firsts, lengths = np.arange(len(parts)), np.ones(len(parts), np.int64)
    for length in range(2, MOST_PARTS + 1):
        firsts = firsts[firsts + length <= ends[owners[firsts]]]
        if not len(firsts):
            break
        runs = Spans(words.letters, parts.starts[firsts], parts.ends[firsts + length - 1])
        lengths[firsts[is_known(runs)]] = length
    firsts = from_the_left(lengths)

    sizes = np.ones(len(words), np.int64)
    sizes[picks] = np.bincount(owners[firsts], minlength=len(picks))
    pieces = words.select(np.repeat(np.arange(len(words)), sizes))
    _, places = spans((sizes.cumsum() - sizes)[picks], sizes[picks])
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
