"""The search over a family's layers, poolings, probes and seeds. It never sees the test part.

Ridge is cheap, so it runs on every view and ranks them. The networks then start on the best few
views, and successive halving (Jamieson and Talwalkar 2016) drops the laggards.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import torch
from scipy import sparse

from gibbsvec.analysis.featurizers.protocol import Matrix, View
from gibbsvec.analysis.probes.calibration import calibrate
from gibbsvec.analysis.probes.margins import fit_margins
from gibbsvec.analysis.probes.networks import MAX_EPOCHS, PAPER_VARIANTS, Networks
from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.problem import Problem, Score
from gibbsvec.analysis.probes.ridge import fit_ridge
from gibbsvec.analysis.probes.scaling import Scaled
from gibbsvec.analysis.probes.settings import ProbeSettings
from gibbsvec.analysis.probes.trainer import Variant
from gibbsvec.runtime.progress import track

_VIEWS_FOR_NETWORKS = 3
_ROUNDS = ((3, 1 / 3), (9, 1 / 3), (MAX_EPOCHS, 1))  # an epoch, and the share that goes on from it

Kind = Variant | Literal["ridge", "svm"]


@dataclass(frozen=True, eq=False)
class Fit:
    """A probe on one view, and its score on validation."""

    view: View
    score: Score
    probe: Probe
    variant: Kind


@dataclass(frozen=True, eq=False)
class Sweep:
    """Ridge on every view, and what may be chosen: those, an SVM, and the best networks."""

    ridges: list[Fit]
    candidates: list[Fit]


def best_fit(fits: Sequence[Fit], problem: Problem) -> Fit:
    return fits[problem.best([fit.score for fit in fits])]


def sweep(
    views: Mapping[View, Matrix],
    problem: Problem,
    settings: ProbeSettings,
    device: torch.device,
    name: str = "features",
) -> Sweep:
    ridges = [
        fit_probe("ridge", view, views[view], problem, device)
        for view in track(views, f"Fitting ridge to {name}")
    ]
    if settings.probes == "ridge":
        return Sweep(ridges, ridges)
    step = f"Training networks on {name}"
    seeds = range(problem.seed, problem.seed + settings.seeds)
    if settings.exhaustive:
        variants = [replace(variant, seed=seed) for seed in seeds for variant in PAPER_VARIANTS]
        trained = [
            _train(view, Scaled(views[view], problem, device), variants)
            for view in track(views, step)
        ]
    else:
        leaders = {view: Scaled(views[view], problem, device) for view in _leaders(ridges, problem)}
        trained = list(_halve(leaders, seeds, step))
    networks = [_calibrated(fit, views[fit.view], problem) for fit in trained]
    if settings.probes == "paper":
        return Sweep(ridges, networks)
    machines = [
        fit_probe("svm", view, features, problem, device)
        for view, features in views.items()
        if problem.classify and sparse.issparse(features)
    ]
    return Sweep(ridges, ridges + machines + networks)


def fit_probe(
    kind: Kind, view: View, features: Matrix, problem: Problem, device: torch.device
) -> Fit:
    """One kind of probe on one view, at the penalty or epoch that validation chose."""
    if isinstance(kind, Variant):
        fit = _train(view, Scaled(features, problem, device), [kind])
    elif kind == "svm":
        machines = (calibrate(probe, features, problem) for probe in fit_margins(features, problem))
        return best_fit([Fit(view, *machine, kind) for machine in machines], problem)
    else:
        fit = Fit(view, *fit_ridge(features, problem, device), kind)
    return _calibrated(fit, features, problem)


def _calibrated(fit: Fit, features: Matrix, problem: Problem) -> Fit:
    return Fit(fit.view, *calibrate(fit.probe, features, problem), fit.variant)


def _leaders(ridges: list[Fit], problem: Problem) -> Iterator[View]:
    rest = list(ridges)
    for _ in ridges[:_VIEWS_FOR_NETWORKS]:
        yield rest.pop(problem.best([fit.score for fit in rest])).view


def _halve(leaders: Mapping[View, Scaled], seeds: range, step: str) -> Iterator[Fit]:
    variants = [replace(variant, seed=seeds[0]) for variant in PAPER_VARIANTS]
    running = {view: Networks(scaled, variants) for view, scaled in leaders.items()}
    alive = [(view, variant) for view in running for variant in variants]
    for epoch, share in track(_ROUNDS, step):
        for networks in running.values():
            networks.train_until(epoch)
        alive.sort(key=lambda pair: running[pair[0]].scores()[pair[1]], reverse=True)
        alive = alive[: max(2, round(share * len(alive)))]
        for view, networks in running.items():
            networks.keep([variant for own, variant in alive if own == view])
    yield from (_best_of(view, networks) for view, networks in running.items())
    if len(seeds) > 1:
        view, variant = alive[0]
        yield _train(view, leaders[view], [replace(variant, seed=seed) for seed in seeds[1:]])


def _train(view: View, scaled: Scaled, variants: Sequence[Variant]) -> Fit:
    networks = Networks(scaled, variants)
    networks.train_until(MAX_EPOCHS)
    return _best_of(view, networks)


def _best_of(view: View, networks: Networks) -> Fit:
    variant, score = max(networks.scores().items(), key=lambda item: item[1])
    return Fit(view, score, networks.probe(variant), variant)
