"""A linear support vector machine, the classifier that suits sparse features.

Networks read only the commonest columns, and ridge is weak where classes are many. With only
those, TF-IDF would seem several points worse than its users find it.
"""

import warnings

import numpy as np
from scipy import sparse

from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.problem import Problem

_COSTS = (0.1, 0.3, 1, 3)  # C, for rows of length 1 and inputs of mean weight 1
_MAX_STEPS = 200


def fit_margins(features: Matrix, problem: Problem) -> list[Probe]:
    """A one-against-the-rest SVM for each cost, for validation to choose among."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    rows, classes = problem.train.sample.pooled(), problem.train.means.shape[1]
    x = features[rows.utterances]
    x = sparse.csr_matrix((x.data, x.indices, x.indptr), x.shape)  # liblinear's 32-bit indices
    weights = rows.counts / problem.train.counts.mean()
    squared_length = float(np.average(np.ravel(x.power(2).sum(1)), weights=weights)) or 1.0
    seen, probes = np.unique(rows.meanings), []
    for cost in _COSTS:
        weight = np.zeros((x.shape[1], classes), np.float32)
        bias = np.full(classes, -1, np.float32)  # the margin of a class that has no example
        if len(seen) == 1:
            bias[seen] = 1
            return [Probe("linear SVM", [(weight, bias)])]
        machine = LinearSVC(C=cost / squared_length, max_iter=_MAX_STEPS, random_state=problem.seed)
        with warnings.catch_warnings():  # validation judges a machine that stopped early
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            machine.fit(x, rows.meanings, weights)
        signs = np.array([-1, 1]) if len(seen) == 2 else 1  # two classes share one boundary
        weight[:, seen], bias[seen] = machine.coef_.T * signs, machine.intercept_ * signs
        probes.append(Probe(f"linear SVM, C {cost / squared_length:.2g}", [(weight, bias)]))
    return probes
