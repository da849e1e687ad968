"""Forward passes that keep only pooled states."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.progress import track
from gibbsvec.transformer.batches import Batch, plan_batches
from gibbsvec.transformer.tokens import Tokens

logger = logging.getLogger(__name__)

# A CPU is fastest while a batch stays in its cache; a GPU needs a large one to be busy.
_BATCH_TOKENS = {"cpu": 512, "mps": 4096, "cuda": 16384}


def extract(
    model: Any, texts: Mapping[int, Tokens], longest_shared: int, name: str
) -> Iterator[tuple[list[int], np.ndarray]]:
    """Yield some keys of `texts` and their states, as float32 (pooling, layer, text, width)."""
    waiting = {key: text.ids for key, text in texts.items()}
    budget = _BATCH_TOKENS.get(model.device.type, _BATCH_TOKENS["cuda"])
    while waiting:
        for batch in track(plan_batches(waiting, budget, longest_shared), f"Running {name}"):
            keys = [key for row in batch.rows for key in row.paths]
            states = _unless_out_of_memory(model, batch, texts)
            if states is None:
                if len(keys) == 1 or budget == 1:
                    raise InputError(
                        f"{name} runs out of memory on one text of {batch.width} tokens; "
                        "try --precision bfloat16 or --device cpu"
                    )
                budget = max(1, min(budget, len(batch.rows) * batch.width) // 2)
                logger.info("Out of memory; halving the batch to %d tokens", budget)
                break
            _check_finite(states, name)
            yield keys, states.numpy()
            for key in keys:
                del waiting[key]


def _unless_out_of_memory(
    model: Any, batch: Batch, texts: Mapping[int, Tokens]
) -> torch.Tensor | None:
    try:
        return _pooled_states(model, batch, texts)
    except RuntimeError as error:  # only CUDA has an exception of its own for this
        said = str(error).lower()
        if isinstance(error, torch.OutOfMemoryError) or any(
            words in said for words in ("out of memory", "allocate memory", "not enough memory")
        ):
            return None
        raise


@torch.inference_mode()
def _pooled_states(model: Any, batch: Batch, texts: Mapping[int, Tokens]) -> torch.Tensor:
    device = model.get_input_embeddings().weight.device
    if device.type == "meta":  # offloaded weights: the model moves its inputs itself
        device = torch.device("cpu")
    arguments = {name: torch.from_numpy(array).to(device) for name, array in batch.arrays().items()}
    if batch.packed:
        hidden = ~arguments["attention_mask"]
        arguments["attention_mask"] = hidden.to(model.dtype) * torch.finfo(model.dtype).min
    layers = model(**arguments, output_hidden_states=True, use_cache=False).hidden_states

    width = batch.width
    bags = [
        [line * width + place for place in path[start:end]]
        for line, row in enumerate(batch.rows)
        for key, path in row.paths.items()
        for start, end in texts[key].pooled
    ]
    places = torch.tensor([place for bag in bags for place in bag], dtype=torch.long, device=device)
    starts = torch.tensor([0, *map(len, bags[:-1])], device=device).cumsum(0)
    means = torch.stack(
        [
            torch.nn.functional.embedding_bag(
                places, layer.to(device).flatten(0, 1).float(), starts
            )
            for layer in layers
        ]
    )
    count = sum(len(row.paths) for row in batch.rows)
    return means.unflatten(1, (count, -1)).permute(2, 0, 1, 3).cpu()


def _check_finite(states: torch.Tensor, name: str) -> None:
    broken = (~states.sum(dim=(0, 2, 3)).isfinite()).nonzero()
    if len(broken):
        raise InputError(
            f"layer {int(broken[0])} of {name} gives NaN or infinity; check its weights, or try "
            "--precision float32"
        )
