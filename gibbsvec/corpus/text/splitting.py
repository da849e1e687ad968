"""The ways to split a text into words."""

from typing import NamedTuple

import numpy as np

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text import characters as kind

# What punctuation may hold together. Each level implies the lower ones.
NOTHING, NUMBERS_AND_ADDRESSES, COMPOUNDS = range(3)


class Splitting(NamedTuple):
    """Where words end."""

    roles: np.ndarray  # for each kind of character, the kind that it acts as
    joins: int = NOTHING
    keeps_runs: bool = False  # whether neighbouring characters of an unspaced script stay together


def _roles(changes: dict[int, int]) -> np.ndarray:
    return np.array([changes.get(own, own) for own in kind.KINDS], np.uint8)


_INVISIBLE = {kind.SOFT_HYPHEN: kind.IGNORED}
_VISIBLE_AS_LETTERS = _INVISIBLE | dict.fromkeys(range(kind.IGNORED), kind.LETTER)

TEXT = Splitting(_roles({}), COMPOUNDS)
"""The default, whose rules are in `shapes.py`."""

RUNS = TEXT._replace(keeps_runs=True)
"""For vectors that may know longer words than one character of Chinese."""

PARTS = Splitting(_roles({}), NUMBERS_AND_ADDRESSES)
"""Where a compound of `TEXT` may be cut."""

PLAIN = Splitting(
    _roles({kind.UNDERSCORE: kind.DIGIT, kind.EMOJI: kind.OTHER, kind.FLAG: kind.OTHER})
)
"""At anything but letters, marks, digits, underscores, and apostrophes between letters."""

SPACES = Splitting(_roles(_VISIBLE_AS_LETTERS))
"""At white space."""

GIVEN = Splitting(_roles(_VISIBLE_AS_LETTERS | {kind.SPACE: kind.LETTER}))
"""At the NUL put between tokens that the caller made."""

PIECES = Splitting(
    _roles(
        _INVISIBLE
        | dict.fromkeys(range(kind.APOSTROPHE, kind.IGNORED), kind.SINGLE)
        | {kind.UNDERSCORE: kind.DIGIT}
    )
)
"""Where someone else's tokenizer may have cut: each sign of punctuation is a piece too."""


def corpus_splitting(settings: TextSettings) -> Splitting:
    """How a corpus's raw text is split."""
    return SPACES if settings.pretokenized else PLAIN if settings.split_compounds else TEXT


def new_text_splittings(
    settings: TextSettings | None, has_words: bool
) -> tuple[Splitting, Splitting | None]:
    """How text is split for a vocabulary, and where a word that it lacks is then cut, if at all.

    `settings` is None for outside vectors. Where someone else split the corpus, its words are all
    that is left of their rule.
    """
    if settings is None:
        return RUNS, PARTS
    if settings.ids:
        return SPACES, None
    if has_words and (settings.pretokenized or settings.given_tokens):
        return SPACES, PIECES
    splitting = corpus_splitting(settings)
    return splitting, PARTS if has_words and splitting is TEXT else None
