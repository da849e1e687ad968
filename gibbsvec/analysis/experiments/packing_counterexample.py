"""Two languages in which a decoder passes Theorem 2's figure, and stays under list Fano.

Meanings are uniform over a fine lattice of a segment or a square. The utterance names the tile that
the meaning is in, except that with probability `noise` it names any tile. The decoder answers the
named tile's centre.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gibbsvec.analysis.ceilings.codes import encode_rows
from gibbsvec.analysis.ceilings.fano import list_fano_ceiling
from gibbsvec.analysis.ceilings.information import plug_in_entropy
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.ceilings.points.grid import make_grid
from gibbsvec.analysis.ceilings.points.packing import (
    greedy_packing,
    nearest_packing_point,
    theorem_2_figure,
)
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.experiments.catalog import ExperimentSettings
from gibbsvec.analysis.experiments.outputs import Row, draw_accuracies, save_figure, save_results

_LATTICE = (np.arange(80) + 0.5) / 80
_NOISE_STEPS = 10


def run(folder: Path, settings: ExperimentSettings) -> str:
    segment = _LATTICE[:, None]
    square = np.stack(np.meshgrid(_LATTICE, _LATTICE), axis=-1).reshape(-1, 2) * 2 - 1
    on_segment = _sweep(segment, 0.5, 0.25, np.array([[0], [0.5], [1]]))
    on_square = _sweep(square, 0.25, 0.2, greedy_packing(square, 0.2, seed=settings.seed))
    panels = {
        "Halves of [0, 1], ε = 0.25": on_segment,
        "8 × 8 tiles of [−1, 1]², ε = 0.2": on_square,
    }
    figure = draw_accuracies(panels, "noise", "Chance that the utterance is random")
    save_figure(figure, folder, "counterexample")
    verdicts = [
        f"{title}: with no noise a decoder reaches {rows[0]['accuracy']:.3f}; Theorem 2 allows "
        f"{rows[0]['theorem_2']:.3f}, and list Fano {rows[0]['list_fano']:.3f}."
        for title, rows in panels.items()
    ]
    return "\n".join([save_results(on_segment + on_square, folder), *verdicts])


def _sweep(points: np.ndarray, tile_side: float, epsilon: float, packing: np.ndarray) -> list[Row]:
    tiles, centres = encode_rows((np.floor(points / tile_side) + 0.5) * tile_side)
    utterances, meanings = np.indices((len(centres), len(points))).reshape(2, -1)
    hits = is_hit(centres[utterances], points[meanings], epsilon)
    truthful = utterances == tiles[meanings]
    bins, grid = nearest_packing_point(points, packing)[meanings], make_grid(points, epsilon)
    rows = []
    for noise in range(_NOISE_STEPS + 1):
        # These counts are in exact proportion to the probabilities, so the entropies are exact.
        counts = noise + truthful * (_NOISE_STEPS - noise) * len(centres)
        language = Sample(utterances, meanings, counts, points)
        in_bins = plug_in_entropy(replace(language, meanings=bins, points=None))
        in_cells = plug_in_entropy(grid.quantize(language))
        rows.append(
            {
                "dimensions": points.shape[1],
                "epsilon": epsilon,
                "noise": noise / _NOISE_STEPS,
                "accuracy": float(counts @ hits / language.size),
                "theorem_2": theorem_2_figure(in_bins, len(packing)),
                "list_fano": list_fano_ceiling(in_cells, grid.n_cells, grid.list_size),
            }
        )
    return rows
