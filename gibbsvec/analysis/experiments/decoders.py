"""The paper's decoders of artificial languages, over its grid (Appendix C)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from math import ceil

import numpy as np

from gibbsvec.analysis.ceilings.codes import code_count
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.runtime.errors import require_extra
from gibbsvec.runtime.progress import track


@dataclass(frozen=True)
class DecoderGrid:
    """An embedding and a two-layer MLP, in every combination. The defaults are the paper's."""

    epochs: int
    learning_rates: tuple[float, ...] = (1e-4, 1e-3, 1e-2)
    widths: tuple[int, ...] = (64, 128, 256)
    weight_decays: tuple[float, ...] = (0, 1e-4, 1e-3)
    seeds: int = 5

    def combinations(self) -> list[tuple[int, float, float]]:
        return list(product(self.widths, self.learning_rates, self.weight_decays))

    def __str__(self) -> str:
        return f"{len(self.combinations()) * self.seeds} decoders a language, {self.epochs} epochs"


def best_on_test(
    splits: Sequence[tuple[Sample, Sample]], grid: DecoderGrid, epsilon: float | None, seed: int
) -> list[tuple[float, np.ndarray]]:
    """Train on each language's (train, test), and choose as the paper does: on the test rows.

    Returns each language's best test accuracy over the grid, seeds and epochs, with that
    decoder's answer to every utterance. The languages have the same number of utterances.
    """
    require_extra("probe", "training the decoders")
    best = [(-1.0, np.empty(0))] * len(splits)
    tests = [test.pooled() for _, test in splits]
    step = "Training decoders" + ("" if epsilon is None else f" for ε = {epsilon:g}")
    epochs = _answers_by_epoch([train for train, _ in splits], grid, seed)
    for answers_by_language in track(epochs, step, grid.seeds * grid.epochs):
        for language, (answers, test) in enumerate(zip(answers_by_language, tests, strict=True)):
            hits = is_hit(answers[:, test.utterances], test.targets, epsilon) @ test.counts
            if hits.max() / test.size > best[language][0]:
                best[language] = float(hits.max() / test.size), answers[hits.argmax()].copy()
    return best


def _answers_by_epoch(
    trains: Sequence[Sample], grid: DecoderGrid, seed: int
) -> Iterator[np.ndarray]:
    """Answers as (language, variant, utterance). One batch holds a seed's whole grid."""
    import torch

    from gibbsvec.analysis.probes.trainer import BATCH_SIZE, Trainer, Variant
    from gibbsvec.runtime.device import choose_device

    classify = trains[0].points is None
    as_tensor = partial(torch.tensor, dtype=torch.float32, device=choose_device())
    counts = as_tensor(np.array([train.utterance_counts() for train in trains]))
    sums = as_tensor(np.array([_target_sums(train) for train in trains]))
    targets = sums / counts.clamp(min=1)[..., None]
    utterances = torch.arange(counts.shape[1], device=counts.device)
    steps = ceil(trains[0].size / BATCH_SIZE)  # as many as the paper's epoch over rows
    for run in range(seed * grid.seeds, (seed + 1) * grid.seeds):
        variants = [
            Variant((width,), rate, decay, run) for width, rate, decay in grid.combinations()
        ]
        trainer = Trainer(
            utterances, counts, targets, variants, classify=classify, seed=run, epoch_steps=steps
        )
        for _ in range(grid.epochs):
            trainer.run_epoch()
            outputs = trainer.predict(utterances)
            yield (outputs.argmax(-1) if classify else outputs).cpu().numpy()


def _target_sums(train: Sample) -> np.ndarray:
    """Each utterance's class histogram, or the sum of its points."""
    meanings = np.eye(code_count(train.meanings)) if train.points is None else train.points
    sums = np.zeros((code_count(train.utterances), meanings.shape[1]))
    np.add.at(sums, train.utterances, meanings[train.meanings] * train.counts[:, None])
    return sums
