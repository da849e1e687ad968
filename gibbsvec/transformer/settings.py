"""How transformers are run."""

from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import setting

POOLINGS = ("last", "mean", "span")
PRECISIONS = ("auto", "float32", "bfloat16")


@dataclass(frozen=True)
class TransformerSettings:
    """Settings of every `hf:` family."""

    pooling: str | None = setting(
        None,
        "Any of last, mean and span, with commas. By default last and mean, or for marked text "
        "span, and last where the mark ends the text.",
    )
    chat_template: bool = setting(False, "Wrap each text as a user's turn in a chat.")
    truncate: bool = setting(False, "Cut text that is too long for a model, keeping its end.")
    precision: str = setting(
        "auto", "float32, bfloat16, or auto: bfloat16 for a bfloat16 model on a GPU that has it."
    )
    trust_remote_code: bool = setting(False, "Run Python code from a model's repository.")

    def __post_init__(self) -> None:
        if unknown := set(self.poolings) - set(POOLINGS):
            raise InputError(f"--pooling takes {', '.join(POOLINGS)}, not {min(unknown)!r}")
        if self.precision not in PRECISIONS:
            raise InputError(f"--precision takes {', '.join(PRECISIONS)}, not {self.precision!r}")

    @property
    def poolings(self) -> tuple[str, ...]:
        """The poolings that were asked for, if any."""
        if not self.pooling:
            return ()
        return tuple(dict.fromkeys(name.strip().lower() for name in self.pooling.split(",")))
