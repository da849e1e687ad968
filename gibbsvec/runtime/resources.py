"""What a run may use, and the executor that follows from it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gibbsvec.runtime.blas import single_threaded_blas
from gibbsvec.runtime.executor import Executor, LocalExecutor
from gibbsvec.runtime.settings import check_range, setting


@dataclass(frozen=True)
class RunSettings:
    """Settings that change how a result is computed, never the result."""

    threads: int | None = setting(None, "Threads to use. By default, all cores.")

    def __post_init__(self) -> None:
        if self.threads is not None:
            check_range(self, "threads", 1, 1024)


def available_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def open_executor(settings: RunSettings) -> Iterator[Executor]:
    """The executor for one run. What it keeps is gone when the block ends."""
    with single_threaded_blas:
        yield LocalExecutor(settings.threads or available_cores())
