"""What a comparison finds."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gibbsvec.analysis.comparison.scoring import Accuracy
from gibbsvec.analysis.comparison.task_bounds import TaskBounds
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.problem import Problem
from gibbsvec.analysis.tasks.task import Task

Interval = tuple[float, float]


@dataclass(frozen=True)
class LayerResult:
    """The probe that validation chose for one layer. Test accuracies are at each ε."""

    layer: int
    pooling: str
    probe: str
    validation_accuracy: float
    accuracies: list[Accuracy]
    ridge: dict[str, float]  # ridge's test accuracy at the first ε, by pooling


@dataclass(frozen=True)
class Scores:
    """One family's figures. Those without a list are at the first ε."""

    layers: list[LayerResult]
    selected: int  # a place in `layers`
    controls: list[Accuracy]  # the chosen probe, trained on shuffled meanings
    own_bounds: Interval  # floor and ceiling over the chosen view's distinct vectors
    merged_share: float  # of observations whose vector belongs to a commoner input too
    repeated: Accuracy | None  # on the test rows whose input repeats, where most do not
    coverage: float | None  # the share of the task's words that are in the vocabulary
    details: dict[str, Any]

    @property
    def chosen(self) -> LayerResult:
        return self.layers[self.selected]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Scores":
        layers = [
            LayerResult(**layer | {"accuracies": [Accuracy(*a) for a in layer["accuracies"]]})
            for layer in saved["layers"]
        ]
        return replace(
            cls(**saved),
            layers=layers,
            controls=[Accuracy(*values) for values in saved["controls"]],
            own_bounds=tuple(saved["own_bounds"]),
            repeated=saved["repeated"] and Accuracy(*saved["repeated"]),
        )


class ErrorSplit(NamedTuple):
    """Where a family's error, 1 − accuracy, comes from."""

    language: Interval  # 1 − the best accuracy from the input
    featurizer: Interval  # that best accuracy − the best from the family's vectors
    probe: Interval  # the best from the vectors − the probe's


@dataclass(frozen=True, eq=False)
class FamilyResult:
    """One family's scores, its chosen probe, and that probe's answer for each input."""

    name: str
    scores: Scores
    probe: Probe = field(repr=False)
    answers: np.ndarray = field(repr=False)
    benchmark: dict[str, Any] | None = field(default=None, repr=False)  # as `evaluate --json`

    @property
    def accuracy(self) -> Accuracy:
        """On the test part, at the first ε."""
        return self.scores.chosen.accuracies[0]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Every family on one task."""

    task: Task
    problem: Problem
    limits: list[TaskBounds]  # at each ε; probes were chosen at the first
    families: dict[str, FamilyResult]
    settings: dict[str, Any]
    report: Path | None = None

    def error_split(self, name: str) -> ErrorSplit:
        """One family's error at the first ε.

        Probe ≤ best from its vectors ≤ best from the input, so each one's limits bound the others.
        """
        family, ceiling = self.families[name], self.limits[0].ceiling
        leader = max(self.families.values(), key=lambda f: f.scores.chosen.validation_accuracy)
        floor = min(max(self.limits[0].floor, leader.accuracy.low), ceiling)
        # Answering for the commonest input behind each vector loses at most the others' rows.
        merged, accuracy = family.scores.merged_share, family.accuracy
        own_floor, own_ceiling = family.scores.own_bounds
        own_ceiling = min(own_ceiling, ceiling)
        own_floor = min(max(own_floor, accuracy.low, floor - merged), own_ceiling)
        discarded = min(ceiling - own_floor, merged)
        return ErrorSplit(
            (1 - ceiling, 1 - floor),
            (min(max(floor - own_ceiling, 0), discarded), discarded),
            (max(own_floor - accuracy.high, 0), max(own_ceiling - accuracy.low, 0)),
        )
