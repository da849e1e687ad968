"""How text is read, and how it becomes words."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gibbsvec.io.files import codec_name
from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, flag, setting

_COMMENT = re.compile(r"(?:^|\s)(?:#+(?:\s|$)|\|).*")
_SEPARATOR = re.compile(r"[,;\t]")


@dataclass(frozen=True)
class TextSettings:
    """Saved with a model, so that queries are read as its corpus was.

    In Python, `stop_words` may also be the words themselves.
    """

    keep_case: bool = setting(False, "Keep capital letters.")
    pretokenized: bool = setting(False, "Split at white space only; a line is a sentence.")
    unwrap: bool | None = setting(
        None,
        "Join lines, and mend words hyphenated at their ends. By default, only in documents that "
        "are plainly hard-wrapped prose.",
    )
    encoding: str = setting("utf-8", "Character encoding of the files.")
    text_column: str | None = setting(None, "Column with a table's texts. By default, 'text'.")
    given_tokens: bool = False  # found by the reader: the caller split some of the text
    ids: bool = False  # set by the items preset: tokens are kept exactly as they are written
    split_compounds: bool = setting(
        False, "End a word at any punctuation, even in covid-19, 3.5 or a URL, and drop emoji."
    )
    stop_words: Any = setting(
        None, "A file of words to leave out, one on each line.", typed_as=Path | None
    )
    max_words: int | None = setting(None, "Keep at most this many words, the commonest.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "encoding", codec_name(self.encoding))
        words = listed(self.stop_words, "stop_words")
        if isinstance(self.stop_words, str | os.PathLike):
            words = [word for entry in words for word in entry.split()]
        object.__setattr__(self, "stop_words", tuple(sorted(set(words))))
        if self.max_words is not None:
            check_range(self, "max_words", 1)
        if self.ids:
            if self.split_compounds:
                raise InputError("--preset items keeps ids whole; drop --split-compounds")
            object.__setattr__(self, "keep_case", True)
            object.__setattr__(self, "pretokenized", True)
        if self.split_compounds and self.pretokenized:
            raise InputError("--pretokenized text is split at spaces only; drop --split-compounds")


def upgraded(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The text settings of a model or an encoded corpus of format 1, in today's terms."""
    is_split = not stored["pretokenized"]
    return {**stored, "split_compounds": is_split, "stop_words": [], "max_words": None}


def listed(source: Any, name: str) -> list[str]:
    """The entries of the setting `name`, which is None, some strings, or a file of them.

    Lines, commas, semicolons and tabs part a file's entries, and "# " or "|" begins a comment.
    """
    if source is None:
        return []
    if not isinstance(source, str | os.PathLike):
        entries = list(source) if isinstance(source, Iterable) else [source]
        if wrong := [entry for entry in entries if not isinstance(entry, str)]:
            raise InputError(f"{name} must be a file or a list of strings, not {wrong[0]!r:.60}")
        return list(filter(None, map(str.strip, entries)))
    path = as_path(source)
    if not path.exists() or path.is_dir():
        raise InputError(f"{flag(name)} must name a file, and there is no file {source}")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{flag(name)}: {source} is not UTF-8 text; save it as that")
    cells = [cell for line in text.splitlines() for cell in _cells(_COMMENT.sub("", line))]
    if not any(cells):
        raise InputError(f"{flag(name)}: {source} lists nothing")
    return list(filter(None, cells))


def _cells(line: str) -> list[str]:
    """A sign that is alone on its line is an entry, as in a list for pretokenized text."""
    if len(line.strip()) == 1:
        return [line.strip()]
    return [cell.strip().strip('"').strip() for cell in _SEPARATOR.split(line)]
