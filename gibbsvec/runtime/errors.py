"""Errors that the user can fix. The command line prints them as one line."""

from importlib.util import find_spec

_EXTRA_MODULES = {"probe": ("torch", "transformers"), "dask": ("distributed",)}


class InputError(ValueError):
    """A file, table or setting cannot be used. The message names the cause and the fix."""


class UnknownWordError(InputError, KeyError):
    """A word has no vector."""

    __str__ = ValueError.__str__  # KeyError would quote the message


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, purpose: str) -> None:
    """Raise an error that names `extra` unless its packages are installed."""
    if not all(find_spec(module) for module in _EXTRA_MODULES[extra]):
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra: in the gibbsvec folder, "
            f'run pip install ".[{extra}]"'
        )
