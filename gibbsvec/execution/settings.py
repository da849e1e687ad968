"""What a run may use, and the executor that follows from it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gibbsvec.execution.executor import Executor, LocalExecutor
from gibbsvec.execution.memory import TASK_BYTES, check_budget, default_budget, parse_size
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.errors import InputError, require_extra
from gibbsvec.runtime.settings import ThreadSettings, setting
from gibbsvec.runtime.threads import available_cores, single_threaded_blas


@dataclass(frozen=True)
class RunSettings(ThreadSettings):
    """Settings that change how a result is computed, never the result."""

    memory: str | int | None = setting(
        None,
        "Most memory to use, such as 2GB. By default, half of the machine's, or most of the "
        "container's.",
        typed_as=str | None,
    )
    scratch: StrPath | None = setting(
        None,
        "Where to put what does not fit in memory. By default, the work folder if there is one, "
        "or else the system's temporary folder.",
        typed_as=Path | None,
    )
    cluster: Any = setting(
        None,
        "Address of a Dask scheduler, whose workers then do the work. In Python, also a Client.",
        typed_as=str | None,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.memory is not None:
            check_budget(parse_size(self.memory), TASK_BYTES, "the smallest run")
        if self.cluster is not None:
            require_extra("dask", "--cluster")
            if isinstance(self.cluster, str) and not self.cluster.strip():
                raise InputError("--cluster is empty; give an address such as tcp://HOST:8786")


@dataclass(frozen=True)
class ResumableSettings(RunSettings):
    """For training, the one run with stages worth keeping."""

    work_folder: StrPath | None = setting(
        None,
        "Keep finished stages here, and go on from them if a run was stopped.",
        typed_as=Path | None,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "scratch", self.scratch or self.work_folder)


@contextmanager
def open_executor(settings: RunSettings) -> Iterator[Executor]:
    """The executor for one run. What it keeps is gone when the block ends."""
    budget = default_budget() if settings.memory is None else parse_size(settings.memory)
    with single_threaded_blas:
        if settings.cluster is not None:
            from gibbsvec.execution.cluster import open_cluster

            with open_cluster(settings.cluster, budget) as executor:
                yield executor
        else:
            threads = settings.threads or available_cores()
            with closing(LocalExecutor(threads, budget, settings.scratch)) as local:
                yield local
