"""What a family loses by giving different inputs exactly the same vector."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from gibbsvec.analysis.ceilings.bounds import certified_ceiling, held_out_floor
from gibbsvec.analysis.ceilings.codes import code_count, encode_labels, encode_rows
from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.probes.metrics import headline_metric
from gibbsvec.analysis.probes.probe import dense
from gibbsvec.analysis.tasks.task import Task


def measure_collisions(
    vectors: Matrix, task: Task, confidence: float, seed: int
) -> tuple[tuple[float, float] | None, float]:
    """Floor and ceiling when inputs with equal vectors are one, and the share merged away."""
    epsilon = task.tolerances[0]
    if headline_metric(task.sample, epsilon) != "accuracy":
        return None, 0.0
    codes = _number_vectors(vectors)
    if code_count(codes) == len(task.inputs):
        return None, 0.0
    commonest = np.zeros(code_count(codes), np.int64)
    np.maximum.at(commonest, codes, task.sample.utterance_counts())
    merged = task.sample.with_inputs(codes[task.sample.utterances])
    floor = held_out_floor(merged, epsilon, confidence, seed)
    ceiling = certified_ceiling(merged, epsilon, confidence)
    return (floor, ceiling), 1 - int(commonest.sum()) / merged.size


def _number_vectors(vectors: Matrix) -> np.ndarray:
    if not sparse.issparse(vectors):
        return encode_rows(dense(vectors[:]))[0]
    rows = sparse.csr_array(vectors).sorted_indices()
    spans = (slice(*ends) for ends in pairwise(rows.indptr))
    return encode_labels([rows.indices[s].tobytes() + rows.data[s].tobytes() for s in spans])[0]
