"""How text becomes words."""

from dataclasses import dataclass

from gibbsvec.runtime.settings import setting


@dataclass(frozen=True)
class TextSettings:
    """Saved with a model, so that queries are read as its corpus was."""

    keep_case: bool = setting(False, "Keep capital letters.")
