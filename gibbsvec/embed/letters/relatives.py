"""Pairs of words that differ by an affix, found from spelling alone.

"carry" and "carried" share the stem "carr" and follow the rule -y → -ied. So do "car" and "card",
with the rule → -d: whether a rule or a pair means anything is for the vectors to say.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gibbsvec.corpus.text.substrings import Substrings, spans

SHORTEST_STEM = 3
LONGEST_AFFIX = 8
LONGEST_REPLACED_ENDING = 3
FEWEST_PAIRS_IN_RULE = 4
_MOST_BASES_ON_STEM = 16  # keeps the pairs linear in the vocabulary
_SPLITS_AT_ONCE = 20_000
_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Relatives:
    """Word `derived[i]` is word `bases[i]` changed by rule number `rules[i]`."""

    bases: np.ndarray
    derived: np.ndarray
    rules: np.ndarray


def find_relatives(words: Sequence[str]) -> Relatives:
    """The pairs that follow a common rule: adding a prefix, or adding or replacing a suffix."""
    # Numbers and codes that differ by a character are not forms of one word.
    spelt = [word if word.isalpha() or not _DIGIT.search(word) else "" for word in words]
    suffixed = _suffix_pairs(spelt, LONGEST_REPLACED_ENDING)
    prefixed = _suffix_pairs([word[::-1] for word in spelt], 0)
    return Relatives(
        np.concatenate([suffixed.bases, prefixed.bases]),
        np.concatenate([suffixed.derived, prefixed.derived]),
        np.concatenate([suffixed.rules, prefixed.rules + suffixed.rules.max(initial=-1) + 1]),
    )


def _suffix_pairs(words: Sequence[str], longest_replaced: int) -> Relatives:
    text = Substrings(words)
    bases, derived, changes = map(np.concatenate, zip(*_pairs(text, longest_replaced), strict=True))
    order = np.argsort(changes)
    changes = changes[order]
    n_pairs = np.diff(np.flatnonzero(np.r_[True, changes[1:] != changes[:-1], True]))
    is_rule = n_pairs >= FEWEST_PAIRS_IN_RULE
    rules = np.full(len(changes), -1, np.int32)
    if len(rules):
        rules[order] = np.repeat(np.where(is_rule, is_rule.cumsum() - 1, -1), n_pairs)
    return Relatives(bases[rules >= 0], derived[rules >= 0], rules[rules >= 0])


def _pairs(
    text: Substrings, longest_replaced: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """In batches: two words with one stem, and a hash of the change between their endings."""
    base_words, base_cuts, base_stems = _splits(text, 0, longest_replaced)
    base_ends = text.lengths[base_words]
    base_sizes, base_endings = base_ends - base_cuts, text.hashes(base_words, base_cuts, base_ends)
    base_initials = text.hashes(base_words, base_cuts, np.minimum(base_cuts + 1, base_ends))
    all_words, all_cuts, all_stems = _splits(text, 1, LONGEST_AFFIX)
    for first in range(0, len(all_stems) + 1, _SPLITS_AT_ONCE):
        batch = slice(first, first + _SPLITS_AT_ONCE)
        lows, highs = (base_stems.searchsorted(all_stems[batch], side) for side in _SIDES)
        j, i = spans(lows, np.minimum(highs - lows, _MOST_BASES_ON_STEM))
        words, cuts = all_words[batch], all_cuts[batch]
        ends, initials = text.lengths[words], text.hashes(words, cuts, cuts + 1)[j]
        # Each pair once: cut where the two words part, with the shorter ending on the base.
        longer = (ends - cuts)[j] - base_sizes[i]
        in_order = (longer > 0) | ((longer == 0) & (base_initials[i] < initials))
        once = in_order & (base_initials[i] != initials)
        i, j = i[once], j[once]
        yield base_words[i], words[j], base_endings[i] * _MIXER + text.hashes(words, cuts, ends)[j]


def _splits(
    text: Substrings, shortest: int, longest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every cut that leaves an ending of such a length: its word, its place and its stem's hash.

    They come in the order of those hashes. Among bases, whose endings may be empty, the commoner
    word then comes first.
    """
    n_cuts = (np.minimum(text.lengths - SHORTEST_STEM, longest) - shortest + 1).clip(min=0)
    words, sizes = spans(np.full(len(n_cuts), shortest), n_cuts)
    cuts = text.lengths[words] - sizes
    stems = text.hashes(words, 0, cuts)
    order = np.argsort(stems, stable=not shortest)
    return words.astype(np.int32)[order], cuts.astype(np.int32)[order], stems[order]
