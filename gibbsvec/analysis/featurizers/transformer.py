"""A Hugging Face model as a family of features."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gibbsvec.analysis.featurizers.protocol import Features, Inputs, Rows, View
from gibbsvec.io.digests import digest
from gibbsvec.io.downloads import cache_folder
from gibbsvec.runtime.errors import InputError, require_extra
from gibbsvec.transformer.activation_cache import ActivationCache, fill
from gibbsvec.transformer.settings import TransformerSettings
from gibbsvec.transformer.source import Source, find_model
from gibbsvec.transformer.tokens import Tokens, tokenize

if TYPE_CHECKING:
    from gibbsvec.transformer.loading import Checkpoint

_CACHE = "activations-v1"


@dataclass
class TransformerFeaturizer:
    """Every layer of a causal model, an encoder, or the language model of a VLM.

    Layer 0 is the embedding and layer k the output of block k. The top layer is taken after the
    final norm, as in transformers' `hidden_states`. With `random_seed`, weights are untrained.
    """

    model: str
    settings: TransformerSettings = field(default_factory=TransformerSettings)
    device: str = "auto"
    random_seed: int | None = None
    name: str = ""

    def __post_init__(self) -> None:
        require_extra("probe", "an hf: family")
        control = "" if self.random_seed is None else " (random weights)"
        self.name = self.name or f"hf:{self.model}{control}"

    @cached_property
    def _source(self) -> Source:
        return find_model(self.model)

    def fingerprint(self) -> str:
        return digest(_CACHE, self._source.revision, asdict(self.settings), self.random_seed)

    def featurize(self, inputs: Inputs) -> Features:
        from filelock import FileLock

        from gibbsvec.runtime.device import choose_device
        from gibbsvec.transformer.loading import Checkpoint

        checkpoint = Checkpoint(self._source, self.settings, choose_device(self.device))
        poolings = self._poolings(inputs)
        texts = tokenize(
            inputs.texts,
            inputs.spans,
            checkpoint.tokenizer,
            poolings,
            template=checkpoint.chat_template if self.settings.chat_template else None,
            max_tokens=checkpoint.max_tokens,
            truncate=self.settings.truncate,
        )
        precision = str(checkpoint.dtype).removeprefix("torch.")
        model_and_input = digest(
            self._source.revision, self.random_seed, precision, [text.ids for text in texts]
        )
        folder = cache_folder() / _CACHE / model_and_input[:32]
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):  # a second process waits, then finds the work done
            stores = [
                ActivationCache(
                    folder / digest([text.pooled[place] for text in texts])[:16], len(texts)
                )
                for place in range(len(poolings))
            ]
            self._complete(stores, texts, checkpoint)
        views = {
            View(layer, pooling): Rows(*states)
            for pooling, store in zip(poolings, stores, strict=True)
            for layer, states in enumerate(store.read())
        }
        return Features(views, details={"revision": self._source.revision, "precision": precision})

    def _poolings(self, inputs: Inputs) -> tuple[str, ...]:
        if inputs.spans is None:
            if "span" in self.settings.poolings:
                raise InputError("--pooling span needs marked text, which --with-context gives")
            return self.settings.poolings or ("last", "mean")
        mark_ends_text = inputs.spans[:, 1].tolist() == list(map(len, inputs.texts))
        return self.settings.poolings or (("last", "span") if mark_ends_text else ("span",))

    def _complete(
        self, stores: Sequence[ActivationCache], texts: Sequence[Tokens], checkpoint: "Checkpoint"
    ) -> None:
        # Poolings that take the same tokens of every text have the same folder.
        places = list({store.folder: place for place, store in enumerate(stores)}.values())
        rows_of: dict[Tokens, list[int]] = {}
        for row in np.flatnonzero(~np.all([store.done for store in stores], axis=0)).tolist():
            ids, pooled = texts[row]
            pooled = tuple(pooled[place] for place in places)
            if len(ids) <= checkpoint.longest_shared:  # causal, so later tokens change nothing
                ids = ids[: max(end for _, end in pooled)]
            # A text with no token of its own pools nothing, which gives zeros.
            rows_of.setdefault(Tokens(ids or (0,), pooled), []).append(row)
        if rows_of:
            fill([stores[place] for place in places], self._run(rows_of, checkpoint))

    def _run(
        self, rows_of: dict[Tokens, list[int]], checkpoint: "Checkpoint"
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        from gibbsvec.transformer.extraction import extract

        seed = self.random_seed
        model = checkpoint.trained_model() if seed is None else checkpoint.random_model(seed)
        rows = list(rows_of.values())
        texts = dict(enumerate(rows_of))
        for keys, states in extract(model, texts, checkpoint.longest_shared, self.name):
            copies = [len(rows[key]) for key in keys]
            if max(copies) > 1:
                states = states.repeat(copies, axis=2)
            yield np.concatenate([rows[key] for key in keys]), states
