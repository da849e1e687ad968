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
    # These two use only the words that all the vectors have.
    common_score: float | None = None  # the score on those, if any vectors have others
    difference: Estimate | None = None  # that score minus that of the first vectors

    def paired(self, common: Self, first: Self | None, *, is_cut: bool) -> Self:
        """With the figures from `common`, its own score on the common words, and the `first`'s."""
        return replace(
            self,
            common_score=common.score if is_cut else None,
            difference=first and Estimate.of(common.samples - first.samples),
        )


@dataclass(frozen=True, kw_only=True)
class Result(Score):
    """The total of one set of vectors on one benchmark by one method, and its parts."""

    vectors: str
    benchmark: str
    method: str
    words: int = 0  # how many these vectors have, to be asked about and to answer with
    common_words: int | None = None  # how many all the vectors have, if any have others
    pearson: float | None = None  # for similarity, Pearson's r on the pairs behind `score`
    groups: dict[str, Score] = field(default_factory=dict, repr=False)
    relations: dict[str, Score] = field(default_factory=dict, repr=False)
    answers: pa.Table | None = field(default=None, repr=False, compare=False)

    def paired(self, common: Self, first: Self | None, *, is_cut: bool) -> Self:
        parts: dict[str, Any] = {
            kind: {
                name: score.paired(
                    getattr(common, kind)[name], first and getattr(first, kind)[name], is_cut=is_cut
                )
                for name, score in getattr(self, kind).items()
            }
            for kind in ("groups", "relations")
        }
        return replace(super().paired(common, first, is_cut=is_cut), **parts)

    def to_dict(self) -> dict[str, Any]:
        return dict.fromkeys(("vectors", "benchmark", "method")) | super().to_dict()


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, Estimate):
        return value.to_dict()
    return None if isinstance(value, float) and math.isnan(value) else value
