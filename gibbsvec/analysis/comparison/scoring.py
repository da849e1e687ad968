"""Scores on the test part, with intervals that count texts and groups, not their many labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from gibbsvec.analysis.ceilings.codes import combine_codes
from gibbsvec.analysis.ceilings.intervals import accuracy_interval
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.probes.metrics import headline_metric, measure, r_squared, spearman
from gibbsvec.analysis.probes.problem import Problem

_RANGES = {"accuracy": (0.0, 1.0), "spearman": (-1.0, 1.0), "r2": (-np.inf, 1.0)}


class Estimate(NamedTuple):
    """A figure from the test part, and a two-sided interval for its true value."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The test observations of all folds together. `answers` always have one for each row."""

    sample: Sample
    rows: np.ndarray  # each row's place in the task's sample
    folds: np.ndarray
    texts: np.ndarray | None  # each row's text, where texts are the sampled units
    confidence: float

    def gather(self, by_fold: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        """Each row's answer, from every fold's answer for each input of the task."""
        return np.asarray(by_fold)[self.folds, self.sample.utterances]

    def estimate(self, answers: np.ndarray, epsilon: float | None) -> Estimate:
        """The headline metric. The interval is exact only for the accuracy of independent rows.

        With texts or groups, an accuracy's is Clopper and Pearson's at the effective sample size
        that their spread shows (Korn and Graubard 1998).
        """
        metric = headline_metric(self.sample, epsilon)
        value, influence = measure(self.sample, answers, epsilon)
        lowest, highest = _RANGES[metric]
        if self._units <= 1:
            return Estimate(value, lowest, highest)
        if metric != "accuracy":
            margin = self._margin(self._variance(influence))
            return Estimate(value, max(value - margin, lowest), min(value + margin, highest))
        trials: float = self.sample.size
        if self._clusterings:
            # One more unit, all right or all wrong, stands for those too rare to have been seen.
            effective = value * (1 - value) / (self._variance(influence) + self._units**-2)
            shrink = (self._quantile(trials) / self._quantile(self._units)) ** 2
            trials = min(max(effective, self._units), trials) * shrink
        return Estimate(value, *accuracy_interval(value * trials, trials, self.confidence))  # type: ignore[arg-type]

    def difference(
        self, answers: np.ndarray, others: np.ndarray, epsilon: float | None
    ) -> Estimate:
        """One decoder's headline metric less another's, paired on the same texts."""
        metric = headline_metric(self.sample, epsilon)
        own, other = (measure(self.sample, each, epsilon) for each in (answers, others))
        value, widest = own.value - other.value, float(np.ptp(_RANGES[metric]))
        if self._units <= 1:
            return Estimate(value, -widest, widest)
        variance = self._variance(own.influence - other.influence)
        if metric == "accuracy":  # one more win for each side, after Bonett and Price (2012)
            variance += 2 * self._units**-2
        margin = self._margin(variance)
        return Estimate(value, max(value - margin, -widest), min(value + margin, widest))

    def mean(self, values: np.ndarray) -> Estimate:
        """The mean over observations of a value for each row, such as a difference of losses."""
        mean = float(np.average(values, weights=self.sample.counts))
        margin = np.inf
        if self._units > 1:
            margin = self._margin(self._variance((values - mean) / self.sample.size))
        return Estimate(mean, mean - margin, mean + margin)

    def other_metrics(self, answers: np.ndarray) -> dict[str, float]:
        """Macro-F1 for classes; for numbers R², and Spearman's ρ if there is one column."""
        sample = self.sample
        if sample.points is None:
            return {"macro_f1": _macro_f1(sample, answers)}
        ranked = {"spearman": spearman(sample, answers).value} if answers.shape[1] == 1 else {}
        return ranked | {"r2": r_squared(sample, answers).value}

    @cached_property
    def _clusterings(self) -> list[np.ndarray]:
        return [codes for codes in (self.texts, self.sample.groups) if codes is not None]

    @cached_property
    def _units(self) -> float:
        return effective_units(self.sample, self._clusterings)

    def _variance(self, influence: np.ndarray) -> float:
        """With texts and groups both, the two-way variance (Cameron, Gelbach and Miller 2011)."""
        if not self._clusterings:
            return float(self.sample.counts @ np.square(influence))
        each = [self._jackknife(influence, codes) for codes in self._clusterings]
        if len(each) > 1:
            each.append(sum(each) - self._jackknife(influence, combine_codes(self._clusterings)))
        return max(each)

    def _jackknife(self, influence: np.ndarray, codes: np.ndarray) -> float:
        """The spread of the figure as each unit in turn is left out."""
        counts = self.sample.counts
        shares = np.bincount(codes, counts) / self.sample.size
        changes = np.bincount(codes, counts * influence) / (1 - shares)
        return float(changes @ changes * (1 - 1 / np.count_nonzero(shares)))

    def _margin(self, variance: float) -> float:
        return self._quantile(self._units) * variance**0.5

    def _quantile(self, units: float) -> float:
        return float(stdtrit(max(units - 1, 1), (1 + self.confidence) / 2))


def effective_units(sample: Sample, clusterings: Sequence[np.ndarray | None]) -> float:
    """How many equal, independent units the observations are worth, at worst (Kish 1965)."""
    size = float(sample.size)
    sizes = (np.bincount(codes, sample.counts) for codes in clusterings if codes is not None)
    return min((size**2 / float(own @ own) for own in sizes), default=size)


def hold_out(problems: Sequence[Problem], texts: np.ndarray | None, confidence: float) -> HeldOut:
    """The test parts of some folds. `texts` numbers each row's text, if texts were sampled."""
    whole = problems[0].test.sample
    counts = np.stack([problem.test.sample.counts for problem in problems])
    folds, rows = np.nonzero(counts)
    groups = None if whole.groups is None else whole.groups[rows]
    sample = Sample(
        whole.utterances[rows],
        whole.meanings[rows],
        counts[folds, rows],
        whole.points,
        None,
        groups,
    )
    return HeldOut(sample, rows, folds, None if texts is None else texts[rows], confidence)


def _macro_f1(sample: Sample, answers: np.ndarray) -> float:
    from sklearn.metrics import f1_score

    return float(f1_score(sample.meanings, answers, average="macro", sample_weight=sample.counts))
