"""The words, lists and axes that a user asks about, as rows of the vocabulary."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gibbsvec.embed.studies.reweighting.study import Study
from gibbsvec.runtime.errors import InputError, UnknownWordError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Concept:
    """A word, or a list of words that each count the same."""

    label: str
    rows: tuple[int, ...]
    unknown: tuple[str, ...] = ()  # members that the corpus lacks
    is_fixed: bool = False  # the same in every slice
    base_rows: tuple[int, ...] = ()  # members that are fixed by a base, and not among `rows`


def as_list(given: Any) -> list[Any]:
    """One string, or none, as a list of options."""
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def members(given: Any) -> list[str]:
    """The words of a list.

    >>> members("rich, wealthy"), members(["1,000"])
    (['rich', 'wealthy'], ['1,000'])
    """
    words = given.split(",") if isinstance(given, str) else given
    if not isinstance(words, Sequence | set) or not all(isinstance(it, str) for it in words):
        raise InputError(f"expected a word or a list of words, not {given!r:.60}")
    if not (words := [word.strip() for word in words if word.strip()]):
        raise InputError(f"expected a word or a list of words, and {given!r} has none")
    return sorted(words) if isinstance(given, set) else words


def poles(axis: Any) -> tuple[Any, Any]:
    """The two ends of an axis."""
    ends = axis.split(":") if isinstance(axis, str) else as_list(axis)
    if len(ends) != 2 or not all(ends):
        raise InputError(
            f"--axis must be two lists with a colon, as in he,man:she,woman, not {axis!r}"
        )
    return ends[0], ends[1]


def find_concept(study: Study, given: Any, is_fixed: bool = False) -> Concept:
    """A list may have unknown members, so long as one is known."""
    base = study.base.embedding if study.base and is_fixed else None

    def base_row(word: str) -> int | None:
        row = None if base is None else base.row(word)
        return row if base and row is not None and base.vectors[row].any() else None

    # A word such as 1,000 is no list.
    is_word = isinstance(given, str) and (study.known.row(given), base_row(given)) != (None, None)
    words, rows, base_rows, unknown = [given] if is_word else members(given), [], [], {}
    for word in words:
        if (row := base_row(word)) is not None:
            base_rows.append(row)
            continue
        try:
            study.check_contexts(row := study.row(word))
            rows.append(row)
        except UnknownWordError as error:
            unknown[word] = error
    if not (rows or base_rows):
        raise unknown[words[0]]
    for reason in unknown.values():
        logger.warning("Left out of its list: %s", reason)
    own, based = (tuple(sorted(set(it))) for it in (rows, base_rows))
    return Concept(",".join(words), own, tuple(unknown), is_fixed, based)
