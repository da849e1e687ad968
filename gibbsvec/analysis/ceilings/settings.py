"""Which columns of a table are read, and how sure a ceiling is."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

LAYOUTS = ("single", "raters", "counts")
SAMPLED = ("texts", "rows")
# Squared distances near ε must neither overflow nor vanish.
_EPSILON_RANGE = (1e-100, 1e100)


@dataclass(frozen=True)
class ColumnSettings:
    """The roles of a table's columns."""

    utterance: str | Sequence[str] = setting(
        ("utterance",),
        "Column of what was said, or several joined by commas, such as premise,hypothesis.",
        typed_as=list[str],
    )
    meaning: str | Sequence[str] = setting(
        ("meaning",),
        "Column of what was meant, or several joined by commas: one for each rater, for each "
        "label's count or, with an --epsilon, for each coordinate.",
        typed_as=list[str],
    )
    context: str | Sequence[str] | None = setting(
        None, "Column of the context, or several joined by commas.", typed_as=list[str] | None
    )
    count: str | None = setting(
        None,
        "Column of how many times each row was observed. By default, one named count if there is "
        "one; '' for none.",
    )
    group: str | None = setting(
        None, "Column of the speaker or document, where its rows are not independent."
    )
    encoding: str = setting("utf-8", "Text encoding of the table.")
    layout: str | None = setting(
        None,
        "What a row's meaning cells hold. single: one label. raters: a label from each rater. "
        "counts: how many raters chose each label. By default, told from the cells.",
    )
    separator: str | None = setting(
        None, "What stands between labels that are joined in a cell. By default, told from them."
    )
    sampled: str | None = setting(
        None,
        "texts: the bounds hold for new texts. rows: they hold for new observations of a language "
        "that has these texts. By default, told from the table.",
    )

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, LAYOUTS)
        check_choice("sampled", self.sampled, SAMPLED)
        several = len(column_names(self.meaning)) > 1
        if self.separator is not None and (
            not self.separator or several or self.layout == "single"
        ):
            raise InputError(
                "--separator takes the text between the labels in one --meaning column, and does "
                "not go with --layout single"
            )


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


def check_choice(name: str, value: str | None, choices: Sequence[str]) -> None:
    """Refuse a value that is neither one of `choices` nor left to be told from the table."""
    if value is not None and value not in choices:
        raise InputError(f"--{name} takes {' or '.join(choices)}, not {value!r}")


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
