"""Tells hard-wrapped prose, whose line breaks mean nothing, from text with an item on each line."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.read.shard_texts import ShardText

_SAMPLE_BYTES = 16 << 10
_FEWEST_LINES = 20
_MARGINS = range(40, 121)  # in characters
_STOP_AT_END = re.compile(r"[.!?…。।][^\w\n]{0,7}$", re.MULTILINE)
_STOP_INSIDE = re.compile(r"[.!?…。।](?<=\w{3}.)(?:[^\w\n]? +|(?<=。))[^\w\n]?\w")


def find_wrapped(raw: ShardText) -> np.ndarray:
    """Whether each document is hard-wrapped, judged by its middle, clear of any front matter."""
    wrapped = np.zeros(len(raw), bool)
    for document in np.flatnonzero(np.diff(raw.bounds) > _FEWEST_LINES * _MARGINS.start):
        start, end = raw.bounds[document : document + 2]
        spare = max(end - start - _SAMPLE_BYTES, 0) // 2
        sample = raw.text[start + spare : end - spare]
        wrapped[document] = _is_wrapped(sample.decode(errors="ignore").splitlines())
    return wrapped


def _is_wrapped(lines: list[str]) -> bool:
    """Lines must run up to one margin, and sentences must end inside them, not at their ends."""
    inner = [line.rstrip() for line, after in pairwise(lines) if line.strip() and after.strip()]
    if len(inner) < _FEWEST_LINES:
        return False
    widths = sorted(map(len, inner))
    margin, text = widths[len(widths) * 9 // 10], "\n".join(inner)
    full = bisect_right(widths, 1.2 * margin) - bisect_left(widths, 0.8 * margin)
    return (
        margin in _MARGINS
        and full > 0.7 * len(inner)
        and len(_STOP_AT_END.findall(text)) < 0.3 * len(inner)
        and len(_STOP_INSIDE.findall(text)) > 0.1 * len(inner)
        and _break_anywhere(lines, margin)
    )


def _break_anywhere(lines: list[str], margin: int) -> bool:
    """Whether lines begin and end with ordinary words, as they do if only their width counts.

    Messages, headlines, list items and verse begin with a time, a name, a number or a capital.
    They seldom end in a word like "the", and often leave room for the next line's first word.
    """
    counts = Counter(word for line in lines for word in line.split())
    breaks = [
        (line.split()[-1], after.split()[0], margin - len(line.rstrip()))
        for line, after in pairwise(lines)
        if line.strip() and after.strip()
    ]

    def expected(words: Iterable[str]) -> float:
        return len(breaks) * sum(counts[word] for word in words) / counts.total()

    ordinary = {word for word in counts if not _opens_an_item(word)}
    commonest = {word for word, _ in counts.most_common(10) if word.isalpha()}
    ordinary_starts = sum(first in ordinary for _, first, _ in breaks)
    common_ends = sum(last in commonest for last, _, _ in breaks)
    is_tight = sum(len(first) < room for _, first, room in breaks) < 0.15 * len(breaks)
    # Lines from a printed page differ in their count of letters, so their ends must prove more.
    least_ends = 0.4 * expected(commonest) - 1 if is_tight else 0.7 * expected(commonest) + 1
    return ordinary_starts > 0.5 * expected(ordinary) and common_ends > least_ends


def _opens_an_item(word: str) -> bool:
    return not word[0].isalpha() or word[0].isupper() or word.endswith(":")
