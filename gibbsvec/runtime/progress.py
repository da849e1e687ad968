"""Progress of long steps. The library reports to a callback and never prints."""

import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

Callback = Callable[[str, int, int | None], None]
"""Called with a step's name, the units done, and the total if known."""

_SECONDS_BETWEEN_LOG_LINES = 10.0

_callback: ContextVar[Callback | None] = ContextVar("progress", default=None)


@contextmanager
def report_progress(callback: Callback | None) -> Iterator[None]:
    """Send the progress of everything run inside the block to `callback` (None silences it)."""
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)


def track(items: Iterable[Item], step: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, reporting each as a unit of `step` once the caller has dealt with it."""
    callback = _callback.get() or (lambda *_: None)
    if total is None and isinstance(items, Sized):
        total = len(items)
    done = 0
    callback(step, done, total)
    for done, item in enumerate(items, 1):
        yield item
        callback(step, done, total)
    if done != total:
        callback(step, done, done)


@contextmanager
def show_progress() -> Iterator[None]:
    """Show progress on standard error: bars in a terminal or notebook, plain lines in a log."""
    from rich.console import Console

    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        with report_progress(_log_lines(console.out)):
            yield
        return

    from rich.progress import Progress, TextColumn

    name = TextColumn("{task.description}", markup=False)
    bars = Progress(
        name,
        *Progress.get_default_columns()[1:],
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    tasks = {}

    def draw(step: str, done: int, total: int | None) -> None:
        if step not in tasks:
            tasks[step] = bars.add_task(step, total=total)
            bars.start()
        bars.update(tasks[step], completed=done, total=total)
        if done == total:
            bars.remove_task(tasks.pop(step))
            if not tasks:
                bars.stop()  # so that results printed next are not drawn over

    try:
        with report_progress(draw):
            yield
    finally:
        bars.stop()


def _log_lines(write: Callable[[str], None]) -> Callback:
    last_written: dict[str, float] = {}

    def log(step: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if step not in last_written:
            write(step)
        elif now - last_written[step] >= _SECONDS_BETWEEN_LOG_LINES:
            write(f"{step}: {done}" + (f" of {total}" if total else ""))
        else:
            return
        last_written[step] = now

    return log
