"""One family, from its features to its test scores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean, mode

import numpy as np
import torch
from scipy.special import log_softmax

from gibbsvec.analysis.ceilings.neighbours import neighbour_estimate
from gibbsvec.analysis.comparison.collisions import measure_collisions
from gibbsvec.analysis.comparison.curves import smaller_problems, training_size
from gibbsvec.analysis.comparison.results import FamilyResult, LayerResult, Scores
from gibbsvec.analysis.comparison.scoring import Estimate
from gibbsvec.analysis.comparison.splits import Splits, Trial
from gibbsvec.analysis.comparison.task_bounds import has_single_labels
from gibbsvec.analysis.featurizers.protocol import Features, Matrix, View
from gibbsvec.analysis.probes.metrics import headline_metric, r_squared
from gibbsvec.analysis.probes.networks import REFERENCE
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.ridge import fit_ridge
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.probes.sweep import Fit, Kind, Sweep, best_fit, fit_probe, sweep
from gibbsvec.analysis.tasks.task import Task
from gibbsvec.runtime.progress import track

_ROWS_AT_ONCE = 4096


def probe_family(
    name: str,
    features: Features,
    task: Task,
    splits: Splits,
    settings: ProbeSettings,
    device: torch.device,
) -> FamilyResult:
    """In each fold, choose a probe on validation, and only then score it on the test part."""
    views, problems, held_out = features.views, splits.headline.problems, splits.headline.held_out
    sweeps = [sweep(views, problem, settings, device, name) for problem in problems]
    chosen = [best_fit(one.candidates, own) for one, own in zip(sweeps, problems, strict=True)]
    controls = [
        fit_probe(fit.variant, fit.view, views[fit.view], problem.shuffled(), device)
        for fit, problem in zip(chosen, problems, strict=True)
    ]

    scorer = _Scorer(views, task, splits.headline)
    depth = mode(fit.view.layer for fit in chosen)
    layers = scorer.layers(sweeps, chosen, depth)
    answers = np.stack([scorer.answers(fit, np.arange(len(task.inputs))) for fit in chosen])
    metrics = held_out.other_metrics(held_out.gather(answers))
    surprisals = None
    if problems[0].classify:
        surprisals = scorer.surprisals(chosen)
        metrics["cross_entropy"] = held_out.mean(surprisals).value
    shown = next(fit for fit in chosen if fit.view.layer == depth)
    known = None
    if splits.known:
        known = _Scorer(views, task, splits.known).memorise(shown, settings, device)
    scores = Scores(
        layers,
        [layer.layer for layer in layers].index(depth),
        scorer.controls(controls),
        known,
        metrics,
        scorer.curve(sweeps[0], splits.tested_on == "new", device, name),
        *measure_collisions(views[shown.view], task, held_out.confidence, problems[0].seed),
        _neighbours(views[shown.view], task, problems[0].seed),
        _coverage(features, task),
        features.details,
    )
    return FamilyResult(name, scores, replace(shown.probe, labels=task.labels), answers, surprisals)


@dataclass(frozen=True, eq=False)
class _Scorer:
    """Scores probes on one trial. Wherever there are `fits`, there is one for each fold."""

    views: Mapping[View, Matrix]
    task: Task
    trial: Trial

    def answers(self, fit: Fit, inputs: np.ndarray) -> np.ndarray:
        return self._apply(fit.probe, fit.view, inputs, self.trial.problems[0].test.answers)

    def estimates(self, fits: Sequence[Fit]) -> list[Estimate]:
        """The headline metric at each ε."""
        answers = self._held_out_answers(fits)
        return [self.trial.held_out.estimate(answers, each) for each in self.task.tolerances]

    def controls(self, fits: Sequence[Fit]) -> list[float]:
        """R² stands in for ρ, which ignores scale: a chance trace of a cosine gives a large ρ."""
        sample = self.trial.held_out.sample
        if headline_metric(sample, self.task.tolerances[0]) == "spearman":
            return [r_squared(sample, self._held_out_answers(fits)).value]
        return [estimate.value for estimate in self.estimates(fits)]

    def layers(self, sweeps: list[Sweep], chosen: list[Fit], depth: int) -> list[LayerResult]:
        """Each layer's best probe. Layer `depth` stands for the probes that the folds chose."""
        layers = []
        for layer in sorted({view.layer for view in self.views}):
            own = [[fit for fit in found.candidates if fit.view.layer == layer] for found in sweeps]
            if layer != depth and not all(own):
                continue
            fits = chosen if layer == depth else list(map(best_fit, own, self.trial.problems))
            ridges = {
                same[0].view.pooling: self.trial.held_out.estimate(
                    self._held_out_answers(same), self.task.tolerances[0]
                )
                for same in zip(*(found.ridges for found in sweeps), strict=True)
                if same[0].view.layer == layer
            }
            first = next(fit for fit in fits if fit.view.layer == layer)
            choice = layer, first.view.pooling, first.probe.description
            validation = fmean(fit.score.value for fit in fits)
            layers.append(LayerResult(*choice, validation, self.estimates(fits), ridges))
        return layers

    def surprisals(self, fits: Sequence[Fit]) -> np.ndarray:
        """−log₂ of the probability given to each held-out row's class."""
        held_out, nats = self.trial.held_out, []
        for fold, (fit, inputs, places) in enumerate(self._by_fold(fits)):
            logs = self._apply(fit.probe, fit.view, inputs, partial(log_softmax, axis=1))
            nats.append(-logs[places, held_out.sample.meanings[held_out.folds == fold]])
        return np.concatenate(nats).astype(float) / np.log(2)

    def memorise(self, fit: Fit, settings: ProbeSettings, device: torch.device) -> Estimate:
        """Train again on the same view, since the probe for new texts was chosen not to recall."""
        (problem,) = self.trial.problems
        variants: dict[str, Kind] = {
            "ridge": "ridge",
            "paper": replace(REFERENCE, seed=problem.seed),
        }
        fits = [
            fit_probe(variant, fit.view, self.views[fit.view], problem, device)
            for kind, variant in variants.items()
            if settings.probes in (kind, "all")
        ]
        return self.estimates([best_fit(fits, problem)])[0]

    def curve(
        self, found: Sweep, by_text: bool, device: torch.device, name: str
    ) -> list[tuple[int, float]]:
        """Ridge on the first fold's chosen view, with less and less to train on."""
        whole = self.trial.problems[0]
        test, view = whole.test, best_fit(found.candidates, whole).view

        def tested(probe: Probe) -> float:
            return test.value(self._apply(probe, view, test.inputs, test.answers), whole.epsilon)

        smaller = list(smaller_problems(whole, by_text))
        curve = [
            (size, fmean(tested(fit_ridge(self.views[view], one, device)[1]) for one in draws))
            for size, draws in track(smaller, f"Learning curve of {name}")
        ]
        ridge = next(fit for fit in found.ridges if fit.view == view)
        return [*curve, (training_size(whole, by_text), tested(ridge.probe))]

    def _held_out_answers(self, fits: Sequence[Fit]) -> np.ndarray:
        folds = self._by_fold(fits)
        return np.concatenate([self.answers(fit, inputs)[places] for fit, inputs, places in folds])

    def _by_fold(self, fits: Sequence[Fit]) -> Iterator[tuple[Fit, np.ndarray, np.ndarray]]:
        """Each fold's probe and test inputs, and the place among those of each held-out row."""
        held_out = self.trial.held_out
        for fold, (fit, problem) in enumerate(zip(fits, self.trial.problems, strict=True)):
            rows = held_out.sample.utterances[held_out.folds == fold]
            yield fit, problem.test.inputs, np.searchsorted(problem.test.inputs, rows)

    def _apply(
        self,
        probe: Probe,
        view: View,
        inputs: np.ndarray,
        then: Callable[[np.ndarray], np.ndarray],
    ) -> np.ndarray:
        batches = np.split(inputs, range(_ROWS_AT_ONCE, len(inputs), _ROWS_AT_ONCE))
        return np.concatenate([then(probe.outputs(self.views[view][rows])) for rows in batches])


def _neighbours(vectors: Matrix, task: Task, seed: int) -> tuple[float, float] | None:
    sample = task.sample
    if sample.points is not None or not has_single_labels(sample):
        return None
    estimate = neighbour_estimate(vectors, sample, seed)
    return estimate.low, estimate.high


def _coverage(features: Features, task: Task) -> float | None:
    if features.words is None:
        return None
    known, words = task.sample.utterance_counts() @ features.words.astype(float)
    return float(known / words) if words else 0.0
