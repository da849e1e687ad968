"""Rescale a probe's outputs on validation, in ways that leave its headline metric as it is."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.probes.metrics import headline_metric
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.problem import Part, Problem, Score

_LOG_GAINS = (-7, 7)


def calibrate(probe: Probe, features: Matrix, problem: Problem) -> tuple[Score, Probe]:
    """Make the softmax of class scores a probability, and give ranked numbers their best scale.

    Neither accuracy nor Spearman's ρ cares for scale, so a probe chosen by them has none yet. The
    score returned has a loss that can be compared between probes of any kind.
    """
    validation = problem.validation
    outputs = probe.outputs(features[validation.inputs]).astype(float)
    if problem.classify:
        gain, shift = _inverse_temperature(outputs, validation), 0.0
    elif headline_metric(validation.sample, problem.epsilon) == "spearman":
        gain, shift = _rising_line(outputs[:, 0], validation)
    else:
        return problem.judge(outputs), probe
    weight, bias = probe.layers[-1]
    layers = [*probe.layers[:-1], (weight * gain, bias * gain + shift)]
    return problem.judge(outputs * gain + shift), replace(probe, layers=layers)


def _inverse_temperature(scores: np.ndarray, part: Part) -> float:
    """Temperature scaling (Guo et al. 2017). One more label, of any class, keeps it finite."""
    doubt = 1 / (part.sample.size + 1)
    shares = (1 - doubt) * part.means + doubt / scores.shape[1]

    def cross_entropy(log_gain: float) -> float:
        logs = log_softmax(np.exp(log_gain) * scores, axis=1)
        return -part.counts @ (shares * logs).sum(1)

    return float(np.exp(minimize_scalar(cross_entropy, bounds=_LOG_GAINS).x))


def _rising_line(answers: np.ndarray, part: Part) -> tuple[float, float]:
    """The slope and intercept of least squares, unless they would turn the order round."""
    targets, shares = part.means[:, 0], part.counts / part.counts.sum()
    centred = answers - shares @ answers
    covariance = shares @ (centred * (targets - shares @ targets))
    if covariance <= 0 or not np.ptp(answers):
        return 1.0, 0.0
    slope = float(covariance / (shares @ np.square(centred)))
    return slope, float(shares @ (targets - slope * answers))
