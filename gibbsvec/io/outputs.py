"""Files and folders that appear whole or not at all."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gibbsvec.runtime.errors import InputError

StrPath = str | os.PathLike[str]

MANIFEST = "gibbsvec-folder.json"


@contextmanager
def writing_file(path: StrPath) -> Iterator[Path]:
    """Yield a draft path with the same name, and move it to `path` if the block succeeds."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    with _draft_folder(target) as draft:
        yield draft / target.name
        _flush(draft / target.name)
        (draft / target.name).replace(target)


@contextmanager
def writing_folder(path: StrPath, kind: str) -> Iterator[Path]:
    """Yield an empty draft folder, and put it at `path` if the block succeeds.

    Only an empty folder or an earlier output of the same `kind` is replaced, which is checked on
    entry, before any long work. Files that the user added to that output are kept.
    """
    check_folder(path, kind)
    target = Path(path).resolve()
    with _draft_folder(target) as draft:
        yield draft
        mark_as_ours(draft, kind, sorted(entry.name for entry in draft.iterdir()))
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        _swap(draft, target, _replaceable_files(target, kind))


def check_folder(path: StrPath, kind: str) -> None:
    """Fail now, before long work, if `writing_folder` would refuse or cannot write there."""
    target = Path(path).resolve()
    _replaceable_files(target, kind)
    if Path.cwd().is_relative_to(target):
        raise InputError(f"{path} holds the working folder, so it cannot be replaced")
    existing = next(parent for parent in target.parents if parent.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise InputError(f"cannot write {path}: {existing} is not a writable folder")


def mark_as_ours(folder: Path, kind: str, files: Sequence[str] = ()) -> None:
    """Say what `folder` is, and which `files` we wrote. Marked folders stay out of any corpus."""
    (folder / MANIFEST).write_text(json.dumps({"kind": kind, "files": files}), encoding="utf-8")


def our_files(folder: Path, kind: str) -> set[str]:
    """The names that we wrote in a folder marked as `kind`; none for any other folder."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["kind"] == kind:
            return {MANIFEST, *manifest["files"]}
    return set()


def _replaceable_files(target: Path, kind: str) -> set[str]:
    ours = our_files(target, kind)
    if ours or not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return ours
    raise InputError(f"{target} exists and is not a gibbsvec {kind}; choose another output")


@contextmanager
def _draft_folder(target: Path) -> Iterator[Path]:
    # Beside the target, since a rename is atomic only within one file system.
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.draft")
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _swap(draft: Path, target: Path, ours: set[str]) -> None:
    if not target.exists():
        draft.rename(target)
        return
    theirs = [entry.name for entry in target.iterdir() if entry.name not in ours]
    if clashes := [name for name in theirs if (draft / name).exists()]:
        raise InputError(f"{target / clashes[0]} was not written by gibbsvec; move it first")
    previous = draft.with_suffix(".previous")
    try:
        target.rename(previous)
        draft.rename(target)
    except BaseException:
        if not target.exists():
            previous.rename(target)
        raise
    for name in theirs:
        (previous / name).rename(target / name)
    shutil.rmtree(previous, ignore_errors=True)


def _flush(file: Path) -> None:
    with file.open("rb+") as handle:
        os.fsync(handle.fileno())
