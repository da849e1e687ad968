"""Tells hard-wrapped prose, whose line breaks mean nothing, from text with an item on each line."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import islice, pairwise

import numpy as np

from gibbsvec.corpus.read.shard_texts import ShardText

_SAMPLE_BYTES = 16 << 10
_FEWEST_LINES = 20
_BREAKS_SAMPLED = 40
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
    pairs = (pair for pair in pairwise(lines) if pair[0].strip() and pair[1].strip())
    breaks = [(line.rstrip(), after.split()) for line, after in islice(pairs, _BREAKS_SAMPLED)]
    starts = sum(_is_ordinary(words[0]) for _, words in breaks)
    roomy = sum(len(line) + len(words[0]) < margin for line, words in breaks)
    is_tight = roomy < 0.15 * len(breaks)
    if is_tight and starts > 0.4 * len(breaks):
        return True
    if starts <= 0.3 * sum(_is_ordinary(words[len(words) // 2]) for _, words in breaks):
        return False
    # Lines from a printed page differ in their count of letters, so their ends must prove more.
    counts = Counter(" ".join(lines).split())
    commonest = {word: count for word, count in counts.most_common(10) if word.isalpha()}
    ends = [line.rsplit(None, 1)[-1] for line in lines if line.strip()]
    expected = len(ends) * sum(commonest.values()) / counts.total()
    least = 0.4 * expected - 1 if is_tight else 0.65 * expected + 1
    return sum(word in commonest for word in ends) > least


def _is_ordinary(word: str) -> bool:
    return word[0].isalpha() and not word[0].isupper() and word[-1] != ":"
