"""Threads of this process: how many there are, a pool that keeps order, and BLAS beside it."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any


class _SingleThreadedBlas:
    """Holds BLAS to one thread while our own pools run.

    Its threads would compete with ours, and its rounding would depend on how many there were. The
    limit is process-wide, so overlapping runs share it and the last one out lifts it.
    """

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


def run_ahead(function: Callable[..., Any], tasks: Iterable[tuple], threads: int) -> Iterator[Any]:
    """Yield `function(*task)` in order from a thread pool, reading few tasks ahead."""
    if threads == 1:
        yield from (function(*task) for task in tasks)
        return
    running: deque[Future[Any]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for task in tasks:
            running.append(pool.submit(function, *task))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def available_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    import joblib  # 40 ms, which commands that start no threads do not pay

    return joblib.cpu_count()
