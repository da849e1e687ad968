"""The paper's Figures 2B and 4: Theorem 2 on nine languages of the plane, at three ε."""

from pathlib import Path

import numpy as np

from gibbsvec.analysis.ceilings.bounds import certified_ceiling
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.ceilings.points.packing import theorem_2_figure
from gibbsvec.analysis.experiments.catalog import ExperimentSettings
from gibbsvec.analysis.experiments.decoders import DecoderGrid, best_on_test
from gibbsvec.analysis.experiments.outputs import Row, draw_accuracies, save_figure, save_results
from gibbsvec.analysis.languages.continuous import continuous_language, meaning_space

FULL_GRID = DecoderGrid(epochs=30)
REDUCED_GRID = DecoderGrid(30, (1e-3, 1e-2), widths=(64,), weight_decays=(0, 1e-4), seeds=1)
_EPSILONS = (0.2, 0.4, 0.6)
_FIGURE_2B_EPSILON = 0.4
_INFORMATIVE = tuple(eighths / 8 for eighths in range(9))
_TEST_SHARE = 0.2


def run(folder: Path, settings: ExperimentSettings) -> str:
    grid = FULL_GRID if settings.full else REDUCED_GRID
    results = {epsilon: _run_at(epsilon, grid, settings.seed) for epsilon in _EPSILONS}
    for name, epsilons in ("figure-2b", [_FIGURE_2B_EPSILON]), ("figure-4", _EPSILONS):
        panels = {
            f"ε = {each}, {results[each][0]['bins']} bins": results[each] for each in epsilons
        }
        save_figure(draw_accuracies(panels, "information_bits", "I(J;U), bits"), folder, name)
    table = save_results([row for rows in results.values() for row in rows], folder)
    return (
        f"Figures 2B and 4, with {grid}.\n{table}\n"
        "best_on_test is chosen and scored on the same rows, as in the paper. true_accuracy is\n"
        "that decoder's on the whole language, training rows included. theorem_2 is no ceiling."
    )


def _run_at(epsilon: float, grid: DecoderGrid, seed: int) -> list[Row]:
    space = meaning_space(epsilon, seed=seed)
    languages = [continuous_language(space, share) for share in _INFORMATIVE]
    size = len(space.points)
    held_out = (np.random.default_rng(seed).permutation(size) < _TEST_SHARE * size).astype(np.int64)
    splits = [
        (language.population.with_counts(1 - held_out), language.population.with_counts(held_out))
        for language in languages
    ]
    decoders = best_on_test(splits, grid, epsilon, seed)
    rows = []
    for share, language, (on_test, answers) in zip(_INFORMATIVE, languages, decoders, strict=True):
        information, population = language.information(), language.population
        hits = is_hit(answers[population.utterances], population.targets, epsilon)
        rows.append(
            {
                "epsilon": epsilon,
                "bins": len(space.packing),
                "informative": share,
                "information_bits": information.from_utterance_bits,
                "best_on_test": on_test,
                "true_accuracy": float(hits.mean()),
                "best_possible": language.best_accuracy()[1],
                "ceiling": certified_ceiling(population, epsilon),
                "list_fano": language.list_fano(),
                "theorem_2": theorem_2_figure(information.given_utterance_bits, len(space.packing)),
            }
        )
    return rows
