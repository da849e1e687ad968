"""BLAS on one thread while our own pools run.

Its threads would compete with ours, and its rounding would depend on how many there were.
"""

import threading
from typing import Any


class _SingleThreadedBlas:
    """The limit is process-wide, so overlapping runs share it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._runs = 0

    def __enter__(self) -> None:
        import numpy  # noqa: F401  (only a loaded BLAS can be limited)
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._runs:
                self._limits = threadpool_limits(1, "blas")
            self._runs += 1

    def __exit__(self, *_: Any) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limits.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()
