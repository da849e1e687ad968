"""The paper's Figure 2A: Theorem 1 on six languages with ten meanings."""

from pathlib import Path

import numpy as np

from gibbsvec.analysis.ceilings.bounds import certified_ceiling
from gibbsvec.analysis.ceilings.fano import fano_ceiling
from gibbsvec.analysis.experiments.catalog import ExperimentSettings
from gibbsvec.analysis.experiments.decoders import DecoderGrid, best_on_test
from gibbsvec.analysis.experiments.outputs import draw_accuracies, save_figure, save_results
from gibbsvec.analysis.languages.discrete import discrete_language

GRID = DecoderGrid(epochs=20)  # the paper's, which is quick enough with or without --full
_INFORMATIVE = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
_TRAIN_ROWS, _TEST_ROWS = 10_000, 5_000


def run(folder: Path, settings: ExperimentSettings) -> str:
    random = np.random.default_rng(settings.seed)
    languages = [discrete_language(share) for share in _INFORMATIVE]
    splits = [
        (language.sample(_TRAIN_ROWS, random), language.sample(_TEST_ROWS, random))
        for language in languages
    ]
    decoders = best_on_test(splits, GRID, None, settings.seed)
    rows = []
    for share, language, (train, _), (on_test, answers) in zip(
        _INFORMATIVE, languages, splits, decoders, strict=True
    ):
        information, pairs = language.information(), language.joint.sum(axis=2)
        rows.append(
            {
                "informative": share,
                "information_bits": information.from_utterance_bits,
                "best_on_test": on_test,
                "true_accuracy": float(pairs[np.arange(len(pairs)), answers].sum()),
                "best_possible": language.best_accuracy(),
                "ceiling": certified_ceiling(train),
                "theorem_1": fano_ceiling(information.given_utterance_bits, pairs.shape[1]),
            }
        )
    figure = draw_accuracies({"Discrete meanings": rows}, "information_bits", "I(M;U), bits")
    save_figure(figure, folder, "figure-2a")
    return (
        f"Figure 2A, with {GRID}.\n{save_results(rows, folder)}\n"
        f"best_on_test is chosen and scored on the same {_TEST_ROWS:,} rows, as in the paper,\n"
        "so luck can lift it past a ceiling. true_accuracy is that decoder's on the language."
    )
