"""Decoders that need no features: a constant, a lookup table, and a task's own rules."""

from dataclasses import dataclass, replace

import numpy as np

from gibbsvec.analysis.ceilings.codes import code_count
from gibbsvec.analysis.ceilings.lookup import best_lookup
from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code
from gibbsvec.analysis.comparison.scoring import Estimate
from gibbsvec.analysis.comparison.splits import Splits, Trial
from gibbsvec.analysis.probes.problem import Problem
from gibbsvec.analysis.tasks.task import Task

LOOKUP = "lookup table"


@dataclass(frozen=True, eq=False)
class Baseline:
    """One such decoder's figures. Those without a list are at the first ε."""

    accuracies: list[Estimate]
    known: Estimate | None
    metrics: dict[str, float]
    answers: np.ndarray  # for each held-out row
    surprisals: np.ndarray | None = None


def measure_baselines(task: Task, splits: Splits) -> dict[str, Baseline]:
    """The constant answer comes first: the majority, or the mean."""
    held_out, epsilon = splits.headline.held_out, task.tolerances[0]
    on_known = {}
    if splits.known:
        for name, answers in _answers(task, splits.known).items():
            on_known[name] = splits.known.held_out.estimate(answers, epsilon)
    baselines = {
        name: Baseline(
            [held_out.estimate(answers, tolerance) for tolerance in task.tolerances],
            on_known.get(name),
            held_out.other_metrics(answers),
            answers,
        )
        for name, answers in _answers(task, splits.headline).items()
    }
    if task.sample.points is None:
        majority, surprisals = baselines["majority"], _surprisals_by_class_shares(splits.headline)
        metrics = majority.metrics | {"cross_entropy": held_out.mean(surprisals).value}
        baselines["majority"] = replace(majority, metrics=metrics, surprisals=surprisals)
    return baselines


def _answers(task: Task, trial: Trial) -> dict[str, np.ndarray]:
    held_out, problems = trial.held_out, trial.problems
    constants = np.array([_constant(problem.train.sample) for problem in problems])
    tables = [_table(task, *each) for each in zip(problems, constants, strict=True)]
    return {
        "majority" if task.sample.points is None else "mean": constants[held_out.folds],
        LOOKUP: held_out.gather(tables),
        **{name: answers[held_out.rows] for name, answers in task.rules.items()},
    }


def _constant(train: Sample) -> np.ndarray:
    if train.points is None:
        return totals_by_code(train.meanings, train.counts).argmax(0)
    return np.average(train.targets, axis=0, weights=train.counts)


def _table(task: Task, problem: Problem, constant: np.ndarray) -> np.ndarray:
    """What memorising gives: the best answer for each training input, and else the constant."""
    train = problem.train
    table = np.repeat(constant[None], len(task.inputs), axis=0)
    if problem.classify or problem.epsilon is not None:
        lookup = best_lookup(train.sample, problem.epsilon, rough=True)
        table[train.inputs] = lookup.answers[train.inputs]
    else:
        table[train.inputs] = train.means
    return table


def _surprisals_by_class_shares(trial: Trial) -> np.ndarray:
    """−log₂ of each held-out row's class's share in training, with one more label of each class."""
    test, trains = trial.held_out.sample, [problem.train.sample for problem in trial.problems]
    classes = code_count(trains[0].meanings)
    totals = np.array([totals_by_code(one.meanings, one.counts, classes) + 1 for one in trains])
    shares = (totals / totals.sum(1, keepdims=True))[trial.held_out.folds, test.meanings]
    return -np.log2(shares)
