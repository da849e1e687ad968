"""Finding a table's columns by name."""

from collections.abc import Sequence

from gibbsvec.runtime.errors import InputError


class MissingColumnError(InputError):
    """A table lacks a column, or a file has no columns at all."""


def folded(name: str) -> str:
    """A column's name without what people vary when they type it: case and spacing."""
    return " ".join(name.casefold().split())


def listed(header: Sequence[str]) -> str:
    """Column names for a message."""
    return ", ".join(repr(known[:40]) for known in header[:50] if known) or "none"


def find_columns(header: Sequence[str], wanted: Sequence[str] | None) -> dict[str, int]:
    """The position of each wanted column; of every named one for None. Exact names win."""
    positions = {}
    for name in filter(None, header) if wanted is None else wanted:
        found = [at for at, known in enumerate(header) if known == name]
        found = found or [at for at, known in enumerate(header) if folded(known) == folded(name)]
        if not found:
            known = listed(header)
            raise MissingColumnError(f"there is no column {name!r}; the columns are {known}")
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {name!r}; rename all but one")
        positions[name] = found[0]
    return positions


def is_needed(name: str, wanted: Sequence[str] | None) -> bool:
    """Whether a column is wanted, or holds an object whose key is."""
    return wanted is None or any(f"{folded(it)}.".startswith(f"{folded(name)}.") for it in wanted)
