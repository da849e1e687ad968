"""A model's states for some texts, computed once and then read from the cache."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from gibbsvec.io.digests import digest
from gibbsvec.io.downloads import cache_folder
from gibbsvec.runtime.device import choose_device
from gibbsvec.transformer.activation_cache import ActivationCache, Stored, fill
from gibbsvec.transformer.batches import Batch
from gibbsvec.transformer.extraction import Extraction, States
from gibbsvec.transformer.layers import drop_upper_blocks, pool_layers
from gibbsvec.transformer.loading import Checkpoint
from gibbsvec.transformer.sentences import SentenceModel
from gibbsvec.transformer.settings import LoadingSettings
from gibbsvec.transformer.source import CACHE, Source
from gibbsvec.transformer.tokens import Tokens


class Transformer:
    """One model on one device. With `random_seed`, its weights are untrained."""

    def __init__(
        self,
        name: str,
        source: Source,
        settings: LoadingSettings,
        device: str,
        random_seed: int | None = None,
    ) -> None:
        self.name, self.random_seed = name, random_seed
        self.checkpoint = Checkpoint(source, settings, choose_device(device))

    @property
    def precision(self) -> str:
        return str(self.checkpoint.dtype).removeprefix("torch.")

    @cached_property
    def sentence_model(self) -> SentenceModel:
        return SentenceModel(self.checkpoint, self.random_seed)

    def layer_states(
        self, texts: Sequence[Tokens], layers: Collection[int] | None = None
    ) -> list[dict[int, Stored]]:
        """For each pooling of `texts`, the states in those `layers`, or else in all."""
        with self._locked_folder([text.ids for text in texts], layers) as folder:
            poolings = zip(*(text.pooled for text in texts), strict=True)
            names = [digest(pooled)[:16] for pooled in poolings]
            # Poolings that take the same tokens of every text have the same folder.
            stores = {name: ActivationCache(folder / name, len(texts)) for name in names}
            places = [names.index(name) for name in stores]
            rows_of: dict[Tokens, list[int]] = {}
            done = np.all([store.done for store in stores.values()], axis=0)
            for row in np.flatnonzero(~done).tolist():
                ids, pooled = texts[row]
                # A text with no token of its own pools nothing, which gives zeros.
                text = Tokens(ids or (0,), tuple(pooled[place] for place in places))
                rows_of.setdefault(text, []).append(row)
            if rows_of:
                fill(list(stores.values()), self._run_layers(rows_of, layers))
            return [stores[name].read() for name in names]

    def sentence_states(
        self, texts: Sequence[str], prompt: str, *, truncate: bool
    ) -> dict[int, Stored]:
        """The model's own embedding of each text, under the number of its top layer."""
        measured = self.sentence_model.measure(texts, prompt, truncate)
        with self._locked_folder(list(texts), prompt) as folder:
            store = ActivationCache(folder / "sentence", len(texts))
            waiting = {row: measured[row] for row in np.flatnonzero(~store.done).tolist()}
            passes = self._extract(partial(self.sentence_model.embed, texts, prompt), waiting)
            fill([store], ((np.array(rows), states) for rows, states in passes))
            return store.read()

    def _run_layers(
        self, rows_of: dict[Tokens, list[int]], layers: Collection[int] | None
    ) -> Iterator[tuple[np.ndarray, States]]:
        rows, texts = list(rows_of.values()), dict(enumerate(rows_of))
        model = self.checkpoint.text_layers(self.random_seed)
        if layers:
            drop_upper_blocks(model, texts[0], layers)
        forward = partial(pool_layers, model, texts, layers)
        for keys, states in self._extract(forward, texts, self.checkpoint.longest_shared):
            copies = [len(rows[key]) for key in keys]
            if max(copies) > 1:
                states = {layer: values.repeat(copies, axis=1) for layer, values in states.items()}
            yield np.concatenate([rows[key] for key in keys]), states

    def _extract(
        self, forward: Callable[[Batch], States], texts: dict[int, Tokens], longest_shared: int = 0
    ) -> Extraction:
        device, dtype = self.checkpoint.device, self.checkpoint.dtype
        return Extraction(
            self.name, forward, texts, device=device, dtype=dtype, longest_shared=longest_shared
        )

    @contextmanager
    def _locked_folder(self, *inputs: Any) -> Iterator[Path]:
        weights: list[Any] = [self.checkpoint.source.revision, self.precision]
        if self.random_seed is not None:  # another release may draw other weights from a seed
            weights += [self.random_seed, version("torch"), version("transformers")]
        folder = cache_folder() / CACHE / digest(weights, *inputs)[:32]
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):  # a second process waits, then finds the work done
            yield folder
