"""Errors that the user can fix. The command line prints them as one line."""

from importlib.util import find_spec

_EXTRA_MODULES = {
    "probe": ("torch", "transformers"),
    "dask": ("distributed",),
    "model2vec": ("safetensors", "tokenizers"),
}


class InputError(ValueError):
    """A file, table or setting cannot be used. The message names the cause and the fix."""


class UnknownWordError(InputError, KeyError):
    """A word has no vector."""

    __str__ = ValueError.__str__  # KeyError would quote the message


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise an error that names `extra` unless its main packages, and `modules`, are installed."""
    if not all(find_spec(module) for module in (*_EXTRA_MODULES[extra], *modules)):
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra: in the gibbsvec folder, "
            f'run pip install ".[{extra}]"'
        )


def is_out_of_memory(error: BaseException) -> bool:
    """Whether memory ran out. torch raises a RuntimeError, worded in its own way on each device."""
    phrases = ("out of memory", "allocate memory", "not enough memory")
    said = str(error).lower() if isinstance(error, RuntimeError) else ""
    is_named = isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"
    return is_named or any(phrase in said for phrase in phrases)
