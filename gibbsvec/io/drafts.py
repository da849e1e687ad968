"""Hidden folders in which outputs are written before they take their place.

For an output NAME there are up to three entries beside it: `.NAME.ID.draft`, a `.draft-lock` that
its process holds, and during a swap `.previous`, the output that is being replaced.
"""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gibbsvec.io.ownership import is_own, our_files
from gibbsvec.runtime.errors import InputError

_LOCK, _PREVIOUS = ".draft-lock", ".previous"
_ENTRY = re.compile(r"\.(.+)\.[0-9a-f]{8}\.(?:draft|draft-lock|previous)")


@contextmanager
def draft_folder(target: Path) -> Iterator[Path]:
    """An empty folder beside `target`, since a rename is atomic only within one file system."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.draft")
    lock = FileLock(draft.with_suffix(_LOCK), thread_local=False)
    try:
        # Where there are no locks, no other process can take one and remove the draft.
        with suppress(OSError, NotImplementedError):
            lock.acquire(timeout=1)
        draft.mkdir()
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            draft.with_suffix(_LOCK).unlink()


def swap(draft: Path, target: Path, ours: set[str]) -> None:
    """Put `draft` at `target`, keeping whatever is there but for the names in `ours`."""
    if not target.exists():
        draft.rename(target)
        return
    theirs = [entry.name for entry in target.iterdir() if entry.name not in ours]
    if clashes := [name for name in theirs if (draft / name).exists()]:
        raise InputError(f"{target / clashes[0]} was not written by gibbsvec; move it first")
    previous = draft.with_suffix(_PREVIOUS)
    try:
        target.rename(previous)
        draft.rename(target)
    finally:
        _finish_swap(previous, target)


def remove_abandoned(folder: Path) -> None:
    """Remove the drafts that killed processes left in `folder`. A live one holds its lock."""
    from filelock import FileLock

    for match in filter(None, [_ENTRY.fullmatch(entry.name) for entry in folder.glob(".*")]):
        entry = folder / match[0]
        with suppress(OSError, NotImplementedError):  # a lock that is held raises TimeoutError
            if is_own(entry):
                with FileLock(entry.with_suffix(_LOCK), blocking=False):
                    shutil.rmtree(entry.with_suffix(".draft"), ignore_errors=True)
                    _finish_swap(entry.with_suffix(_PREVIOUS), folder / match[1])
                entry.with_suffix(_LOCK).unlink(missing_ok=True)


def _finish_swap(previous: Path, target: Path) -> None:
    """Put the earlier output back if no other took its place, or else rescue the user's files."""
    if not previous.is_dir():
        return
    if not target.exists():
        previous.rename(target)
        return
    ours = our_files(previous)
    for entry in previous.iterdir():
        if entry.name not in ours and not os.path.lexists(target / entry.name):
            entry.rename(target / entry.name)
    if all(entry.name in ours for entry in previous.iterdir()):
        # Renamed first: half removed, it might have lost the list of which files are ours.
        shutil.rmtree(previous.rename(previous.with_suffix(".draft")), ignore_errors=True)
