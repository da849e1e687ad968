"""Files and folders that appear whole or not at all, and replace only an earlier one of theirs."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gibbsvec.io.drafts import draft_folder, remove_abandoned, swap
from gibbsvec.io.files import local_path
from gibbsvec.io.ownership import mark_as_ours, our_files
from gibbsvec.runtime.errors import InputError

StrPath = str | os.PathLike[str]

_NUMPY_SHORT_WRITE = re.compile(r"\d+ requested and \d+ written")  # it drops the system's reason


def as_path(path: StrPath) -> Path:
    """A user's path, with the home folder in place of a first `~`."""
    return Path(local_path(os.fspath(path)))


@contextmanager
def writing_file(path: StrPath) -> Iterator[Path]:
    """Yield a draft path with the same name, and move it to `path` if the block succeeds.

    Call `check_file` first for a path that a user gave.
    """
    target = _writable(path)
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder, a pipe or a device; name a file to write")
    remove_abandoned(target.parent)
    with naming_full_disk(path), draft_folder(target) as draft:
        yield draft / target.name
        _flush(draft / target.name)
        (draft / target.name).replace(target)


def check_file(path: StrPath, kind: str, is_earlier: Callable[[Path], bool]) -> None:
    """Fail now, before long work, unless `path` is free, empty or an earlier output of this `kind`.

    `is_earlier` tells such an output from its contents.
    """
    target = _writable(path)
    if not target.exists():
        return
    if not target.is_file() or (target.stat().st_size and not is_earlier(as_path(path))):
        raise InputError(f"{path} exists and is not {kind}; remove it, or choose another name")


@contextmanager
def writing_folder(path: StrPath, kind: str) -> Iterator[Path]:
    """Yield an empty draft folder, and put it at `path` if the block succeeds.

    Only an empty folder or an earlier output of the same `kind` is replaced, which is checked on
    entry, before any long work. Files that the user added to that output are kept.
    """
    target = _writable(path)
    remove_abandoned(target.parent)
    check_folder(path, kind)
    with naming_full_disk(path), draft_folder(target) as draft:
        yield draft
        mark_as_ours(draft, kind, sorted(entry.name for entry in draft.iterdir()))
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        swap(draft, target, _replaceable_files(target, kind))


def check_folder(path: StrPath, kind: str) -> None:
    """Fail now, before long work, if `writing_folder` would refuse or cannot write there."""
    target = _writable(path)
    _replaceable_files(target, kind)
    if Path.cwd().is_relative_to(target):
        raise InputError(f"{path} holds the working folder, so it cannot be replaced")


@contextmanager
def naming_full_disk(path: StrPath, remedy: str = "write it elsewhere") -> Iterator[None]:
    """Turn running out of room while writing `path` into an error that says so."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            cause = os.strerror(error.errno).lower()
        elif _NUMPY_SHORT_WRITE.search(str(error)):
            cause = "no space left on device, or a limit on file size or quota was reached"
        else:
            raise
        raise InputError(
            f"cannot write {path}: {cause}; free some disk space, or {remedy}"
        ) from None


def _writable(path: StrPath) -> Path:
    """Where `path` leads, if a draft can be made beside it."""
    target = as_path(path).resolve()
    existing = next((parent for parent in target.parents if parent.exists()), target)
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write {path}: {existing} is not a writable folder")
    return target


def _replaceable_files(target: Path, kind: str) -> set[str]:
    ours = our_files(target, kind)
    if ours or not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return ours
    raise InputError(f"{target} exists and is not a gibbsvec {kind}; choose another output")


def _flush(file: Path) -> None:
    with file.open("rb+") as handle:
        os.fsync(handle.fileno())
