"""What a featurizer receives and returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

Matrix = Any
"""A row for each input: a NumPy array, a memory map, `Rows` or a SciPy sparse matrix."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """The distinct texts of a task."""

    texts: Sequence[str]
    spans: np.ndarray | None = None  # the marked characters of each text, as (start, end)
    table_rows: np.ndarray | None = None  # the text of each row of the table; -1 for a dropped row
    pairs: "Pairs | None" = None  # where each input is several texts, which `texts` shows joined

    def __len__(self) -> int:
        return len(self.texts)

    def parts(self) -> list[Sequence[str]]:
        """The texts, or where they are marked, the marked parts and then what surrounds them."""
        if self.spans is None:
            return [self.texts]
        marked = list(zip(self.texts, self.spans.tolist(), strict=True))
        return [
            [text[start:end] for text, (start, end) in marked],
            [f"{text[:start]} {text[end:]}" for text, (start, end) in marked],
        ]


class Pairs(NamedTuple):
    """The single texts that a featurizer is given, and which of them make up each input."""

    inputs: Inputs
    places: np.ndarray  # as (input, side)


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a memory map, read only when they are asked for."""

    array: np.ndarray
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.array.shape[1]

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.array[self.rows[rows]]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


class View(NamedTuple):
    """One of a family's representations. Validation chooses among them."""

    layer: int = 0
    pooling: str = ""


@dataclass(frozen=True, eq=False)
class Features:
    """A matrix for each view. Probes read one at a time, so memory maps may exceed memory."""

    views: Mapping[View, Matrix]
    words: np.ndarray | None = None  # for each input, its words in the vocabulary and all its words
    details: dict[str, Any] = field(default_factory=dict)  # shown in the report; JSON values


@runtime_checkable
class Featurizer(Protocol):
    """A family of features.

    One that also has a method `fingerprint() -> str`, which changes whenever its features would,
    has its results cached.
    """

    name: str

    def featurize(self, inputs: Inputs) -> Features | Matrix:
        """`Features`, a matrix with a row for each input, or an array of layers of those."""
