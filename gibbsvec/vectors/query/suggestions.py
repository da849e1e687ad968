"""The error for an unknown word, with the spellings that may have been meant."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from gibbsvec.runtime.errors import UnknownWordError
from gibbsvec.vectors.spelling import is_edit, swaps

_SUGGESTIONS = 5
_WORDS_SEARCHED = 200_000  # the commonest


class MissingWordError(UnknownWordError):
    """Finds its suggestions only when it is read, since programs catch it in loops."""

    def __init__(self, word: object, spelling: str, words: Sequence[str], advice: str) -> None:
        super().__init__(f"unknown word {word!r}")
        self._spelling, self._words, self._advice = spelling, words, advice

    @cached_property
    def suggestions(self) -> list[str]:
        return suggest(self._spelling, self._words[:_WORDS_SEARCHED])

    def __str__(self) -> str:
        listed = ", ".join(map(repr, self.suggestions))
        found = f"did you mean {listed}?" if listed else "no known word is spelt like it."
        return f"{self.args[0]}; {found} {self._advice}".strip()

    def __reduce__(self) -> tuple[Any, ...]:
        return UnknownWordError, (str(self),)  # without the vocabulary


def suggest(word: str, words: Sequence[str]) -> list[str]:
    """The `words` that are one slip away, commonest first, or else those most like it.

    >>> suggest("teh", ["the", "of", "ten", "tech"]), suggest("rivierre", ["river", "lake"])
    (['the', 'ten', 'tech'], ['river'])
    """
    swapped, ends = set(swaps(word)), (word[:1], word[-1:])
    # One slip cannot change both ends of a word, and few misspellings do.
    near = [other for other in words if other[:1] == ends[0] or other[-1:] == ends[1]]
    slips = [
        other
        for other in near
        if abs(len(other) - len(word)) <= 1 and (other in swapped or is_edit(word, other))
    ]
    return slips[:_SUGGESTIONS] or get_close_matches(word, near, _SUGGESTIONS, cutoff=0.7)
