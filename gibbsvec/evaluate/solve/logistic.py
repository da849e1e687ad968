"""Many small logistic regressions on the same samples, solved together.

LRCos fits about 2,000 on BATS. scikit-learn, one fit at a time, takes ten times as long (6.3 s
against 0.6), which is more than the rest of the run.
"""

import numpy as np

_TOLERANCE = 1e-6
_MOST_STEPS = 2000


def fit_logistic(
    samples: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and intercept for each row of sample `weights`; `labels` are 0 or 1.

    Each minimises ½|w|² + Σ weight·log-loss, as scikit-learn's LogisticRegression does at C = 1.
    The loss's curvature is at most ¼, so one matrix bounds every fit's Hessian, and steps by its
    inverse always descend (Böhning and Lindsay 1988). They run with momentum.
    """
    features = np.column_stack([samples.astype(np.float64), np.ones(len(samples))])
    penalty = np.append(np.ones(samples.shape[1]), 0)
    bound = (features.T * weights.max(axis=0) / 4) @ features + np.diag(penalty)
    inverse = np.linalg.inv(bound)
    loss_steps, penalty_steps = features @ inverse, penalty[:, None] * inverse
    fits = ahead = np.zeros((len(weights), len(penalty)))
    for _ in range(_MOST_STEPS):
        errors = weights * (1 / (1 + np.exp(-ahead @ features.T)) - labels)
        step = errors @ loss_steps + ahead @ penalty_steps
        fits, previous = ahead - step, fits
        if np.abs(step).max() < _TOLERANCE:
            break
        ahead = fits + 0.3 * (fits - previous)
    return fits[:, :-1], fits[:, -1]
