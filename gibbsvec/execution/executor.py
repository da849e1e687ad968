"""Where tasks run and their results stay. The pipeline is written once, over this interface."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Protocol

from gibbsvec.execution.memory import INTERPRETER_BYTES, TASK_BYTES, default_budget
from gibbsvec.execution.spilling import SpillStore, Stored
from gibbsvec.io.outputs import StrPath
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import run_ahead

Ref = Any
"""A handle on a value that an executor keeps. Given as a task's argument, it reaches the task as
the value. A list of them reaches it as a sequence, which may load each value only when asked for
it. The value is freed when its last handle is dropped."""

Task = tuple[Any, ...]

_KEPT_SHARE = 0.9  # of the memory left for values; the rest is lost to gaps between them


class Executor(Protocol):
    """Runs pure, picklable functions. `step` names the work in progress reports."""

    threads: int  # on all machines together
    machines: int
    budget: int  # bytes that the calling process may use

    @property
    def room(self) -> int:
        """Bytes of kept values that one machine can hold in memory at once."""

    def reserve(self, size: int, per_task: int = TASK_BYTES) -> None:
        """Until the next call, leave `size` bytes to the caller and `per_task` to each thread."""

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

    def bundle(self, refs: list[Ref]) -> Ref:
        """One handle on a sequence of values, which are brought to the same machine."""


@dataclass(frozen=True, eq=False)
class _Shared:
    value: Any


@dataclass(frozen=True, eq=False)
class _LazySequence(Sequence[Any]):
    refs: list[Ref]
    resolve: Callable[[Ref], Any]

    def __len__(self) -> int:
        return len(self.refs)

    def __getitem__(self, index: Any) -> Any:
        return self.resolve(self.refs[index])

    def __iter__(self) -> Iterator[Any]:
        return map(self.resolve, self.refs)


class LocalExecutor:
    """Threads of this process, within `budget` bytes. What does not fit goes under `scratch`."""

    machines = 1

    def __init__(
        self, threads: int, budget: int | None = None, scratch: StrPath | None = None
    ) -> None:
        self.budget = budget or default_budget()
        self._most_threads = threads
        self._store = SpillStore(0, scratch)
        self.reserve(0)

    def reserve(self, size: int, per_task: int = TASK_BYTES) -> None:
        usable = self.budget - INTERPRETER_BYTES
        for_tasks = min(usable // 2, usable - size)
        self.threads = max(1, min(self._most_threads, for_tasks // per_task))
        self.room = max(0, int(_KEPT_SHARE * (usable - size - self.threads * per_task)))
        self._store.resize(self.room)

    def keep(self, step: str, function: Callable[..., Any], tasks: Iterable[Task]) -> list[Ref]:
        return list(self.collect(step, lambda *task: self._store.put(function(*task)), tasks))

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
        results = run_ahead(lambda *task: function(*map(self._resolve, task)), tasks, self.threads)
        return track(results, step, total)

    def share(self, value: Any) -> Ref:
        return _Shared(value)

    def bundle(self, refs: list[Ref]) -> Ref:
        return refs

    def close(self) -> None:
        self._store.close()

    def _resolve(self, argument: Any) -> Any:
        if isinstance(argument, Stored):
            return self._store.get(argument)
        if isinstance(argument, list):
            if any(isinstance(item, Stored) for item in argument):
                return _LazySequence(argument, self._resolve)
            return [self._resolve(item) for item in argument]
        return argument.value if isinstance(argument, _Shared) else argument
