"""The executor over a Dask cluster, where a `Ref` is a future.

Dask schedules, spills and retries. Every kept value is the result of a task, never scattered
data, so Dask can make it again when its worker dies.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from uuid import uuid4

import dask
from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError

from gibbsvec.execution.executor import Ref, Task
from gibbsvec.execution.memory import INTERPRETER_BYTES, TASK_BYTES, default_budget
from gibbsvec.execution.value_files import size_of
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import single_threaded_blas

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 120
# Dask spills at 60% of a worker's memory, and a bundle's values are held twice while it forms.
_ROOM_SHARE = 0.25
_TASKS_AHEAD = 4  # for each thread; more would only pile up results on their way to the caller


@contextmanager
def open_cluster(cluster: Any, budget: int) -> Iterator["ClusterExecutor"]:
    """Use a scheduler's address, or a `Client`, which is left open. `budget` is the caller's."""
    with ExitStack() as cleanup:
        # Shared values travel inside their tasks on purpose.
        cleanup.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        )
        client = (
            cluster if isinstance(cluster, Client) else cleanup.enter_context(_connect(cluster))
        )
        try:
            yield ClusterExecutor(client, budget)
        except KilledWorker as error:
            raise InputError(
                f"several workers died while running {error.task}; see their logs, and if they "
                "ran out of memory raise their --memory-limit or lower their --nthreads"
            ) from None
        except (CommClosedError, FutureCancelledError):
            raise InputError("lost the Dask scheduler; see its log, and start it again") from None


def _connect(address: Any) -> Client:
    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({error}); give --cluster the address "
            "that `dask scheduler` prints, such as tcp://HOST:8786"
        ) from None


class ClusterExecutor:
    """The workers of a Dask cluster. Each counts as a machine."""

    def __init__(self, client: Client, budget: int) -> None:
        self._client, self.budget = client, budget
        if not client.nthreads():
            logger.warning("Waiting for a worker to join the cluster")
            try:
                client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
            except TimeoutError:
                raise InputError("the cluster has no workers; start one: dask worker") from None
        workers = client.run(_describe_worker, on_error="ignore")
        if len(workers) < len(client.nthreads()) or any(
            worker.version != version("gibbsvec") for worker in workers.values()
        ):
            raise InputError(f"install gibbsvec {version('gibbsvec')} on every worker")
        self.machines = len(workers)
        self.threads = sum(worker.threads for worker in workers.values())
        self.room = min(worker.room for worker in workers.values())

    def reserve(self, size: int, per_task: int = TASK_BYTES) -> None:
        """Nothing is kept in the caller's memory, so nothing has to make way."""

    def keep(self, step: str, function: Callable[..., Any], tasks: Iterable[Task]) -> list[Ref]:
        return self._finished(step, [self._submit(function, task) for task in tasks])

    def keep_streams(
        self,
        step: str,
        read: Callable[[Any], Iterable[Task]],
        function: Callable[..., Any],
        sources: Iterable[Any],
    ) -> list[Ref]:
        # How many results a source gives is known only once it is read.
        streams = (self._submit(_run_stream, (read, function, source)) for source in sources)
        counted = ((stream, self._submit(len, (stream,))) for stream in streams)
        refs = []
        for stream, count in track(self._ahead(counted), step):
            refs += [self._submit(_item, (stream, i)) for i in range(count.result().value)]
        return refs

    def collect(
        self, step: str, function: Callable[..., Any], tasks: Iterable[Task]
    ) -> Iterator[Any]:
        total = len(tasks) if isinstance(tasks, Sized) else None
        futures = self._ahead(self._submit(function, task) for task in tasks)
        return track((future.result().value for future in futures), step, total)

    def share(self, value: Any) -> Ref:
        return self._submit(_item, ((value,), 0))

    def bundle(self, refs: list[Ref]) -> Ref:
        return self._submit(list, (refs,))

    def _submit(self, function: Callable[..., Any], task: Task) -> Future:
        futures: list[Future] = []
        call = _Call(function, [_take_futures(argument, futures) for argument in task])
        name = getattr(function, "__name__", "task").strip("_")
        return self._client.submit(_run, call, *futures, key=f"{name}-{uuid4().hex}")

    def _finished(self, step: str, futures: list[Future]) -> list[Future]:
        for future in track(futures, step):
            if error := future.exception():
                raise error
        return futures

    def _ahead(self, submissions: Iterable[Any]) -> Iterator[Any]:
        running: deque[Any] = deque()
        for submission in submissions:
            running.append(submission)
            if len(running) > _TASKS_AHEAD * self.threads:
                yield running.popleft()
        while running:
            yield running.popleft()


@dataclass(frozen=True)
class _Worker:
    version: str
    threads: int
    room: int


def _describe_worker(dask_worker: Any) -> _Worker:
    threads = dask_worker.state.nthreads
    limit = dask_worker.memory_manager.memory_limit or default_budget()
    room = int(_ROOM_SHARE * (limit - INTERPRETER_BYTES - threads * TASK_BYTES))
    return _Worker(version("gibbsvec"), threads, max(room, 0))


class _Result:
    """Tells Dask a value's size, by which it places tasks and spills. It cannot see into ours."""

    def __init__(self, value: Any) -> None:
        self.value, self._size = value, size_of(value)

    def __sizeof__(self) -> int:
        return self._size


class _Call:
    """Hides plain arguments from Dask, which would search them for keys and nested tasks."""

    def __init__(self, function: Callable[..., Any], arguments: list[Any]) -> None:
        self.function, self.arguments = function, arguments


@dataclass(frozen=True)
class _Slot:
    """Stands for the value of a task's future of this number."""

    number: int


def _take_futures(argument: Any, futures: list[Future]) -> Any:
    if isinstance(argument, Future):
        futures.append(argument)
        return _Slot(len(futures) - 1)
    if isinstance(argument, list):
        return [_take_futures(item, futures) for item in argument]
    return argument


def _run(call: _Call, *results: _Result) -> _Result:
    def fill(argument: Any) -> Any:
        if isinstance(argument, _Slot):
            return results[argument.number].value
        return [fill(item) for item in argument] if isinstance(argument, list) else argument

    with single_threaded_blas:
        return _Result(call.function(*fill(call.arguments)))


def _run_stream(
    read: Callable[[Any], Iterable[Task]], function: Callable[..., Any], source: Any
) -> list[Any]:
    return [function(*task) for task in read(source)]


def _item(results: Sequence[Any], index: int) -> Any:
    return results[index]
