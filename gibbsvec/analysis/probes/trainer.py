"""Many small networks trained at once, as batched matrix products.

Rows that share an input share its gradient, so training runs over distinct inputs, each with its
count and its mean target or class shares. That loss differs from the loss over rows by a constant.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from math import ceil, sqrt

import torch
from torch import Tensor

BATCH_SIZE = 256
_FEWEST_STEPS = 16  # in an epoch, however few inputs are distinct
_SPARSE_SHARE = 0.03  # of inputs not zero, under which a CPU multiplies them faster as sparse
_ADAM_BETAS, _ADAM_EPSILON = (0.9, 0.999), 1e-8


@dataclass(frozen=True)
class Variant:
    """A ReLU network's hidden widths, and its settings for Adam with an L2 penalty."""

    hidden: tuple[int, ...] = (256,)
    learning_rate: float = 1e-3
    weight_decay: float = 1e-4
    seed: int = 0

    def __str__(self) -> str:
        shape = "MLP " + "×".join(map(str, self.hidden)) if self.hidden else "linear"
        return (
            f"{shape}, rate {self.learning_rate:g}, decay {self.weight_decay:g}, seed {self.seed}"
        )


class Trainer:
    """Trains every variant on every problem. Problems share their inputs.

    `inputs` is (input, feature), or ids (input,), which get a learned embedding of the first hidden
    width. `counts` is (problem, input). `targets` is (problem, input, output): class shares for
    cross-entropy if `classify`, else means for squared error. `seed` orders the batches.
    """

    def __init__(
        self,
        inputs: Tensor,
        counts: Tensor,
        targets: Tensor,
        variants: Sequence[Variant],
        *,
        classify: bool,
        seed: int = 0,
        epoch_steps: int | None = None,
    ) -> None:
        self.inputs, self.targets, self.classify = inputs, targets, classify
        self.variants = list(variants)
        self._stacks = [
            _Stack([v for v in variants if v.hidden == hidden], inputs, targets)
            for hidden in dict.fromkeys(variant.hidden for variant in variants)
        ]
        self._sparse = inputs.is_cpu and inputs.ndim == 2
        self._sparse &= bool(inputs.count_nonzero() < _SPARSE_SHARE * inputs.numel())
        slots, self._weights = _spread(counts.float())
        self._batches = _shuffled_batches(slots, seed)
        self.epoch_steps = epoch_steps or max(ceil(len(slots) / BATCH_SIZE), _FEWEST_STEPS)

    def run_epoch(self) -> None:
        for batch in islice(self._batches, self.epoch_steps):
            inputs, targets = self._packed(self.inputs[batch]), self.targets[:, batch]
            weights = self._weights[:, batch, None] / len(batch)
            for stack in self._stacks:
                activations = stack.forward(inputs)
                outputs = activations.pop()
                if self.classify:
                    errors = outputs.softmax(-1) - targets
                else:
                    errors = (outputs - targets) * (2 / outputs.shape[-1])
                stack.descend(inputs, activations, errors.mul_(weights))

    def predict(self, inputs: Tensor) -> Tensor:
        """Logits or points, as (problem, variant, input, output)."""
        outputs: dict[Variant, Tensor] = {}
        pieces = list(map(self._packed, inputs.split(4 * BATCH_SIZE)))
        for stack in self._stacks:
            own = torch.cat([stack.forward(piece)[-1] for piece in pieces], dim=2)
            outputs.update(zip(stack.variants, own, strict=True))
        return torch.stack([outputs[variant] for variant in self.variants], dim=1)

    def keep(self, variants: Sequence[Variant]) -> None:
        """Stop training all but `variants`."""
        self.variants = [variant for variant in self.variants if variant in variants]
        for stack in self._stacks:
            stack.keep(variants)
        self._stacks = [stack for stack in self._stacks if stack.variants]

    def layers(self, variant: Variant, problem: int = 0) -> list[tuple[Tensor, Tensor]]:
        """A copy of one network's (weight, bias) pairs, with weights as (input, output)."""
        stack = next(stack for stack in self._stacks if variant in stack.variants)
        place = stack.variants.index(variant), problem
        return [(weight[place].clone(), bias[place][0].clone()) for weight, bias in stack.layers]

    def _packed(self, inputs: Tensor) -> Tensor:
        return inputs.to_sparse() if self._sparse else inputs


def _spread(counts: Tensor) -> tuple[Tensor, Tensor]:
    """The inputs of one pass, and weights that make a batch's mean an unbiased loss.

    An input seen n times as often as the usual one comes √n times, so that no batch is swayed by
    one heavy weight.
    """
    means = counts.mean(0)
    copies = (means / means[means > 0].median()).sqrt().ceil()
    if (copies > 0).sum() <= BATCH_SIZE:  # one batch holds them all
        copies = copies.clamp(max=1)
    slots = torch.repeat_interleave(copies.long())
    return slots, counts / counts.sum(1, keepdim=True) * len(slots) / copies.clamp(min=1)


def _shuffled_batches(slots: Tensor, seed: int) -> Iterator[Tensor]:
    generator = torch.Generator().manual_seed(seed)
    while True:
        order = torch.randperm(len(slots), generator=generator).to(slots.device)
        yield from slots[order].tensor_split(ceil(len(slots) / BATCH_SIZE))


class _Stack:
    """Networks of one shape. Each parameter is (variant, problem, rows, columns)."""

    def __init__(self, variants: list[Variant], inputs: Tensor, targets: Tensor) -> None:
        self.variants = variants
        self.embeds = inputs.ndim == 1
        hidden = variants[0].hidden
        widths = [hidden[0] if self.embeds else inputs.shape[1], *hidden, targets.shape[-1]]
        ids = int(inputs.max()) + 1 if self.embeds else 0
        self.parameters = [
            torch.stack(each)[:, None].repeat(1, len(targets), 1, 1).to(inputs.device)
            for each in zip(*(_initial(widths, ids, v.seed) for v in variants), strict=True)
        ]
        self.means = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in self.parameters]
        settings = [(variant.learning_rate, variant.weight_decay) for variant in variants]
        self.settings = torch.tensor(settings, device=inputs.device)[:, :, None, None, None]
        self.steps = 0

    @property
    def layers(self) -> list[tuple[Tensor, Tensor]]:
        dense = self.parameters[self.embeds :]
        return list(zip(dense[::2], dense[1::2], strict=True))

    def forward(self, inputs: Tensor) -> list[Tensor]:
        """What goes into each layer, then the outputs."""
        activations = [self.parameters[0][:, :, inputs] if self.embeds else inputs]
        for depth, (weight, bias) in enumerate(self.layers):
            below = activations[-1].relu_() if depth else activations[-1]
            activations.append(_product(below, weight).add_(bias))
        return activations

    def descend(self, inputs: Tensor, activations: list[Tensor], errors: Tensor) -> None:
        """One step, from the loss's gradient at the outputs."""
        gradients: list[Tensor] = []
        for depth, (weight, _) in reversed(list(enumerate(self.layers))):
            below = activations[depth]
            gradients[:0] = _product(below.mT, errors), errors.sum(2, keepdim=True)
            if depth:
                errors = _product(errors, weight.mT).mul_(below.sign())
            elif self.embeds:
                table = torch.zeros_like(self.parameters[0])
                gradients.insert(0, table.index_add_(2, inputs, _product(errors, weight.mT)))
        self._adam(gradients)

    def _adam(self, gradients: list[Tensor]) -> None:
        """Kingma and Ba (2015), as `torch.optim.Adam`, with a rate and a decay for each variant."""
        self.steps += 1
        first, second = _ADAM_BETAS
        rates, decays = self.settings.unbind(1)
        correction = sqrt(1 - second**self.steps)
        steps = rates * (-correction / (1 - first**self.steps))
        for parameter, gradient, mean, square in zip(
            self.parameters, gradients, self.means, self.squares, strict=True
        ):
            gradient.addcmul_(parameter, decays)
            mean.lerp_(gradient, 1 - first)
            square.lerp_(gradient.square_(), 1 - second)
            spread = torch.sqrt(square, out=gradient).add_(_ADAM_EPSILON * correction)
            parameter.addcmul_(torch.div(mean, spread, out=spread), steps)

    def keep(self, variants: Sequence[Variant]) -> None:
        places = [place for place, variant in enumerate(self.variants) if variant in variants]
        if len(places) < len(self.variants):
            self.variants = [self.variants[place] for place in places]
            self.settings = self.settings[places]
            for tensors in (self.parameters, self.means, self.squares):
                tensors[:] = [tensor[places] for tensor in tensors]


def _product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` for each network, without copying a `left` that they all share."""
    networks = right.shape[:2]
    if left.is_sparse:
        return torch.stack([left @ each for each in right.flatten(0, 1)]).unflatten(0, networks)
    left = left.expand(*networks, -1, -1).flatten(0, 1)
    return torch.bmm(left, right.flatten(0, 1)).unflatten(0, networks)


def _initial(widths: list[int], ids: int, seed: int) -> list[Tensor]:
    """Parameters distributed as those of `torch.nn.Embedding` and `torch.nn.Linear`."""
    generator = torch.Generator().manual_seed(seed)
    parameters = [torch.randn(ids, widths[0], generator=generator)] if ids else []
    for rows, columns in pairwise(widths):
        for shape in ((rows, columns), (1, columns)):
            parameters.append((2 * torch.rand(shape, generator=generator) - 1) / sqrt(rows))
    return parameters
