"""What a featurizer is shown, and how a task is split."""

from collections.abc import Sequence
from dataclasses import dataclass

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import check_range, setting

TASKS = ("colors", "xkcd", "homographs", "zero-pronoun", "circa", "chaosnli", "topics")
"""Each has a module here, named with underscores, with a function `load() -> Dataset`."""
PARTS = ("train", "validation", "test")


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


@dataclass(frozen=True)
class SplitSettings:
    """Which observations are tested on."""

    split: str | None = setting(
        None, "Column that puts each row in train, validation (or dev) or test. By default, random."
    )
    folds: int = setting(1, "Cross-validate in this many folds, so that every text is tested.")
    test_on: str = setting(
        "auto",
        "new: texts that were never trained on. known: new labels of the training texts. auto: "
        "new, unless labels belong to one text each, as a word's senses do.",
    )

    def __post_init__(self) -> None:
        check_range(self, "folds", 1, 100)
        if self.test_on not in ("auto", "new", "known"):
            raise InputError(f"--test-on takes auto, new or known, not {self.test_on!r}")
        if self.split and self.folds > 1:
            raise InputError("--split names the test rows and --folds draws them; give only one")
