"""How transformers are run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import setting

SENTENCE = "sentence"  # the pooling that is a sentence-transformers model's own embedding
POOLINGS = ("last", "mean", "span", SENTENCE)
PRECISIONS = ("auto", "float32", "bfloat16")

_FIRST_BLOCK = 1  # the lowest layer in which the tokens of a word have met


@dataclass(frozen=True, kw_only=True)
class LoadingSettings:
    """How a model is loaded."""

    precision: str = setting(
        "auto", "float32, bfloat16, or auto: bfloat16 for a bfloat16 model on a GPU that has it."
    )
    trust_remote_code: bool = setting(False, "Run Python code from a model's repository.")

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise InputError(f"--precision takes {', '.join(PRECISIONS)}, not {self.precision!r}")


@dataclass(frozen=True)
class TransformerSettings(LoadingSettings):
    """Settings of every `hf:` family."""

    pooling: str | None = setting(
        None,
        "Any of last, mean, span and sentence, with commas. By default sentence for a "
        "sentence-transformers model and last and mean for others; for marked text, span too.",
    )
    chat_template: bool = setting(False, "Wrap each text as a user's turn in a chat.")
    truncate: bool = setting(False, "Cut text that is too long for a model.")
    prompt: str | None = setting(None, "Text to put before each text, such as 'query: '.")
    prompt_name: str | None = setting(
        None, "Which of a sentence-transformers model's prompts to use. By default, its default."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := set(self.poolings) - set(POOLINGS):
            raise InputError(f"--pooling takes {', '.join(POOLINGS)}, not {min(unknown)!r}")
        if self.prompt is not None and self.prompt_name is not None:
            raise InputError("give --prompt or --prompt-name, not both")
        if self.chat_template and SENTENCE in self.poolings:
            raise InputError("--pooling sentence wraps text in its own way; drop --chat-template")

    @property
    def poolings(self) -> tuple[str, ...]:
        """The poolings that were asked for, if any."""
        if not self.pooling:
            return ()
        return tuple(dict.fromkeys(name.strip().lower() for name in self.pooling.split(",")))


@dataclass(frozen=True)
class WordSettings(LoadingSettings):
    """How `hf:` models represent words."""

    layers: str | int | Sequence[int] | None = setting(
        None,
        "Layers of an hf: model to score, with commas, or all. By default layer 1, or a "
        "sentence-transformers model's own embedding.",
        typed_as=str | None,
    )
    device: str = setting("auto", "cpu, cuda, cuda:N, mps, or auto for the best that there is.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"all|\d+(,\d+)*", self._typed_layers):
            raise InputError(f"--layers takes numbers with commas, or all, not {self.layers!r}")

    @property
    def chosen_layers(self) -> tuple[int, ...] | None:
        """The layers' numbers, or None for all."""
        typed = self._typed_layers
        return None if typed == "all" else tuple(sorted(set(map(int, typed.split(",")))))

    @property
    def _typed_layers(self) -> str:
        given = _FIRST_BLOCK if self.layers is None else self.layers
        parts = given.split(",") if isinstance(given, str) else given
        listed = parts if isinstance(parts, Iterable) else [parts]
        return ",".join(str(part).strip().lower() for part in listed)
