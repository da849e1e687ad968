"""Values kept in memory while they fit, and in scratch files once they do not."""

import itertools
import logging
import threading
import weakref
from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from gibbsvec.execution.memory import MB, release_freed_memory
from gibbsvec.execution.value_files import map_value, size_of, write_value
from gibbsvec.io.outputs import StrPath

logger = logging.getLogger(__name__)

_BYTES_WORTH_RELEASING = 24 * MB


class Stored:
    """A handle on one value. Dropping it frees the value's memory or file."""

    def __init__(self, value: Any, on_drop: Callable[[Any], None]) -> None:
        self.content = value  # a `_File` once it is spilled
        self.key = weakref.ref(self, on_drop)


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path


class SpillStore:
    """Holds up to `capacity` bytes, and spills the values that were used longest ago.

    A spilled value is mapped for each use and never comes back, so repeated passes over more than
    fits do not push out the part that does.
    """

    def __init__(self, capacity: int, scratch: StrPath | None = None) -> None:
        self._capacity, self._scratch = capacity, scratch
        self._lock = threading.Lock()
        self._sizes: OrderedDict[weakref.ref[Stored], int] = OrderedDict()  # in order of use
        self._files: dict[weakref.ref[Stored], Path] = {}
        # Dealt with later: Python would swallow a Ctrl-C that came during a finaliser.
        self._dropped: deque[weakref.ref[Stored]] = deque()
        self._used: deque[weakref.ref[Stored]] = deque()
        self._held = 0
        self._freed = 0  # an estimate of what the allocator holds back
        self._names = map(str, itertools.count())
        self._folder: Path | None = None
        self._cleanup = ExitStack()
        self._is_closed = False

    def put(self, value: Any) -> Stored:
        stored, size = Stored(value, self._dropped.append), size_of(value)
        with self._lock:
            self._sizes[stored.key] = size
            self._held += size
            self._freed += size  # what made the value has left holes between the kept ones
            self._make_room()
        return stored

    def get(self, stored: Stored) -> Any:
        content = stored.content
        if isinstance(content, _File):
            return map_value(content.path)
        self._used.append(stored.key)  # without waiting for a thread that is writing
        return content

    def resize(self, capacity: int) -> None:
        with self._lock:
            self._capacity = capacity
            self._make_room()
            if self._freed > _BYTES_WORTH_RELEASING:
                # The next stage's arrays would not reuse it, but there is room to start meanwhile.
                release_freed_memory(wait=False)
                self._freed = 0

    def close(self) -> None:
        """Remove the scratch folder. Tasks that are still running write no more."""
        with self._lock:
            self._is_closed = True
            self._cleanup.close()

    def _make_room(self) -> None:
        while self._dropped:
            key = self._dropped.popleft()
            self._forget(key)
            if key in self._files:
                with suppress(OSError):  # Windows keeps a file that is still mapped
                    self._files.pop(key).unlink()
        while self._used:
            if (key := self._used.popleft()) in self._sizes:
                self._sizes.move_to_end(key)
        while self._sizes and self._held > self._capacity and not self._is_closed:
            key = next(iter(self._sizes))
            if (stored := key()) is not None:
                self._files[key] = self._write(stored.content)
                stored.content = _File(self._files[key])
            self._forget(key)
        if self._freed > _BYTES_WORTH_RELEASING:
            release_freed_memory()
            self._freed = 0

    def _forget(self, key: weakref.ref[Stored]) -> None:
        size = self._sizes.pop(key, 0)
        self._held -= size
        self._freed += size

    def _write(self, value: Any) -> Path:
        from gibbsvec.execution.scratch import naming_disk_errors, scratch_folder

        if self._folder is None:
            self._folder = self._cleanup.enter_context(scratch_folder(self._scratch))
            logger.info("Keeping what does not fit in memory in %s", self._folder)
        path = self._folder / next(self._names)
        with naming_disk_errors(self._folder.parent, "--scratch"):
            write_value(value, path)
        return path
