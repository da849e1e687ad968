"""A checkpoint's tokenizer and text layers, without its head or its vision tower."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from gibbsvec.runtime.errors import InputError
from gibbsvec.transformer.settings import TransformerSettings
from gibbsvec.transformer.source import Source

# Causal models whose tokens meet only in attention, under the mask and positions they are given.
SHARES_PREFIXES = frozenset(
    {
        *("gemma", "gemma2", "gemma3_text", "gpt2", "gpt_neox", "llama", "mistral"),
        *("qwen2", "qwen2_5_vl_text", "qwen3"),
    }
)
_COUNTS_POSITIONS_FROM_TWO = frozenset({"camembert", "mpnet", "roberta", "xlm-roberta"})
_LONGEST_SHARED = 1024  # tokens; the mask of a packed row grows as the square of its width
_WEIGHTS_SHARE_OF_GPU = 0.8


class Checkpoint:
    """Loads each part of a model when it is first needed."""

    def __init__(self, source: Source, settings: TransformerSettings, device: torch.device) -> None:
        self.source, self.settings, self.device = source, settings, device

    @cached_property
    def config(self) -> Any:
        return self._load(transformers.AutoConfig)

    @cached_property
    def text_config(self) -> Any:
        return self.config.get_text_config()

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = self._load(transformers.AutoTokenizer)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # what is built from no files
            raise InputError(f"{self.source.location} has no tokenizer files")
        return tokenizer

    @cached_property
    def chat_template(self) -> str:
        template = self.tokenizer.chat_template
        if not template and self.text_config is not self.config:
            # Older VLMs keep it with their processor, which would need torchvision to load.
            with self._reading():
                processor, _ = transformers.ProcessorMixin.get_processor_dict(
                    self.source.location, revision=self.source.commit
                )
            template = processor.get("chat_template")
        if not template:
            raise InputError(f"{self.source.location} has no chat template; drop --chat-template")
        return template["default"] if isinstance(template, dict) else template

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
        trained_in_it = torch.bfloat16 in (self.config.dtype, self.text_config.dtype)
        native = self.device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        return torch.bfloat16 if trained_in_it and native else torch.float32

    def trained_model(self) -> Any:
        """The text layers with their weights, spread over devices if one GPU cannot hold them."""
        placement = "auto" if self._exceeds_gpu() else self.device
        model, loaded = self._load(
            transformers.AutoModel,
            device_map=placement,
            output_loading_info=True,
            **self._build_options(),
        )
        layers = _text_layers(model)
        used = {id(weight) for name, weight in layers.named_parameters() if "pooler" not in name}
        for name, weight in model.named_parameters():
            if id(weight) in used and name in loaded["missing_keys"]:
                raise InputError(f"{self.source.location} has no weights for {name}")
        return layers.eval()

    def random_model(self, seed: int) -> Any:
        """The text layers as they would be before training."""
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            return self._untrained(self.device).eval()

    def _untrained(self, device: torch.device) -> Any:
        with self._reading(), device:
            model = transformers.AutoModel.from_config(
                self.config,
                trust_remote_code=self.settings.trust_remote_code,
                **self._build_options(),
            )
        return _text_layers(model)

    def _build_options(self) -> dict[str, Any]:
        options = {"dtype": self.dtype}
        if getattr(self.text_config, "attn_logit_softcapping", None):
            options["attn_implementation"] = "eager"  # the default kernel leaves the cap out
        return options

    def _exceeds_gpu(self) -> bool:
        if self.device.type != "cuda" or self.device.index is not None:
            return False
        size = self._untrained(torch.device("meta")).num_parameters() * self.dtype.itemsize
        return size > _WEIGHTS_SHARE_OF_GPU * torch.cuda.mem_get_info()[0]

    def _load(self, loader: Any, **options: Any) -> Any:
        with self._reading():
            return loader.from_pretrained(
                self.source.location,
                revision=self.source.commit,
                trust_remote_code=self.settings.trust_remote_code,
                **options,
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Hide the notices about the head that we drop, and shorten errors to one line."""
        verbosity = transformers.logging.get_verbosity()
        bars = transformers.logging.is_progress_bar_enabled()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            yield
        except (OSError, ValueError, ImportError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
            if "trust_remote_code" in str(error):
                cause = (
                    "it needs code from its repository; if you trust it, add --trust-remote-code"
                )
            raise InputError(f"cannot load {self.source.location}: {cause}") from None
        finally:
            transformers.logging.set_verbosity(verbosity)
            if bars:
                transformers.logging.enable_progress_bar()


def _text_layers(model: Any) -> Any:
    return model.get_encoder() if model.config.is_encoder_decoder else model.get_decoder()
