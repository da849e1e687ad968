"""A sentence-transformers model, run by its own library."""

from collections.abc import Sequence

import torch
from transformers import PreTrainedTokenizerBase

from gibbsvec.runtime.errors import InputError, require_extra
from gibbsvec.transformer.batches import Batch
from gibbsvec.transformer.extraction import States
from gibbsvec.transformer.failures import loading
from gibbsvec.transformer.layers import restore_attention
from gibbsvec.transformer.loading import Checkpoint, check_tokenizer, seeded
from gibbsvec.transformer.tokens import Tokens, too_long


class SentenceModel:
    """The model with all its modules: pooling, dense layers and normalisation."""

    def __init__(self, checkpoint: Checkpoint, random_seed: int | None) -> None:
        source = checkpoint.source
        require_extra("probe", source.location, "sentence_transformers")
        from sentence_transformers import SentenceTransformer

        if source.has_layers:
            checkpoint.check_weights()
        is_spread = source.has_layers and random_seed is None and checkpoint.placement == "auto"
        with loading(source.location):
            self._model = SentenceTransformer(
                source.location,
                device=None if is_spread else "cpu",
                revision=source.commit,
                trust_remote_code=checkpoint.settings.trust_remote_code,
                model_kwargs={
                    "dtype": checkpoint.dtype,
                    "device_map": "auto" if is_spread else None,
                },
            )
            if random_seed is not None:
                self._forget_training(random_seed)
            if not is_spread:
                self._model.to(checkpoint.device)
        self._location, self._backbone = source.location, self._model.transformers_model
        self._tokenizer = getattr(self._model, "tokenizer", None)
        if isinstance(self._tokenizer, PreTrainedTokenizerBase):
            check_tokenizer(self._tokenizer, source.location)

    def choose_prompt(self, prompt: str | None, name: str | None) -> str:
        """`prompt`, or else the model's prompt of that `name`, or else its default."""
        prompts = self._model.prompts
        if name is not None and name not in prompts:
            names = ", ".join(name for name, text in prompts.items() if text) or "none"
            raise InputError(f"{self._location} has no prompt {name!r}; it has {names}")
        if prompt is not None:
            return prompt
        return prompts.get(name or self._model.default_prompt_name) or ""

    def measure(self, texts: Sequence[str], prompt: str, truncate: bool) -> list[Tokens]:
        """Blank tokens, as many as the library will give each text, by which to plan batches."""
        if not isinstance(self._tokenizer, PreTrainedTokenizerBase):
            return [Tokens((0,), ())] * len(texts)  # a static model pads and cuts nothing
        encoded = self._tokenizer([prompt + text for text in texts], verbose=False)
        lengths, limit = list(map(len, encoded["input_ids"])), self._model.max_seq_length
        too_long(texts, lengths, limit, truncate)
        return [Tokens((0,) * max(1, min(length, limit)), ()) for length in lengths]

    def embed(self, texts: Sequence[str], prompt: str, batch: Batch) -> States:
        """The embeddings of a batch of `texts`, as the one pooling of the top layer."""
        restore_attention(self._backbone)
        chosen = [texts[key] for key in batch.keys]
        vectors = self._model.encode(
            chosen,
            prompt=prompt,
            batch_size=len(chosen),
            show_progress_bar=False,
            convert_to_tensor=True,
        )
        config = self._backbone and self._backbone.config.get_text_config()
        return {getattr(config, "num_hidden_layers", 0): vectors.float().cpu().numpy()[None]}

    @torch.no_grad()
    def _forget_training(self, seed: int) -> None:
        backbone = self._model.transformers_model
        with seeded(seed):
            for module in self._model.modules():
                if hasattr(module, "reset_parameters"):
                    module.reset_parameters()
            if backbone is not None:  # transformers draws in ways of its own
                backbone.load_state_dict(type(backbone)(backbone.config).state_dict())
