"""Ridge regression on points, or on class indicators, with its penalty chosen on validation.

W minimises Σ_u p_u ‖x_u W − y_u‖² + λ‖W‖² over centred x and y, where p_u is the share of training
observations with input u, and y_u their mean target. So (Xᵀ P X + λI) W = Xᵀ P Y.
"""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.problem import Problem, Score
from gibbsvec.analysis.probes.scaling import Scaled

_PENALTIES = (1e3, 30, 3, 1, 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4)  # for features of variance 1
_SPARSE_PENALTIES = (1e4, 100, 10, 3, 1, 0.3, 0.1, 0.01)  # times the squared row length over n
_SPARSE_TOLERANCE, _SPARSE_STEPS = 1e-3, 100


def fit_ridge(features: Matrix, problem: Problem, device: torch.device) -> tuple[Score, Probe]:
    """The ridge probe that does best on validation, and its score."""
    if sparse.issparse(features):
        path = _sparse_path(features, problem)
    else:
        path = _dense_path(Scaled(features, problem, device))
    scored = [
        (problem.score(outputs, problem.validation.squared_error(outputs)), probe)
        for outputs, probe in path
    ]
    return scored[problem.best([score for score, _ in scored])]


def _dense_path(scaled: Scaled) -> Iterator[tuple[np.ndarray, Probe]]:
    """Validation outputs and the probe, for each penalty."""
    roots = scaled.shares.sqrt()[:, None]
    intercept = scaled.shares @ scaled.targets
    x, y = scaled.train.mul_(roots), (scaled.targets - intercept) * roots
    dual = len(x) < x.shape[1]  # then the same W comes from the smaller matrix X Xᵀ
    gram, right = (x @ x.T, y) if dual else (x.T @ x, x.T @ y)
    solver = "cpu" if x.device.type == "mps" else x.device  # MPS has no float64
    gram, right = gram.to(solver).double(), right.to(solver).double()
    diagonal = gram.diagonal().clone()
    for penalty in _PENALTIES:
        gram.diagonal().copy_(diagonal + penalty)
        factor, failed = torch.linalg.cholesky_ex(gram)
        if failed:  # rounding in the Gram matrix has outgrown the penalty
            return
        solution = torch.cholesky_solve(right, factor).float().to(x.device)
        weight = x.T @ solution if dual else solution
        outputs = scaled.unscaled(scaled.validation @ weight + intercept)
        yield outputs, scaled.probe(f"ridge, penalty {penalty:g}", [(weight, intercept)])


def _sparse_path(features: Matrix, problem: Problem) -> Iterator[tuple[np.ndarray, Probe]]:
    """Conjugate gradients, with X centred inside the products so that it stays sparse.

    scikit-learn's `Ridge` finds the same weights, but one class at a time and from zero for every
    penalty. Solving all classes together, from the last penalty's weights, is three to eight times
    faster (benchmarks/sparse_ridge.py).
    """
    train, validation = problem.train, features[problem.validation.inputs]
    x = features[train.inputs]
    used = np.union1d(x.indices, [0])  # every other column's weight is 0
    x = x[:, used]
    shares = (train.counts / train.counts.sum()).astype(np.float32)
    centre, mean_squares = shares @ x, shares @ x.power(2)
    intercept = np.average(train.means, axis=0, weights=train.counts).astype(train.means.dtype)
    unit = float(np.abs(train.means - intercept).max()) or 1.0
    right = x.T @ (shares[:, None] * ((train.means - intercept) / unit).astype(np.float32))
    solution = np.zeros(right.size, np.float32)

    for strength in _SPARSE_PENALTIES:
        penalty = strength * (float(mean_squares.sum()) or 1.0) / float(train.counts.sum())

        def normal(flat: np.ndarray, penalty: float = penalty) -> np.ndarray:
            weight = flat.reshape(right.shape)
            return (
                x.T @ (shares[:, None] * (x @ weight - centre @ weight)) + penalty * weight
            ).ravel()

        solution, _ = cg(
            LinearOperator((right.size, right.size), normal, dtype=np.float32),
            right.ravel(),
            solution,
            rtol=_SPARSE_TOLERANCE,
            maxiter=_SPARSE_STEPS,
            M=sparse.diags_array(np.repeat(1 / (mean_squares + penalty), right.shape[1])),
        )
        weight = np.zeros((features.shape[1], right.shape[1]), intercept.dtype)
        weight[used] = solution.reshape(right.shape).astype(intercept.dtype) * unit
        bias = intercept - centre @ weight[used]
        probe = Probe(f"ridge, penalty {penalty:.2g}", [(weight, bias)])
        yield probe.outputs(validation), probe
