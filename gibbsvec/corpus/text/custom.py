"""A tokenizer of the caller's own."""

import re
from collections.abc import Callable, Iterable, Iterator

from gibbsvec.runtime.errors import InputError

Tokenizer = Callable[[str], Iterable[str]]


def tokenize_lines(tokenizer: Tokenizer, text: str) -> Iterator[list[str]]:
    """The tokens that a caller's own tokenizer finds on each line."""
    for line in re.split("\r\n?|\n", text.removeprefix("\ufeff")):
        tokens = tokenizer(line) if line.strip() else []
        try:
            if isinstance(tokens, str):
                raise TypeError
            words = list(filter(None, map(str.strip, tokens)))
        except TypeError:
            raise InputError(
                f"the tokenizer must return a list of strings, not {tokens!r:.60}"
            ) from None
        yield words
