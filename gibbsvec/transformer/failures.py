"""Whatever a model's library raises, as one line."""

from collections.abc import Iterator
from contextlib import contextmanager

import transformers

from gibbsvec.runtime.errors import InputError, is_out_of_memory

LESS_MEMORY = "try --precision bfloat16, another --device or a smaller model"


@contextmanager
def loading(location: str) -> Iterator[None]:
    """Load part of a model inside this."""
    try:
        with quietly():
            yield
    except InputError:
        raise
    except Exception as error:
        cause = first_line(error)
        if is_out_of_memory(error) or "offload_" in str(error):
            cause = f"it does not fit in memory; {LESS_MEMORY}"
        elif "trust_remote_code" in str(error):
            cause = "it needs code from its repository; if you trust it, add --trust-remote-code"
        elif "ignore_mismatched_sizes" in str(error):
            cause = "its weights do not have the shapes that its config.json gives"
        raise InputError(f"cannot load {location}: {cause}") from error


@contextmanager
def quietly() -> Iterator[None]:
    """Hide transformers' progress bars, and its notices about the head that we drop."""
    verbosity = transformers.logging.get_verbosity()
    bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if bars:
            transformers.logging.enable_progress_bar()


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
