"""What a Python caller may give as a corpus: paths, tables, texts and lists of tokens."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain, islice
from numbers import Integral
from typing import Any

from gibbsvec.io.files import Location, is_url, local_path, suffixes
from gibbsvec.io.kinds import MARKUP, TABLES, kind_of
from gibbsvec.runtime.errors import InputError


class OptionColumn(str):
    """A column's name, from an option that takes other values too."""

    choices: str  # a clause to show if there is no such column


def corpus_items(corpus: Any) -> Iterable[Any]:
    """A list if there are paths or tables to look at before reading begins."""
    if isinstance(corpus, str | os.PathLike):
        return [Location(os.fspath(corpus))]
    if _is_table(type(corpus)):
        return [corpus]
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | Mapping | Set):
        raise InputError(
            "a corpus must be a path, a table, or a sequence of paths, texts or token lists, "
            f"not {type(corpus).__name__}"
        )
    items = iter(corpus)
    first = list(islice(items, 1))
    kinds = set(map(type, corpus if isinstance(corpus, list | tuple) else first))
    if any(issubclass(kind, os.PathLike) for kind in kinds):
        return [*first, *items]
    return chain(first, items)


def item_kind(item: Any) -> str:
    """One of "text", "tokens", "set" and "table"."""
    if isinstance(item, str):
        return "text"
    if isinstance(item, list | tuple):
        return "tokens"
    if isinstance(item, Set):
        return "set"
    if _is_table(type(item)):
        return "table"
    if isinstance(item, Iterable) and not isinstance(item, bytes | Mapping):
        return "tokens"
    raise InputError(
        "a corpus holds texts, lists of tokens or paths, "
        f"but one item is of type {type(item).__name__}: {item!r:.60}"
    )


def joined(tokens: Any, are_ids: bool) -> str:
    """Tokens with NUL between them. Ids may be integers too, and come in a set, which is sorted.

    >>> joined({"b", 10, "a"}, are_ids=True).split("\\0")
    ['10', 'a', 'b']
    """
    if (is_set := isinstance(tokens, Set)) and not are_ids:
        raise needs_items("sets")
    if not isinstance(tokens, list | tuple):
        tokens = tokens.tolist() if hasattr(tokens, "tolist") else list(tokens)
    try:
        return "\0".join(
            sorted(tokens) if is_set else tokens if are_ids else map(str.strip, tokens)
        )
    except TypeError:
        kinds = set(map(type, tokens))
    if wrong := [it for it in kinds if it is bool or not issubclass(it, str | Integral)]:
        raise InputError(f"tokens must be strings or integers, not {wrong[0].__name__}")
    if not are_ids:
        raise needs_items("integers")
    return "\0".join(sorted(map(str, tokens)) if is_set else map(str, tokens))


def needs_items(what: str) -> InputError:
    """The error for ids that are read as if they were words."""
    return InputError(f"{what} are read only as ids, with --preset items (preset='items')")


def not_file_names(texts: Iterator[str]) -> Iterator[str]:
    """The texts, unless they look like a list of files. To open them unasked could leak a file."""

    def is_name(text: str) -> bool:
        looks_like = len(text.split()) == 1 and (
            is_url(text) or suffixes(text)[0] == ".txt" or kind_of(text) in (*TABLES, *MARKUP)
        )
        return looks_like or os.path.exists(local_path(text))  # noqa: PTH110 (Path's may raise)

    first = list(islice(texts, 100))
    if all(map(is_name, first)):
        raise InputError(
            f"strings in a list are texts, but {first[0]!r} names a file; "
            "wrap each name in pathlib.Path, or each URL in gibbsvec.corpus.Location"
        )
    return chain(first, texts)


def _is_table(kind: type) -> bool:
    return hasattr(kind, "columns") or hasattr(kind, "read_next_batch")
