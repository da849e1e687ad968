"""What holds for every command, so that none has to ask for it."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.io.outputs import as_path
from gibbsvec.vectors.files.trust import takes_trust_pickle

# A command with one of these parameters loads vectors.
_VECTOR_PARAMETERS = {"vectors", "family", "base"}
_TRUST_HELP = "Open gensim's pickled models. A pickle can run any code, so trust its source first."
_TRUST_PICKLE = inspect.Parameter(
    "trust_pickle",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, typer.Option("--trust-pickle", help=_TRUST_HELP)],
)


def with_shared_rules(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` --trust-pickle if it loads vectors, and expand `~` in its paths.

    A shell leaves the `~` of `--output=~/model` alone.
    """

    @takes_trust_pickle
    @wraps(command)
    def run(**given: Any) -> None:
        command(**{n: as_path(v) if isinstance(v, Path) else v for n, v in given.items()})

    parameters = dict(inspect.signature(command).parameters)
    if _VECTOR_PARAMETERS & parameters.keys():
        parameters[_TRUST_PICKLE.name] = _TRUST_PICKLE
    run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: one.annotation for name, one in parameters.items()}
    return run
