"""A checkpoint's tokenizer and text layers, without its head or its vision tower."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
import transformers

from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer.failures import loading
from gibbsvec.transformer.placement import check_main_memory, exceeds_gpu, move, weight_bytes
from gibbsvec.transformer.settings import LoadingSettings
from gibbsvec.transformer.source import Source
from gibbsvec.transformer.tokens import Frame, render_frame

# Causal models whose tokens meet only in attention, under the mask and positions they are given.
# A name only says that sharing is worth trying: extraction checks it.
SHARES_PREFIXES = frozenset(
    {
        *("gemma", "gemma2", "gemma3_text", "gpt2", "gpt_neox", "llama", "mistral"),
        *("qwen2", "qwen2_5_vl_text", "qwen3"),
    }
)
_COUNTS_POSITIONS_FROM_TWO = frozenset({"camembert", "mpnet", "roberta", "xlm-roberta"})
_LONGEST_SHARED = 1024  # tokens; the mask of a packed row grows as the square of its width


class Checkpoint:
    """Loads each part of a model when it is first needed."""

    def __init__(self, source: Source, settings: LoadingSettings, device: torch.device) -> None:
        self.source, self.settings, self.device = source, settings, device

    @cached_property
    def config(self) -> Any:
        if not self.source.has_layers:
            raise InputError(
                f"{self.source.location} has no transformer layers; use its own embedding"
            )
        return self._load(transformers.AutoConfig)

    @cached_property
    def text_config(self) -> Any:
        return self.config.get_text_config()

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = self._load(transformers.AutoTokenizer)
        check_tokenizer(tokenizer, self.source.location)
        return tokenizer

    @cached_property
    def chat_frame(self) -> Frame:
        """What the chat template writes around a user's message."""
        template, has_processor = self.tokenizer.chat_template, self.text_config is not self.config
        if has_processor:  # which would need torchvision to load
            with loading(self.source.location):
                processor, _ = transformers.ProcessorMixin.get_processor_dict(
                    self.source.location, revision=self.source.commit
                )
            template = processor.get("chat_template") or template
        if not template:
            raise InputError(f"{self.source.location} has no chat template; drop --chat-template")
        with loading(self.source.location):
            template = template["default"] if isinstance(template, dict) else template
            return render_frame(self.tokenizer, template, has_processor=has_processor)

    @property
    def max_tokens(self) -> int:
        """The longest sequence that the model takes."""
        positions = getattr(self.text_config, "max_position_embeddings", None) or 0
        positions -= 2 * (self.text_config.model_type in _COUNTS_POSITIONS_FROM_TWO)
        stated = int(self.tokenizer.model_max_length)
        return min(stated, positions) if positions > 0 else stated

    @property
    def longest_shared(self) -> int:
        """The longest sequence that may share a prefix: our mask knows no sliding window."""
        config = self.text_config
        causal = getattr(config, "is_causal", True)
        causal &= not getattr(config, "use_bidirectional_attention", False)
        if not causal or config.model_type not in SHARES_PREFIXES:
            return 0
        return min(getattr(config, "sliding_window", None) or _LONGEST_SHARED, _LONGEST_SHARED)

    @cached_property
    def dtype(self) -> torch.dtype:
        if self.settings.precision != "auto":
            return getattr(torch, self.settings.precision)
        if not self.source.has_layers:
            return torch.float32
        trained_in_it = torch.bfloat16 in (self.config.dtype, self.text_config.dtype)
        native = self.device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        return torch.bfloat16 if trained_in_it and native else torch.float32

    def text_layers(self, random_seed: int | None) -> Any:
        """The text layers on their device: trained, or with a seed as before training."""
        with loading(self.source.location):
            if random_seed is None:
                return self._trained(self.placement, self.dtype).eval()
            check_main_memory(self._size, self.source.location)
            with seeded(random_seed):
                layers = _text_layers(self._untrained("cpu"))
            return move(layers, self.device).eval()

    def check_weights(self) -> None:
        """Refuse a checkpoint that lacks weights, which transformers would fill in at random."""
        self._trained("cpu", "auto")  # in their own type they are mapped, not read

    @property
    def placement(self) -> Any:
        """transformers' `device_map`. It loads the decoder and the vision tower there too."""
        if self.device.type == "cpu":
            check_main_memory(self._size, self.source.location)
        return "auto" if exceeds_gpu(self._size, self.device) else self.device

    @cached_property
    def _size(self) -> int:
        return weight_bytes(self._untrained("meta"))

    def _trained(self, placement: Any, dtype: Any) -> Any:
        model, loaded = self._load(
            self._encoder_class or transformers.AutoModel,
            device_map=placement,
            output_loading_info=True,
            dtype=dtype,
            **self._attention,
        )
        layers = _text_layers(model)
        used = {id(weight) for name, weight in layers.named_parameters() if "pooler" not in name}
        for name, weight in model.named_parameters():
            if id(weight) in used and name in loaded["missing_keys"]:
                raise InputError(f"{self.source.location} has no weights for {name}")
        return layers

    def _untrained(self, device: str) -> Any:
        options = {"dtype": self.dtype, **self._attention}
        with loading(self.source.location), torch.device(device):
            if self._encoder_class:
                return self._encoder_class._from_config(self.config, **options)
            trust = self.settings.trust_remote_code
            return transformers.AutoModel.from_config(
                self.config, trust_remote_code=trust, **options
            )

    @property
    def _encoder_class(self) -> Any:
        """The class of an encoder that was saved alone, to which AutoModel would add a decoder."""
        saved = (self.config.architectures or [""])[0]
        return getattr(transformers, saved, None) if saved.endswith("EncoderModel") else None

    @property
    def _attention(self) -> dict[str, str]:
        # The default kernel leaves Gemma 2's cap out.
        is_capped = getattr(self.text_config, "attn_logit_softcapping", None)
        return {"attn_implementation": "eager"} if is_capped else {}

    def _load(self, loader: Any, **options: Any) -> Any:
        with loading(self.source.location):
            return loader.from_pretrained(
                self.source.location,
                revision=self.source.commit,
                trust_remote_code=self.settings.trust_remote_code,
                **options,
            )


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the CPU's generator for a while. Each kind of device would draw other numbers."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def check_tokenizer(tokenizer: Any, location: str) -> None:
    """Refuse the tokenizer that transformers builds from no files: it has only special tokens."""
    special = {*tokenizer.all_special_tokens, *tokenizer.get_added_vocab()}
    if not any(token.strip("▁") for token in tokenizer.get_vocab().keys() - special):
        raise InputError(
            f"{location} has no tokenizer files; save the model's tokenizer there, with "
            "its save_pretrained"
        )


def _text_layers(model: Any) -> Any:
    if model.config.is_encoder_decoder:
        return model.get_encoder()
    is_multimodal = model.config.get_text_config() is not model.config
    return model.get_decoder() if is_multimodal else model
