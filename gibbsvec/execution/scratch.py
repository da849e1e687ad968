"""Private folders for what a run cannot hold in memory."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from gibbsvec.io.outputs import StrPath, as_path
from gibbsvec.io.ownership import is_own, mark_as_ours, our_files
from gibbsvec.runtime.errors import InputError

_PREFIX = "gibbsvec-scratch-"
_LOCK = "lock"


@contextmanager
def scratch_folder(parent: StrPath | None) -> Iterator[Path]:
    """A new folder in `parent`, removed when the block ends.

    A killed process cannot remove its own, so those that no process holds are removed first.
    """
    location = as_path(parent or _default_location()).resolve()
    with naming_disk_errors(location, "--scratch"):
        location.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(location)
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=location))
    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        with naming_disk_errors(location, "--scratch"):
            lock.acquire()
            mark_as_ours(folder, "scratch")  # only now, so that no other run thinks it abandoned
        yield folder
    finally:
        lock.release()
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def naming_disk_errors(location: Path, option: str) -> Iterator[None]:
    """Turn a full or unwritable disk into an error that names the option to change."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write in {location}: {error.strerror or error}; "
            f"free some space, or name another folder with {option}"
        ) from None


def _default_location() -> str:
    # Many Linux systems keep /tmp in memory, and /var/tmp on disk.
    usual = tempfile.gettempdir()
    on_disk = usual == "/tmp" and "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
    return "/var/tmp" if on_disk else usual


def _remove_abandoned(location: Path) -> None:
    for folder in location.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # a lock that is held raises TimeoutError
            if is_own(folder) and our_files(folder, "scratch"):
                with FileLock(folder / _LOCK, blocking=False):
                    pass
                shutil.rmtree(folder)
