"""Which columns of a table are read, and how sure a ceiling is."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

# Squared distances near ε must neither overflow nor vanish.
_EPSILON_RANGE = (1e-100, 1e100)


@dataclass(frozen=True)
class ColumnSettings:
    """The roles of a table's columns."""

    utterance: str = setting("utterance", "Column of what was said.")
    meaning: str | Sequence[str] = setting(
        ("meaning",),
        "Column of what was meant, or several joined by commas. They hold coordinates if there "
        "is an --epsilon, and labels if not.",
        typed_as=list[str],
    )
    context: str | Sequence[str] | None = setting(
        None, "Column of the context, or several joined by commas.", typed_as=list[str] | None
    )
    count: str | None = setting(None, "Column of how many times each row was observed.")
    group: str | None = setting(
        None, "Column of the speaker or document, where its rows are not independent."
    )
    encoding: str = setting("utf-8", "Text encoding of the table.")


@dataclass(frozen=True)
class BoundSettings:
    """What counts as a hit, and how sure the floor and ceiling are."""

    epsilon: float | str | Sequence[float] | None = setting(
        None,
        "Count an answer strictly within this Euclidean distance, in the meaning columns' units, "
        "as right. Join several by commas.",
        typed_as=list[str] | None,
    )
    confidence: float = setting(0.95, "Confidence of the ceiling, and of the floor.")
    seed: int = setting(0, "Seed of the splits, and of whatever else is random.")

    def __post_init__(self) -> None:
        check_range(self, "confidence", 0.5, 0.999999999)
        check_range(self, "seed", 0, 2**32 - 1)
        parse_epsilons(self.epsilon)


def column_names(columns: str | Sequence[str] | None) -> list[str]:
    """The names in `"L,a,b"` or `["L", "a", "b"]`. A name that holds a comma is quoted."""
    lines = [columns] if isinstance(columns, str) else columns or ()
    return [name.strip() for row in csv.reader(lines, skipinitialspace=True) for name in row]


def parse_epsilons(epsilon: float | str | Sequence[float] | None) -> list[float]:
    """The distances in `0.2`, `"0.1,0.2"` or `[0.1, 0.2]`, in the order given."""
    if epsilon is None:
        return []
    several = isinstance(epsilon, Iterable) and not isinstance(epsilon, str)
    given: Any = epsilon if several else [epsilon]
    parts = [
        part for each in given for part in (each.split(",") if isinstance(each, str) else [each])
    ]
    typed = ",".join(map(str, parts))
    try:
        values = [float(part) for part in parts]
    except ValueError:
        raise InputError(f"--epsilon takes numbers such as 0.1,0.2, not {typed!r}") from None
    lowest, highest = _EPSILON_RANGE
    if not values or not all(lowest <= value <= highest for value in values):
        raise InputError(
            f"--epsilon must be positive ({lowest} to {highest}), with a point for decimals, "
            f"not {typed}; leave it out to ask for the exact meaning"
        )
    return values
