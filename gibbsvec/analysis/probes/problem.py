"""A sample cut into the parts that a probe is trained, chosen and tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from gibbsvec.analysis.ceilings.codes import code_count
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.probes.metrics import measure

_MAX_SHUFFLED = 10**6


class Score(NamedTuple):
    """Orders probes: by the headline metric on validation, then by loss."""

    value: float
    negative_loss: float


class Part:
    """Observations, gathered by distinct input."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._rows = sample.pooled()
        self.inputs, self._input_of_row = np.unique(self._rows.utterances, return_inverse=True)
        self.counts = np.bincount(self._input_of_row, self._rows.counts)

    @cached_property
    def means(self) -> np.ndarray:
        """Each input's class shares, or its mean point."""
        rows, points = self._rows, self.sample.points
        shape = len(self.inputs), code_count(self.sample.meanings)
        shares = rows.counts / self.counts[self._input_of_row]
        table = sparse.csr_array((shares, (self._input_of_row, rows.meanings)), shape=shape)
        return table.astype(np.float32).toarray() if points is None else table @ points[: shape[1]]

    def value(self, answers: np.ndarray, epsilon: float | None) -> float:
        """The headline metric of one answer for each of `inputs`."""
        return measure(self._rows, answers.take(self._input_of_row, axis=0), epsilon).value

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        """The classes or points that a probe's outputs stand for."""
        return outputs.argmax(-1) if self.sample.points is None else outputs

    def cross_entropy(self, scores: np.ndarray) -> float:
        """The mean over observations, in nats, of the softmax of class scores."""
        return -float(np.average((log_softmax(scores, 1) * self.means).sum(1), weights=self.counts))

    def squared_error(self, outputs: np.ndarray) -> float:
        """The mean over observations, less the part that no function of the input can remove."""
        return float(np.average(np.square(outputs - self.means).sum(1), weights=self.counts))


@dataclass(frozen=True, eq=False)
class Problem:
    """Three parts of one sample, and the ε at which probes are chosen."""

    train: Part
    validation: Part
    test: Part
    epsilon: float | None
    seed: int
    validation_units: float = np.inf  # how many independent draws validation is worth

    @property
    def classify(self) -> bool:
        return self.train.sample.points is None

    def score(self, outputs: np.ndarray, loss: float) -> Score:
        """The score of outputs for the validation inputs."""
        if not np.isfinite(loss):
            return Score(-np.inf, -np.inf)
        return Score(self.validation.value(self.validation.answers(outputs), self.epsilon), -loss)

    def judge(self, outputs: np.ndarray) -> Score:
        """`score`, with the cross-entropy of class scores or the squared error of points."""
        loss = self.validation.cross_entropy if self.classify else self.validation.squared_error
        return self.score(outputs, loss(outputs))

    def best(self, scores: Sequence[Score]) -> int:
        """The place of the best score.

        For classes, accuracies within one standard error of the highest count as tied, and the
        loss decides. On a few hundred texts the highest is mostly luck, and a loss is steadier.
        """
        least = top = max(score.value for score in scores)
        if self.classify and top > 0:
            least -= np.sqrt(top * (1 - top) / self.validation_units)
        tied = (place for place, score in enumerate(scores) if score.value >= least)
        return max(tied, key=lambda place: scores[place].negative_loss)

    def shuffled(self) -> "Problem":
        """The control: meanings dealt at random among training and validation observations."""
        random = np.random.default_rng(self.seed)
        train, validation = (_shuffle(p.sample, random) for p in (self.train, self.validation))
        return replace(self, train=Part(train), validation=Part(validation))


def _shuffle(sample: Sample, random: np.random.Generator) -> Sample:
    counts = random.binomial(sample.counts, min(1, _MAX_SHUFFLED / sample.size))
    rows = np.repeat(np.arange(len(counts)), counts)
    # Every row stays, with no count, so that the control has an output for every class.
    return Sample(
        np.concatenate([sample.utterances, sample.utterances[rows]]),
        np.concatenate([sample.meanings, sample.meanings[random.permutation(rows)]]),
        np.repeat([0, 1], [len(counts), len(rows)]),
        sample.points,
    )
