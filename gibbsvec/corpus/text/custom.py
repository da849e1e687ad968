"""A tokenizer of the caller's own."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from operator import attrgetter

from gibbsvec.runtime.errors import InputError

Tokenizer = Callable[[str], Iterable[str]]


@dataclass(frozen=True)
class NamedTokenizer:
    """The function that MODULE:FUNCTION names. It is pickled as its name, so workers import it."""

    name: str
    folder: str  # searched first for the module

    def __post_init__(self) -> None:
        _imported(self.name, self.folder)

    def __call__(self, text: str) -> Iterable[str]:
        function = _imported(self.name, self.folder)
        try:
            tokens = function(text)
            return list(tokens) if isinstance(tokens, Iterator) else tokens
        except Exception as error:
            raise InputError(
                f"--tokenizer {self.name} failed on {text!r:.60}: {error!r}"
            ) from error


@cache
def _imported(name: str, folder: str) -> Tokenizer:
    module, _, attribute = name.rpartition(":")
    module = module.removesuffix(".py")
    if not all(part.isidentifier() for part in f"{module}.{attribute}".split(".")):
        raise InputError(f"--tokenizer must be MODULE:FUNCTION, such as jieba:lcut, not {name!r}")
    sys.path.insert(0, folder)
    try:
        function = attrgetter(attribute)(import_module(module))
    except Exception as error:
        raise InputError(f"--tokenizer {name} cannot be imported: {error}") from error
    finally:
        # Last from now on: the function may import its neighbours, but they must hide no library.
        sys.path.remove(folder)
        sys.path.append(folder)
    if not callable(function):
        raise InputError(f"--tokenizer {name} is a {type(function).__name__}, not a function")
    return function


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
