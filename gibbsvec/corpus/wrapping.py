"""Tells hard-wrapped prose, whose line breaks mean nothing, from text with an item on each line."""

import re
from itertools import pairwise

import numpy as np

from gibbsvec.corpus.blocks import Block

_SAMPLE_BYTES = 16 << 10
_FEWEST_LINES = 20
_MARGINS = range(40, 121)  # in characters
_ENDS_SENTENCE = re.compile(r"[.!?…。।]\W*$")
_STOP_INSIDE = re.compile(r"\w{3}(?:[.!?…।]\W? +|。)\W?\w")


def find_wrapped(block: Block) -> np.ndarray:
    """Whether each document is hard-wrapped, judged by its middle, clear of any front matter."""
    wrapped = np.zeros(len(block), bool)
    for document in np.flatnonzero(np.diff(block.bounds) > _FEWEST_LINES * _MARGINS.start):
        start, end = block.bounds[document : document + 2]
        spare = max(end - start - _SAMPLE_BYTES, 0) // 2
        sample = block.text[start + spare : end - spare]
        wrapped[document] = _is_wrapped(sample.decode(errors="ignore").splitlines())
    return wrapped


def _is_wrapped(lines: list[str]) -> bool:
    """Lines must run up to one margin, and sentences must end inside them, not at their ends."""
    inner = [line.rstrip() for line, after in pairwise(lines) if line.strip() and after.strip()]
    if len(inner) < _FEWEST_LINES:
        return False
    widths = np.sort([len(line) for line in inner])
    margin = widths[len(widths) * 9 // 10]
    return bool(
        margin in _MARGINS
        and np.mean(abs(widths - margin) <= margin / 5) > 0.7
        and np.mean([bool(_ENDS_SENTENCE.search(line[-8:])) for line in inner]) < 0.3
        and np.mean([bool(_STOP_INSIDE.search(line)) for line in inner]) > 0.1
    )
