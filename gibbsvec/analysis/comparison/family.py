"""One family, from its features to its test scores."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from scipy import sparse

from gibbsvec.analysis.ceilings.bounds import certified_ceiling, held_out_floor
from gibbsvec.analysis.ceilings.codes import code_count, encode_labels, encode_rows
from gibbsvec.analysis.comparison.results import FamilyResult, Interval, LayerResult, Scores
from gibbsvec.analysis.comparison.scoring import Accuracy, repeated_part, score_rows
from gibbsvec.analysis.comparison.task_bounds import TaskBounds, is_undetermined
from gibbsvec.analysis.featurizers.protocol import Features, Matrix
from gibbsvec.analysis.probes.probe import dense
from gibbsvec.analysis.probes.problem import Problem
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.probes.sweep import Fit, best_fit, refit, sweep
from gibbsvec.analysis.tasks.task import Task

_ROWS_AT_ONCE = 4096


def probe_family(
    name: str,
    features: Features,
    task: Task,
    problem: Problem,
    limits: TaskBounds,
    settings: ProbeSettings,
    confidence: float,
    device: torch.device,
) -> FamilyResult:
    """Choose a probe on validation, and only then score on the test part."""
    found = sweep(features.views, problem, settings, device, name)
    chosen = best_fit(found.candidates)
    vectors = features.views[chosen.view]
    control = refit(chosen, vectors, problem.shuffled(), device)
    answers = _answers(chosen, vectors, problem, np.arange(len(task.inputs)))
    test = problem.test.sample

    def on_test(fit: Fit) -> list[Accuracy]:
        own = answers
        if fit is not chosen:
            own, inputs = np.zeros_like(answers), problem.test.inputs
            own[inputs] = _answers(fit, features.views[fit.view], problem, inputs)
        return [score_rows(test, own[test.utterances], e, confidence) for e in task.tolerances]

    depths = sorted({fit.view.layer for fit in found.candidates})
    layers = []
    for depth in depths:
        best = best_fit([fit for fit in found.candidates if fit.view.layer == depth])
        ridges = (fit for fit in found.ridges if fit.view.layer == depth)
        layers.append(
            LayerResult(
                depth,
                best.view.pooling,
                best.probe.description,
                best.score.hits / problem.validation.sample.size,
                on_test(best),
                {fit.view.pooling: on_test(fit)[0].value for fit in ridges},
            )
        )

    repeated = None
    if is_undetermined(task.sample) and (part := repeated_part(test, task.sample)).size:
        repeated = score_rows(part, answers[part.utterances], problem.epsilon, confidence)
    scores = Scores(
        layers,
        depths.index(chosen.view.layer),
        on_test(control),
        *_own_bounds(vectors, task, problem, limits, confidence),
        repeated,
        _coverage(features, task),
        features.details,
    )
    return FamilyResult(name, scores, replace(chosen.probe, labels=task.labels), answers)


def _answers(fit: Fit, vectors: Matrix, problem: Problem, inputs: np.ndarray) -> np.ndarray:
    pieces = np.split(inputs, range(_ROWS_AT_ONCE, len(inputs), _ROWS_AT_ONCE))
    return np.concatenate([problem.test.answers(fit.probe.outputs(vectors[p])) for p in pieces])


def _own_bounds(
    vectors: Matrix, task: Task, problem: Problem, limits: TaskBounds, confidence: float
) -> tuple[Interval, float]:
    """Floor and ceiling when inputs with equal vectors are one, and the share merged away."""
    codes = _number_vectors(vectors)
    if code_count(codes) == len(task.inputs):
        return (limits.floor, limits.ceiling), 0.0
    commonest = np.zeros(code_count(codes), np.int64)
    np.maximum.at(commonest, codes, task.sample.utterance_counts())
    merged = task.sample.with_inputs(codes[task.sample.utterances])
    floor = held_out_floor(merged, problem.epsilon, confidence, problem.seed)
    ceiling = certified_ceiling(merged, problem.epsilon, confidence)
    return (floor, ceiling), 1 - int(commonest.sum()) / merged.size


def _number_vectors(vectors: Matrix) -> np.ndarray:
    if not sparse.issparse(vectors):
        return encode_rows(dense(vectors[:]))[0]
    rows = sparse.csr_array(vectors).sorted_indices()
    spans = (slice(*ends) for ends in pairwise(rows.indptr))
    return encode_labels([rows.indices[s].tobytes() + rows.data[s].tobytes() for s in spans])[0]


def _coverage(features: Features, task: Task) -> float | None:
    if features.words is None:
        return None
    known, words = task.sample.utterance_counts() @ features.words.astype(float)
    return float(known / words) if words else 0.0
