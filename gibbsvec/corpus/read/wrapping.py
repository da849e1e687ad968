"""Tells hard-wrapped prose, whose line breaks mean nothing, from text with an item on each line."""

import re
from bisect import bisect_left, bisect_right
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
    )
