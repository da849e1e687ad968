"""Texts run in batches that fit in memory, and that give each text the states it has alone."""

import logging
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch

from gibbsvec.runtime.errors import InputError, is_out_of_memory
from gibbsvec.runtime.progress import track
from gibbsvec.transformer.batches import Batch, lone_row, plan_batches
from gibbsvec.transformer.failures import LESS_MEMORY, first_line, quietly
from gibbsvec.transformer.tokens import Tokens

logger = logging.getLogger(__name__)

States = dict[int, np.ndarray]
"""For each layer, float32 states as (pooling, text, width)."""

# A CPU is fastest while a batch stays in its cache; a GPU needs a large one to be busy.
_BATCH_TOKENS = {"cpu": 512, "mps": 4096, "cuda": 16384}
# How far rounding may move a state, as a share of its length.
_TOLERANCES = {torch.float32: 1e-4, torch.bfloat16: 5e-2}


class Extraction:
    """One model's passes over some texts. `forward` gives the states of a batch's keys.

    The widest and the fullest batch of each layout are checked against lone passes, before any
    other runs. If one differs, prefixes are no longer shared, or else each text runs alone.
    """

    def __init__(
        self,
        name: str,
        forward: Callable[[Batch], States],
        texts: Mapping[int, Tokens],
        *,
        device: torch.device,
        dtype: torch.dtype,
        longest_shared: int = 0,
    ) -> None:
        self._name, self._forward, self._waiting = name, forward, dict(texts)
        self._budget, self._tolerance = _BATCH_TOKENS[device.type], _TOLERANCES[dtype]
        self._longest_shared = longest_shared

    def __iter__(self) -> Iterator[tuple[list[int], States]]:
        """Some keys of the texts and their states, until all are done."""
        while self._waiting:
            try:
                for keys, states in self._run_plan():
                    yield keys, states
                    for key in keys:
                        del self._waiting[key]
            except _PlanAgain:
                pass

    def _run_plan(self) -> Iterator[tuple[list[int], States]]:
        batches = plan_batches(self._waiting, self._budget, self._longest_shared)
        checked = {place: self._run_checked(batches[place]) for place in _trials(batches)}
        for place, batch in enumerate(track(batches, f"Running {self._name}")):
            yield batch.keys, checked.pop(place) if place in checked else self._run(batch)

    def _run_checked(self, batch: Batch) -> States:
        states, keys = self._run(batch), batch.keys
        # The last text of a packed row follows the most tokens that it must not see.
        last_of_fullest = [*max((row.paths for row in batch.rows), key=len)][-1]
        for key in {last_of_fullest, keys[-1]}:
            alone = self._run(Batch([lone_row(key, self._waiting[key].ids)], packed=False))
            for layer, expected in alone.items():
                errors = np.linalg.norm(states[layer][:, keys.index(key)] - expected[:, 0], axis=1)
                if (errors > self._tolerance * np.linalg.norm(expected[:, 0], axis=1)).any():
                    self._give_up_layout(batch)
        return states

    def _give_up_layout(self, batch: Batch) -> None:
        if batch.packed:
            logger.info("%s cannot share the states of a prefix; running whole texts", self._name)
            self._longest_shared = 0
        else:
            logger.info("%s gives other states in a batch; running texts one by one", self._name)
            self._longest_shared, self._budget = 0, 1
        raise _PlanAgain

    def _run(self, batch: Batch) -> States:
        try:
            with quietly(), torch.inference_mode():
                states = self._forward(batch)
        except InputError:
            raise
        except Exception as error:
            self._recover(batch, error)
        for layer, values in states.items():
            if not np.isfinite(values).all():
                raise InputError(
                    f"layer {layer} of {self._name} gives NaN or infinity; check its weights, or "
                    "try --precision float32"
                )
        return states

    def _recover(self, batch: Batch, error: Exception) -> None:
        """Plan batches that may not fail as this one did, or give up."""
        is_alone = len(batch.keys) == 1 or self._budget == 1
        if is_out_of_memory(error):
            if is_alone:
                raise InputError(
                    f"{self._name} runs out of memory on one text of {batch.width} tokens; "
                    f"{LESS_MEMORY}"
                ) from None
            self._budget = max(1, min(self._budget, len(batch.rows) * batch.width) // 2)
            logger.info("Out of memory; halving the batch to %d tokens", self._budget)
            raise _PlanAgain from None
        if batch.packed or not is_alone:
            self._give_up_layout(batch)
        raise InputError(
            f"{self._name} cannot be run on a text of {batch.width} tokens: {first_line(error)}"
        ) from error


class _PlanAgain(Exception):
    """The batches that are left must be laid out anew."""


def _trials(batches: list[Batch]) -> list[int]:
    """The places of the first and the fullest batch of each layout, unless they are lone passes."""
    sizes = [len(batch.keys) for batch in batches]
    packed = [place for place, batch in enumerate(batches) if batch.packed]
    plain = [place for place, batch in enumerate(batches) if not batch.packed and sizes[place] > 1]
    ends = ((places[0], max(places, key=sizes.__getitem__)) for places in (plain, packed) if places)
    return sorted({place for pair in ends for place in pair})
