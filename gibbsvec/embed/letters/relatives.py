"""Pairs of words that differ by an affix, found from spelling alone.

"carry" and "carried" share the stem "carr" and follow the rule -y → -ied. So do "car" and "card",
with the rule → -d: whether a rule or a pair means anything is for the vectors to say.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gibbsvec.corpus.text.substrings import Substrings, spans

SHORTEST_STEM = 3
LONGEST_AFFIX = 8
LONGEST_REPLACED_ENDING = 3
FEWEST_PAIRS_IN_RULE = 4
_MOST_BASES_ON_STEM = 16  # keeps the pairs linear in the vocabulary
_SPLITS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Relatives:
    """Word `derived[i]` is word `bases[i]` changed by rule number `rules[i]`."""

    bases: np.ndarray
    derived: np.ndarray
    rules: np.ndarray


def find_relatives(words: Sequence[str]) -> Relatives:
    """The pairs that follow a common rule: adding a prefix, or adding or replacing a suffix."""
    # Numbers and codes that differ by a character are not forms of one word.
    spelt = ["" if any(map(str.isdigit, word)) else word for word in words]
    suffixed = _suffix_pairs(spelt, LONGEST_REPLACED_ENDING)
    prefixed = _suffix_pairs([word[::-1] for word in spelt], 0)
    return Relatives(
        np.concatenate([suffixed.bases, prefixed.bases]),
        np.concatenate([suffixed.derived, prefixed.derived]),
        np.concatenate([suffixed.rules, prefixed.rules + suffixed.rules.max(initial=-1) + 1]),
    )


@dataclass(frozen=True)
class _Splits:
    """Every way to cut the words into a stem and an ending, each known by its hash."""

    words: np.ndarray
    sizes: np.ndarray  # of the endings
    stems: np.ndarray
    endings: np.ndarray
    initials: np.ndarray  # of the endings

    @classmethod
    def of(cls, text: Substrings, shortest: int, longest: int) -> "_Splits":
        n_cuts = (np.minimum(text.lengths - SHORTEST_STEM, longest) - shortest + 1).clip(min=0)
        words, sizes = spans(np.full(len(n_cuts), shortest), n_cuts)
        cuts = text.lengths[words] - sizes
        return cls(
            words.astype(np.int32),
            sizes.astype(np.int8),
            text.hashes(words, 0, cuts),
            text.hashes(words, cuts, cuts + sizes),
            text.hashes(words, cuts, cuts + sizes.clip(max=1)),
        )


def _suffix_pairs(words: Sequence[str], longest_replaced: int) -> Relatives:
    text = Substrings(words)
    base, derived = _Splits.of(text, 0, longest_replaced), _Splits.of(text, 1, LONGEST_AFFIX)
    if not len(base.stems):
        return Relatives(base.words, base.words, base.words)
    order = np.argsort(base.stems, kind="stable")
    stems, firsts, sizes = np.unique(base.stems[order], return_index=True, return_counts=True)

    def pairs_from(first: int) -> tuple[np.ndarray, np.ndarray]:
        wanted = derived.stems[first : first + _SPLITS_AT_ONCE]
        found = np.searchsorted(stems, wanted).clip(max=len(stems) - 1)
        matches = np.where(stems[found] == wanted, sizes[found], 0)
        j, places = spans(firsts[found], matches.clip(max=_MOST_BASES_ON_STEM))
        i, j = order[places], j + first
        # Each pair once: cut where the two words part, with the shorter ending on the base.
        longer = derived.sizes[j] - base.sizes[i]
        in_order = (longer > 0) | ((longer == 0) & (base.initials[i] < derived.initials[j]))
        once = in_order & (base.initials[i] != derived.initials[j])
        return i[once].astype(np.int32), j[once].astype(np.int32)

    parts = map(pairs_from, range(0, len(derived.stems) + 1, _SPLITS_AT_ONCE))
    i, j = map(np.concatenate, zip(*parts, strict=True))
    changes = base.endings[i] * np.uint64(0xBF58476D1CE4E5B9) + derived.endings[j]
    distinct, n_pairs = np.unique(changes, return_counts=True)
    common = distinct[n_pairs >= FEWEST_PAIRS_IN_RULE]
    rules = common.searchsorted(changes).astype(np.int32)
    kept = common.searchsorted(changes, "right") > rules
    return Relatives(base.words[i[kept]], derived.words[j[kept]], rules[kept])
