"""A Hugging Face model as a family of features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from gibbsvec.analysis.featurizers.protocol import Features, Inputs, Rows, View
from gibbsvec.io.digests import digest
from gibbsvec.runtime.errors import InputError, require_extra
from gibbsvec.transformer.settings import SENTENCE, TransformerSettings
from gibbsvec.transformer.source import CACHE, Source, find_model
from gibbsvec.transformer.tokens import Frame, tokenize

if TYPE_CHECKING:
    from gibbsvec.transformer.model import Transformer


@dataclass
class TransformerFeaturizer:
    """A sentence-transformers model's own embedding, or every layer of any other model.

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
        return find_model(str(self.model))

    def fingerprint(self) -> str:
        return digest(CACHE, self._source.revision, asdict(self.settings), self.random_seed)

    def featurize(self, inputs: Inputs) -> Features:
        from gibbsvec.transformer.model import Transformer

        poolings = self._poolings(inputs)
        model = Transformer(self.name, self._source, self.settings, self.device, self.random_seed)
        details = {"revision": self._source.revision, "precision": model.precision}
        prompt, views = self.settings.prompt or "", {}
        if SENTENCE in poolings:
            prompt = model.sentence_model.choose_prompt(
                self.settings.prompt, self.settings.prompt_name
            )
            layers = model.sentence_states(inputs.texts, prompt, truncate=self.settings.truncate)
            views = {View(layer, SENTENCE): Rows(*stored) for layer, stored in layers.items()}
            del model.sentence_model  # before the layers are loaded again
        if others := [pooling for pooling in poolings if pooling != SENTENCE]:
            views = self._layer_views(model, inputs, others, prompt) | views
        return Features(views, details=details | ({"prompt": prompt} if prompt else {}))

    def _poolings(self, inputs: Inputs) -> tuple[str, ...]:
        poolings = self.settings.poolings or self._default_poolings(inputs)
        if "span" in poolings and inputs.spans is None:
            raise InputError("--pooling span needs marked text, which --with-context gives")
        if SENTENCE in poolings and not self._source.embeds_sentences:
            raise InputError(
                f"--pooling sentence needs a sentence-transformers model, and {self.model} is not"
            )
        if self.settings.prompt_name is not None and SENTENCE not in poolings:
            raise InputError(
                f"--prompt-name is for a sentence-transformers model's own embedding; give "
                f"{self.model} the text with --prompt"
            )
        return poolings

    def _default_poolings(self, inputs: Inputs) -> tuple[str, ...]:
        own = self._source.embeds_sentences and not self.settings.chat_template
        if inputs.spans is None or not self._source.has_layers:
            return (SENTENCE,) if own else ("last", "mean")
        if own:
            return SENTENCE, "span"
        mark_ends_text = inputs.spans[:, 1].tolist() == list(map(len, inputs.texts))
        return ("last", "span") if mark_ends_text else ("span",)

    def _layer_views(
        self, model: "Transformer", inputs: Inputs, poolings: Sequence[str], prompt: str
    ) -> dict[View, Rows]:
        checkpoint = model.checkpoint
        frame = checkpoint.chat_frame if self.settings.chat_template else Frame()
        texts = tokenize(
            inputs.texts,
            inputs.spans,
            checkpoint.tokenizer,
            poolings,
            frame=frame._replace(before=frame.before + prompt),
            max_tokens=checkpoint.max_tokens,
            truncate=self.settings.truncate,
        )
        pooled = (token for ids, spans in texts for span in spans for token in ids[slice(*span)])
        if all(token == checkpoint.tokenizer.unk_token_id for token in pooled):
            raise InputError(f"the tokenizer of {self.model} knows no word of these texts")
        return {
            View(layer, pooling): Rows(*stored)
            for pooling, layers in zip(poolings, model.layer_states(texts), strict=True)
            for layer, stored in layers.items()
        }
