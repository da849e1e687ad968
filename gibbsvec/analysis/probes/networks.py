"""The paper's nine probes on one view, each stopped early on validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from gibbsvec.analysis.probes.probe import Probe
from gibbsvec.analysis.probes.problem import Score
from gibbsvec.analysis.probes.scaling import Scaled
from gibbsvec.analysis.probes.trainer import Trainer, Variant

MAX_EPOCHS, PATIENCE = 100, 8
_SMALLEST_GAIN = 1e-3  # of the first epoch's loss

REFERENCE = Variant(hidden=(256,), learning_rate=1e-3, weight_decay=1e-4)
# Cheng and Cotterell, Appendix C: a reference, and one setting changed at a time.
PAPER_VARIANTS = (
    REFERENCE,
    *(replace(REFERENCE, learning_rate=rate) for rate in (1e-4, 1e-2)),
    *(replace(REFERENCE, weight_decay=decay) for decay in (0, 1e-3)),
    *(replace(REFERENCE, hidden=hidden) for hidden in ((128,), (512,), (), (256, 256))),
)


@dataclass
class _Best:
    score: Score
    layers: list[tuple[Tensor, Tensor]]
    first_loss: float
    loss: float
    improved_at: int = 1


class Networks:
    """Networks in training, each remembered at its best epoch."""

    def __init__(self, scaled: Scaled, variants: Sequence[Variant]) -> None:
        self.scaled, self.epoch = scaled, 0
        problem = scaled.problem
        counts = torch.tensor(problem.train.counts, dtype=torch.float32, device=scaled.train.device)
        self._trainer = Trainer(
            scaled.train,
            counts[None],
            scaled.targets[None],
            variants,
            classify=problem.classify,
            seed=problem.seed,
        )
        self._best: dict[Variant, _Best] = {}

    def train_until(self, epoch: int) -> None:
        while self.epoch < epoch and self._trainer.variants:
            self._trainer.run_epoch()
            self.epoch += 1
            outputs = self._trainer.predict(self.scaled.validation)[0]
            for variant, own in zip(self._trainer.variants, outputs, strict=True):
                self._record(variant, self.scaled.problem.judge(self.scaled.unscaled(own)))
            self.keep([v for v, b in self._best.items() if self.epoch - b.improved_at < PATIENCE])

    def keep(self, variants: Sequence[Variant]) -> None:
        self._trainer.keep(variants)

    def scores(self) -> dict[Variant, Score]:
        return {variant: best.score for variant, best in self._best.items()}

    def probe(self, variant: Variant) -> Probe:
        return self.scaled.probe(str(variant), self._best[variant].layers)

    def _record(self, variant: Variant, score: Score) -> None:
        loss = -score.negative_loss
        if (best := self._best.get(variant)) is None:
            self._best[variant] = _Best(score, self._trainer.layers(variant), loss, loss)
            return
        if score.value > best.score.value or loss < best.loss - _SMALLEST_GAIN * best.first_loss:
            best.improved_at, best.loss = self.epoch, min(loss, best.loss)
        if score > best.score:
            best.score, best.layers = score, self._trainer.layers(variant)
