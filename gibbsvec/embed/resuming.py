"""The stages of training that a work folder keeps, and what each depends on."""

from collections.abc import Callable
from typing import Any

from gibbsvec.runtime.executor import Ref

Made = tuple[list[Ref], Any]
Stage = Callable[[str, Any, Callable[[], Made]], Made]
"""Given a stage's name, a JSON value that its result depends on, and how to make that result."""

SEGMENT_STAGE = "counts-"


def unsaved(_name: str, _made_from: Any, make: Callable[[], Made]) -> Made:
    """The `Stage` of a run with no work folder."""
    return make()
