"""What a task allows any family, and what needs no features at all."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gibbsvec.analysis.ceilings.bounds import certified_ceiling
from gibbsvec.analysis.ceilings.fano import list_fano_ceiling
from gibbsvec.analysis.ceilings.lookup import best_lookup
from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code
from gibbsvec.analysis.ceilings.summary import Bounds, measure_ceiling
from gibbsvec.analysis.comparison.scoring import Accuracy, repeated_part, score_rows
from gibbsvec.analysis.probes.problem import Problem
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.runtime.progress import track


@dataclass(frozen=True)
class TaskBounds:
    """At one ε, for exactly the input that featurizers receive."""

    epsilon: float | None
    floor: float
    ceiling: float
    fano: float  # list Fano from the plug-in entropy: an estimate, not a bound
    most_test_hits: int  # of any lookup table, even one that is fitted to the test rows
    baselines: dict[str, Accuracy]
    without_context: tuple[float, float] | None  # floor and ceiling of the utterance alone
    repeated_ceiling: float | None  # on inputs that repeat, where most do not

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "TaskBounds":
        baselines = {name: Accuracy(*values) for name, values in saved["baselines"].items()}
        alone = saved["without_context"] and tuple(saved["without_context"])
        return replace(cls(**saved), baselines=baselines, without_context=alone)


def is_undetermined(sample: Sample) -> bool:
    """Whether so many inputs are unique that the ceiling says little."""
    return sample.singleton_share() > 0.5


def measure_limits(task: Task, problem: Problem, confidence: float) -> list[TaskBounds]:
    """The limits at each of the task's ε."""
    return [
        _limits(task, problem, epsilon, confidence)
        for epsilon in track(task.tolerances, "Measuring ceilings")
    ]


def _limits(task: Task, problem: Problem, epsilon: float | None, confidence: float) -> TaskBounds:
    options = {"epsilon": epsilon, "confidence": confidence, "seed": problem.seed}
    (alone,) = measure_ceiling(task.observed, **options).bounds
    given = alone.with_context or alone
    test, repeated = problem.test.sample, repeated_part(task.sample, task.sample)
    answers = _constant_answer(problem.train.sample) | task.rules
    return TaskBounds(
        epsilon,
        given.floor,
        given.ceiling,
        _fano(alone),
        best_lookup(test, epsilon).most_hits,
        {name: score_rows(test, own, epsilon, confidence) for name, own in answers.items()},
        (alone.floor, alone.ceiling) if alone.with_context else None,
        certified_ceiling(repeated, epsilon, confidence)
        if is_undetermined(task.sample) and repeated.size
        else None,
    )


def _fano(bounds: Bounds) -> float:
    estimates = bounds.estimates
    if (entropy := estimates.entropy_with_context_bits) is None:
        return estimates.fano
    return list_fano_ceiling(entropy, estimates.n_cells, estimates.list_size)


def _constant_answer(train: Sample) -> dict[str, np.ndarray]:
    if train.points is None:
        return {"majority": totals_by_code(train.meanings, train.counts).argmax(0)}
    return {"mean": np.average(train.targets, axis=0, weights=train.counts)}
