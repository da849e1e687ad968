"""Colour naming: the paper's Figures 2D and 6."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from gibbsvec.analysis.ceilings.bounds import certified_ceiling
from gibbsvec.analysis.ceilings.information import cross_entropy
from gibbsvec.analysis.ceilings.points.packing import (
    greedy_packing,
    nearest_packing_point,
    theorem_2_figure,
)
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.experiments.catalog import ExperimentSettings
from gibbsvec.analysis.experiments.outputs import Row, draw_accuracies, save_figure, save_results
from gibbsvec.analysis.featurizers.protocol import Matrix
from gibbsvec.analysis.tasks.catalog import load_task
from gibbsvec.runtime.errors import require_extra
from gibbsvec.runtime.progress import track

SMALL_MODELS = ("hf:HuggingFaceTB/SmolLM2-135M",)
_PUBLISHED_ROUNDS = 38_975
_PUBLISHED_THEOREM_2 = {0.2: "0.70"}
_PUBLISHED_BINS = {0.01: "3253", 0.75: "2"}
_PACKING_TRIES, _FULL_PACKING_TRIES = 3, 100


def run(folder: Path, settings: ExperimentSettings) -> str:
    require_extra("probe", "reproduce colors")
    from gibbsvec.analysis.experiments.paper_protocol import best_on_test, paper_problem

    task = load_task("colors")
    sample = task.sample
    problem = paper_problem(sample, task.epsilons[0], settings.seed)
    results = list(best_on_test(task, problem, SMALL_MODELS, settings))
    leader = max(results, key=lambda result: result.accuracies[0])

    rows: list[Row] = []
    for place, epsilon in track(sorted(enumerate(task.epsilons), key=lambda p: p[1]), "Packing"):
        bins, figure = _theorem_2(sample, leader.vectors, epsilon, settings)
        rows.append(
            {
                "epsilon": epsilon,
                "bins": bins,
                "published_bins": _PUBLISHED_BINS.get(epsilon, ""),
                "theorem_2": figure,
                "published_theorem_2": _PUBLISHED_THEOREM_2.get(epsilon, ""),
                "ceiling": certified_ceiling(sample, epsilon),
                "best_on_test": max(result.accuracies[place] for result in results),
            }
            | {result.family: result.accuracies[place] for result in results if len(results) > 1}
        )
    save_figure(draw_accuracies({"Colour naming": rows}, "epsilon", "ε"), folder, "figure-6")
    passed = [f"{row['epsilon']:g}" for row in rows if row["best_on_test"] > row["theorem_2"]]
    return "\n".join(
        [
            f"{sample.size:,} successful rounds (published: {_PUBLISHED_ROUNDS:,}, after cleaning "
            "that the paper does not describe).",
            f"The best at ε = {task.epsilons[0]:g} is layer {leader.layer} of {leader.family}. The "
            "paper gives its models' accuracies only as bars, all under its Theorem 2 figure.",
            "",
            save_results(rows, folder),
            "",
            "Theorem 2's figure is no ceiling"
            + (f": a probe passes it at ε = {', '.join(passed)}." if passed else "."),
        ]
    )


def _theorem_2(
    sample: Sample, vectors: Matrix, epsilon: float, settings: ExperimentSettings
) -> tuple[int, float]:
    """Appendix B.4: H(J|U) is taken as a classifier's cross-entropy on train and test together."""
    from gibbsvec.analysis.experiments.paper_protocol import paper_problem
    from gibbsvec.analysis.probes.networks import MAX_EPOCHS, REFERENCE, Networks
    from gibbsvec.analysis.probes.scaling import Scaled
    from gibbsvec.runtime.device import choose_device

    assert sample.points is not None
    tries = _FULL_PACKING_TRIES if settings.full else _PACKING_TRIES
    packing = greedy_packing(sample.points, epsilon, tries, settings.seed)
    bins = replace(sample, meanings=nearest_packing_point(sample.targets, packing), points=None)
    scaled = Scaled(vectors, paper_problem(bins, None, settings.seed), choose_device())
    networks = Networks(scaled, [REFERENCE])
    networks.train_until(MAX_EPOCHS)
    shares = softmax(networks.probe(REFERENCE).outputs(vectors[:]), axis=1)
    true_shares = shares[bins.utterances, bins.meanings].clip(np.finfo(shares.dtype).tiny)
    return len(packing), theorem_2_figure(cross_entropy(true_shares, bins.counts), len(packing))
