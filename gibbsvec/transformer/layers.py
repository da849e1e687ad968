"""A forward pass that keeps only each layer's pooled states."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch

from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer.batches import Batch, lone_row
from gibbsvec.transformer.extraction import States
from gibbsvec.transformer.failures import quietly
from gibbsvec.transformer.tokens import Tokens


def pool_layers(
    model: Any, texts: Mapping[int, Tokens], wanted: Collection[int] | None, batch: Batch
) -> States:
    """The mean state of each text's pooled tokens, in the `wanted` layers or else in all."""
    device = model.get_input_embeddings().weight.device
    if device.type == "meta":  # offloaded weights: the model moves its inputs itself
        device = torch.device("cpu")
    layers, width = _hidden_states(model, batch, device), batch.width
    if wanted and max(wanted) >= len(layers):
        raise InputError(f"{model.name_or_path} has layers 0 to {len(layers) - 1}")
    bags = [
        [line * width + place for place in path[start:end]]
        for line, row in enumerate(batch.rows)
        for key, path in row.paths.items()
        for start, end in texts[key].pooled
    ]
    places = torch.tensor([place for bag in bags for place in bag], dtype=torch.long, device=device)
    starts = torch.tensor([0, *map(len, bags[:-1])], device=device).cumsum(0)
    count, states = len(batch.keys), {}
    for depth in wanted or range(len(layers)):
        layer = layers[depth]
        if layer.ndim != 3 or len(layer) != len(batch.rows) or layer.shape[1] < width:
            raise InputError(
                f"layer {depth} of {model.name_or_path} does not have one state for each token, "
                "so a text's tokens cannot be pooled there"
            )
        tokens = layer[:, :width].to(device).flatten(0, 1).float()  # some models pad for themselves
        means = torch.nn.functional.embedding_bag(places, tokens, starts)
        states[depth] = means.unflatten(0, (count, -1)).transpose(0, 1).cpu().numpy()
    return states


def drop_upper_blocks(model: Any, text: Tokens, wanted: Collection[int]) -> None:
    """Remove the blocks that the `wanted` layers do not need, if `text` then keeps its states.

    One more stays, since the top layer is taken after the final norm.
    """
    depth, kept = getattr(model.config, "num_hidden_layers", 0), max(wanted) + 1
    lists = (one for one in model.modules() if isinstance(one, torch.nn.ModuleList))
    blocks = next((one for one in lists if len(one) == depth), None)
    if blocks is None or kept >= depth:
        return
    upper = list(blocks[kept:])
    run = partial(
        pool_layers, model, {0: text}, wanted, Batch([lone_row(0, text.ids)], packed=False)
    )
    # Some models count their blocks by their settings. Extraction reports any other failure.
    with suppress(Exception), quietly(), torch.no_grad():
        whole = run()
        del blocks[kept:]
        if all(np.array_equal(whole[layer], states) for layer, states in run().items()):
            return
    blocks.extend(upper[: depth - len(blocks)])


def restore_attention(model: Any) -> None:
    """After one short text, BigBird keeps full attention. Give it back its own kind."""
    if hasattr(model, "set_attention_type"):
        model.set_attention_type(model.config.attention_type)


def _hidden_states(model: Any, batch: Batch, device: torch.device) -> list[torch.Tensor]:
    arguments = {name: torch.from_numpy(array).to(device) for name, array in batch.arrays().items()}
    if batch.packed:
        hidden = ~arguments["attention_mask"]
        arguments["attention_mask"] = hidden.to(model.dtype) * torch.finfo(model.dtype).min
    restore_attention(model)
    output = model(**arguments, output_hidden_states=True, use_cache=False)
    if (stream := getattr(model.config, "altup_active_idx", None)) is not None:
        # Gemma 3n carries several streams. Its blocks read one, and its top merges them.
        return [*(layer[stream] for layer in output.hidden_states[:-1]), output.last_hidden_state]
    return list(output.hidden_states)
