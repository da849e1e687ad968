"""Where tasks run and their results stay. The pipeline is written once, over this interface."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol

from gibbsvec.runtime.progress import track

Ref = Any
"""A handle on a value that an executor keeps. Given as a task's argument, or inside a list that
is one, it reaches the task as the value. The value is freed when its last handle is dropped."""

Task = tuple[Any, ...]


class Executor(Protocol):
    """Runs pure, picklable functions. `step` names the work in progress reports."""

    threads: int

    def keep(self, step: str, function: Callable[..., Any], tasks: Iterable[Task]) -> list[Ref]:
        """Run `function(*task)` for each task, and keep the results where they were made."""

    def keep_streams(
        self,
        step: str,
        read: Callable[[Any], Iterable[Task]],
        function: Callable[..., Any],
        sources: Iterable[Any],
    ) -> list[Ref]:
        """Like `keep` over the tasks that `read(source)` yields, read where they will run."""

    def collect(
        self, step: str, function: Callable[..., Any], tasks: Iterable[Task]
    ) -> Iterator[Any]:
        """Run `function(*task)` for each task, and yield the results to the caller in order."""

    def share(self, value: Any) -> Ref:
        """Keep a value that many tasks need."""


@dataclass(frozen=True, eq=False)
class _Held:
    value: Any


def _resolve(argument: Any) -> Any:
    if isinstance(argument, list):
        return [_resolve(item) for item in argument]
    return argument.value if isinstance(argument, _Held) else argument


def run_ahead(function: Callable[..., Any], tasks: Iterable[Task], threads: int) -> Iterator[Any]:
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


class LocalExecutor:
    """Threads of this process."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def keep(self, step: str, function: Callable[..., Any], tasks: Iterable[Task]) -> list[Ref]:
        return [self.share(result) for result in self.collect(step, function, tasks)]

    def keep_streams(
        self,
        step: str,
        read: Callable[[Any], Iterable[Task]],
        function: Callable[..., Any],
        sources: Iterable[Any],
    ) -> list[Ref]:
        return self.keep(step, function, (task for source in sources for task in read(source)))

    def collect(
        self, step: str, function: Callable[..., Any], tasks: Iterable[Task]
    ) -> Iterator[Any]:
        total = len(tasks) if isinstance(tasks, Sized) else None
        results = run_ahead(lambda *task: function(*map(_resolve, task)), tasks, self.threads)
        return track(results, step, total)

    def share(self, value: Any) -> Ref:
        return _Held(value)
