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


@dataclass(frozen=True, eq=False)
class Fit:
    """A probe on one view, and its score on validation."""

    view: View
    score: Score
    probe: Probe
    variant: Variant | Literal["ridge", "svm"] = "ridge"


@dataclass(frozen=True, eq=False)
class Sweep:
    """Ridge on every view, and what may be chosen: those, an SVM, and the best networks."""

    ridges: list[Fit]
    candidates: list[Fit]


def best_fit(fits: Sequence[Fit]) -> Fit:
    """The best on validation. On a tie ridge goes first, since its loss is of another kind."""
    return max(fits, key=lambda fit: (fit.score.value, fit.variant == "ridge", fit.score))


def sweep(
    views: Mapping[View, Matrix],
    problem: Problem,
    settings: ProbeSettings,
    device: torch.device,
    name: str = "features",
) -> Sweep:
    ridges = [
        Fit(view, *fit_ridge(views[view], problem, device))
        for view in track(views, f"Fitting ridge to {name}")
    ]
    if settings.probes == "ridge":
        return Sweep(ridges, ridges)
    step = f"Training networks on {name}"
    seeds = range(problem.seed, problem.seed + settings.seeds)
    if settings.exhaustive:
        variants = [replace(variant, seed=seed) for seed in seeds for variant in PAPER_VARIANTS]
        networks = [
            _train(view, Scaled(views[view], problem, device), variants)
            for view in track(views, step)
        ]
    else:
        ranked = sorted(ridges, key=lambda fit: fit.score, reverse=True)[:_VIEWS_FOR_NETWORKS]
        leaders = {fit.view: Scaled(views[fit.view], problem, device) for fit in ranked}
        networks = list(_halve(leaders, seeds, step))
    if settings.probes == "paper":
        return Sweep(ridges, networks)
    machines = [
        Fit(view, *fit_margins(features, problem), "svm")
        for view, features in views.items()
        if problem.classify and sparse.issparse(features)
    ]
    return Sweep(ridges, ridges + machines + networks)


def refit(fit: Fit, features: Matrix, problem: Problem, device: torch.device) -> Fit:
    """The same kind of probe on the same view, trained on another problem."""
    if isinstance(fit.variant, Variant):
        return _train(fit.view, Scaled(features, problem, device), [fit.variant])
    if fit.variant == "svm":
        return Fit(fit.view, *fit_margins(features, problem), "svm")
    return Fit(fit.view, *fit_ridge(features, problem, device))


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
