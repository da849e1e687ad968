"""What a featurizer is shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.runtime.settings import setting

TASKS = ("colors", "xkcd", "homographs", "zero-pronoun", "circa", "chaosnli", "topics")
"""Each has a module here, named with underscores, with a function `load() -> Dataset`."""


@dataclass(frozen=True)
class ContextSettings:
    """Whether context is part of the input, and where the utterance lies in it."""

    with_context: bool = setting(False, "Give each family the context too, and move the ceiling.")
    span: str | Sequence[str] | None = setting(
        None,
        "Columns START,END of the utterance's characters inside its context. Without them, the "
        "utterance follows its context.",
        typed_as=str | None,
    )
