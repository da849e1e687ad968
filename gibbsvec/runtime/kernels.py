"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` at its first call, to run without the GIL, and cache the result.

    Kernels run on our own thread pools: `parallel=True` can abort a process in which two Python
    threads use it at once.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # with nowhere to write a cache, each process compiles
        compiled.enable_caching()
    return compiled
