"""What a comparison finds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gibbsvec.analysis.ceilings.codes import combine_codes
from gibbsvec.analysis.ceilings.lookup import best_lookup
from gibbsvec.analysis.comparison.baselines import Baseline
from gibbsvec.analysis.comparison.scoring import Estimate, HeldOut
from gibbsvec.analysis.comparison.splits import Splits
from gibbsvec.analysis.comparison.task_bounds import TaskBounds
from gibbsvec.analysis.probes.metrics import headline_metric
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.runtime.errors import InputError

Interval = tuple[float, float]


@dataclass(frozen=True)
class LayerResult:
    """The probe that validation chose for one layer, and its headline metric at each ε."""

    layer: int
    pooling: str
    probe: str
    validation_accuracy: float
    accuracies: list[Estimate]
    ridge: dict[str, Estimate]  # at the first ε, by pooling


@dataclass(frozen=True)
class Scores:
    """One family's figures. Those without a list are at the first ε."""

    layers: list[LayerResult]
    selected: int  # a place in `layers`
    controls: list[float]  # the chosen probe, trained on shuffled meanings; R² in place of ρ
    known: Estimate | None  # on new labels of known texts, beside a headline on new ones
    metrics: dict[str, float]  # beside the headline metric
    curve: list[tuple[int, float]]  # training sizes, and ridge's headline metric at each
    own_bounds: Interval | None  # floor and ceiling from the vectors, if some inputs share one
    merged_share: float  # of observations whose vector belongs to a commoner input too
    neighbours: Interval | None  # an estimate of the best accuracy, where no ceiling exists
    coverage: float | None  # the share of the task's words that are in the vocabulary
    details: dict[str, Any]

    @property
    def chosen(self) -> LayerResult:
        return self.layers[self.selected]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Scores":
        layers = [
            replace(
                LayerResult(**layer),
                accuracies=[Estimate(*values) for values in layer["accuracies"]],
                ridge={pooling: Estimate(*values) for pooling, values in layer["ridge"].items()},
            )
            for layer in saved["layers"]
        ]
        return replace(
            cls(**saved),
            layers=layers,
            known=saved["known"] and Estimate(*saved["known"]),
            curve=list(map(tuple, saved["curve"])),
            own_bounds=saved["own_bounds"] and tuple(saved["own_bounds"]),
            neighbours=saved["neighbours"] and tuple(saved["neighbours"]),
        )


class ErrorSplit(NamedTuple):
    """Where a family's error, 1 − accuracy, comes from."""

    language: Interval  # 1 − the best accuracy from the input
    collisions: Interval  # what is lost where different inputs get exactly the same vector
    unread: Interval  # the rest: what the probe could not read from the vectors


@dataclass(frozen=True, eq=False)
class FamilyResult:
    """One family's scores, its chosen probe, and each fold's answer for each input."""

    name: str
    scores: Scores
    probe: Probe = field(repr=False)
    answers: np.ndarray = field(repr=False)
    surprisals: np.ndarray | None = field(repr=False)  # in bits, of each held-out row's class
    benchmark: dict[str, Any] | None = field(default=None, repr=False)  # as `evaluate --json`

    @property
    def accuracy(self) -> Estimate:
        """The headline metric on the test part, at the first ε."""
        return self.scores.chosen.accuracies[0]


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Every family on one task."""

    task: Task
    splits: Splits
    limits: list[TaskBounds]  # at each ε; none for numbers without an ε
    baselines: dict[str, Baseline]
    families: dict[str, FamilyResult]
    short_names: dict[str, str]
    settings: dict[str, Any]
    report: Path | None = None

    @property
    def metric(self) -> str:
        """What `accuracy` holds: accuracy, spearman or r2."""
        return headline_metric(self.task.sample, self.task.tolerances[0])

    @property
    def held_out(self) -> HeldOut:
        return self.splits.headline.held_out

    @cached_property
    def best(self) -> FamilyResult:
        """The family with the highest test score."""
        return max(self.families.values(), key=lambda family: family.accuracy.value)

    @cached_property
    def test_lookups(self) -> list[float]:
        """At each ε, the most that a lookup table can get, if it is fitted to the test rows."""
        test = self.held_out.sample
        by_fold = test.with_inputs(combine_codes([self.held_out.folds, test.utterances]))
        return [best_lookup(by_fold, own.epsilon).most_hits / test.size for own in self.limits]

    def difference(self, name: str, other: str | None = None, place: int = 0) -> Estimate:
        """One family's score less another's, by default the best's, at the ε in that place."""
        families = self.families[name], self.best if other is None else self.families[other]
        if families[0] is families[1]:
            return Estimate(0.0, 0.0, 0.0)
        own, others = (self.held_out.gather(family.answers) for family in families)
        return self.held_out.difference(own, others, self.task.tolerances[place])

    def extra_bits(self, decoder: FamilyResult | Baseline) -> Estimate | None:
        """Its cross-entropy less the lowest of any family, paired on the same texts."""
        if decoder.surprisals is None:
            return None
        lowest = min(self.families.values(), key=lambda one: one.scores.metrics["cross_entropy"])
        assert lowest.surprisals is not None
        return self.held_out.mean(decoder.surprisals - lowest.surprisals)

    def error_split(self, name: str) -> ErrorSplit:
        """One family's error at the first ε.

        Probe ≤ best from its vectors ≤ best from the input, so each one's limits bound the others.
        """
        if not self.limits:
            raise InputError("numbers have a ceiling, and an error to split, only with an epsilon")
        family, floor, ceiling = self.families[name], self.limits[0].floor, self.limits[0].ceiling
        # Answering for the commonest input behind each vector loses at most the others' rows.
        merged, accuracy = family.scores.merged_share, family.accuracy
        own_floor, own_ceiling = family.scores.own_bounds or (floor, ceiling)
        own_ceiling = min(own_ceiling, ceiling)
        own_floor = min(max(own_floor, accuracy.low, floor - merged), own_ceiling)
        discarded = min(ceiling - own_floor, merged)
        return ErrorSplit(
            (1 - ceiling, 1 - floor),
            (min(max(floor - own_ceiling, 0), discarded), discarded),
            (max(own_floor - accuracy.high, 0), max(own_ceiling - accuracy.low, 0)),
        )
