"""What an evaluation returns. Scores are fractions of 1, or NaN with nothing to score."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A figure, with the 95% interval that its resamples give."""

    score: float
    low: float
    high: float
    samples: np.ndarray = field(repr=False, compare=False)  # the score, then each resample's

    @classmethod
    def of(cls, samples: np.ndarray, **others: Any) -> Self:
        resampled = samples[1:][np.isfinite(samples[1:])]
        low, high = np.quantile(resampled, [0.025, 0.975]) if len(resampled) else (np.nan, np.nan)
        score = float(samples[0])
        return cls(score=score, low=float(low), high=float(high), samples=samples, **others)

    def to_dict(self) -> dict[str, Any]:
        """Values that JSON can hold, with None for NaN."""
        names = [declared.name for declared in fields(self)]
        return {n: _plain(getattr(self, n)) for n in names if n not in ("samples", "answers")}


@dataclass(frozen=True, kw_only=True)
class Score(Estimate):
    """Accuracy or Spearman's ρ on some questions; for similarity, a question is a pair."""

    coverage: float  # the share of questions that are answerable
    answerable_score: float  # the score on those alone
    questions: int
    answerable: int
    correct: int | None = None
    difference: Estimate | None = None  # this score minus that of the first vectors

    def against(self, first: Self) -> Self:
        """With the paired difference from `first` filled in."""
        return replace(self, difference=Estimate.of(self.samples - first.samples))


@dataclass(frozen=True, kw_only=True)
class Result(Score):
    """The total of one set of vectors on one benchmark by one method, and its parts."""

    vectors: str
    benchmark: str
    method: str
    pearson: float | None = None  # for similarity, Pearson's r on the pairs behind `score`
    groups: dict[str, Score] = field(default_factory=dict, repr=False)
    relations: dict[str, Score] = field(default_factory=dict, repr=False)
    answers: pa.Table | None = field(default=None, repr=False, compare=False)

    def against(self, first: Self) -> Self:
        return replace(
            super().against(first),
            groups={name: s.against(first.groups[name]) for name, s in self.groups.items()},
            relations={n: s.against(first.relations[n]) for n, s in self.relations.items()},
        )

    def to_dict(self) -> dict[str, Any]:
        return dict.fromkeys(("vectors", "benchmark", "method")) | super().to_dict()


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, Estimate):
        return value.to_dict()
    return None if isinstance(value, float) and math.isnan(value) else value
