"""The files that a name stands for: itself, a folder's contents, or a pattern's matches."""

import glob
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from gibbsvec.io.files import (
    STANDARD_INPUT,
    is_url,
    local_path,
    open_bytes,
    partition_of,
    public_name,
    suffixes,
)
from gibbsvec.io.kinds import UNREADABLE, Kind, is_clutter, kind_of, looks_like_data
from gibbsvec.io.ownership import MANIFEST
from gibbsvec.runtime.errors import InputError

HIDDEN = "hidden or made by the system"

_ARROW_MAGIC = b"ARROW1\0\0"
_HEAD_BYTES = 4096

Skipped = dict[str, list[str]]
"""For each reason to leave files out, their names."""


@dataclass(frozen=True)
class File:
    name: str  # as the user would write it
    path: str  # absolute or a URL, so that it means the same to a worker
    kind: Kind = Kind.TEXT
    size: int | None = None  # bytes; None where unknown
    is_pipe: bool = False  # only this process can read it, and only once
    is_encoded: bool = False
    is_named: bool = True  # by the user, and not just found in a folder
    partition: Mapping[str, str | None] = field(default_factory=dict)  # such as year=2020/
    head_checksum: int = 0  # of how it begins, decompressed


def list_files(location: str | os.PathLike[str], skipped: Skipped) -> list[File]:
    """One file or more, in an order that is the same on every system. Adds to `skipped`."""
    name = os.fspath(location)
    if not name:  # an unset shell variable; as a path it would be the working folder
        raise InputError("the name of the corpus is empty")
    if name == STANDARD_INPUT:
        return [File(name, name, is_pipe=True)]
    if is_url(name):
        is_encoded = suffixes(name)[0] == ".arrow"
        return [File(public_name(name), name, _readable_kind(name), is_encoded=is_encoded)]
    path = Path(local_path(name))
    if os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long)
        if not path.is_dir():
            return [_describe(path, _readable_kind(str(path)))[0]]
        if _is_output(path):
            raise InputError(f"{name} is a folder that gibbsvec wrote, not a corpus")
        found, root = list(_walk(path, set(), skipped)), path
    elif glob.has_magic(name) and "\n" not in name:
        found = _matches(path, skipped)
        root = next(it for it in path.parents if not glob.has_magic(str(it)))
    else:
        hint = "; in Python, put a text in a list" if len(name.split()) > 3 else ""
        raise InputError(f"{' '.join(name.split())[:200]} does not exist{hint}")
    # A pattern such as *.py asks for its kind of file.
    asked = Kind.TEXT if path.is_dir() else kind_of(name)
    files = list(_texts(sorted(found, key=lambda file: file.parts), root, asked, skipped))
    if not files:
        others = [f"{names[0]} is {reason}" for reason, names in skipped.items()][:3]
        if Kind.SOURCE.value in skipped:
            others.append("a pattern such as '*.log' asks for such files")
        raise InputError("; ".join([f"found no files of text in {name[:200]}", *others]))
    if all(file.is_encoded for file in files):
        return files
    for file in files:
        if file.is_encoded:  # probably the same text twice
            skip(skipped, "an encoded corpus among texts", file.name)
    return [file for file in files if not file.is_encoded]


def skip(skipped: Skipped, reason: str, name: str | Path) -> None:
    skipped.setdefault(reason, []).append(name if isinstance(name, str) else name.as_posix())


def _texts(paths: list[Path], root: Path, asked: Kind, skipped: Skipped) -> Iterator[File]:
    for path in paths:
        kind = kind_of(path.name)
        if kind in UNREADABLE or (kind in (Kind.SOURCE, Kind.BACKUP) and kind is not asked):
            skip(skipped, kind.value, path)
        elif not path.is_file():
            skip(skipped, "a broken link, pipe or device", path)
        else:
            file, head = _describe(path, kind, root)
            if kind is Kind.TEXT and not file.is_encoded and looks_like_data(path.name, head):
                skip(skipped, Kind.DATA.value, path)
            else:
                yield file


def _matches(pattern: Path, skipped: Skipped) -> list[Path]:
    found: dict[Path, None] = {}
    for match in map(Path, glob.glob(str(pattern), recursive=True)):  # noqa: PTH207 (skips hidden)
        if not _is_output(match.parent) and _is_wanted(match, skipped):
            found |= dict.fromkeys(_walk(match, set(), skipped) if match.is_dir() else [match])
    return list(found)


def _walk(folder: Path, visited: set[Path], skipped: Skipped) -> Iterator[Path]:
    visited.add(folder.resolve())  # links may form a loop
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if not _is_wanted(entry, skipped):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in visited:
            yield from _walk(entry, visited, skipped)


def _is_wanted(path: Path, skipped: Skipped) -> bool:
    if is_clutter(path.name):
        if ".draft" not in path.name:  # this run's own output may be in the making
            skip(skipped, HIDDEN, path)
    elif path.is_dir() and _is_output(path):
        skip(skipped, "a folder that gibbsvec wrote", path)
    else:
        return True
    return False


def _is_output(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def _describe(path: Path, kind: Kind, root: Path | None = None) -> tuple[File, bytes]:
    """A file that was named, or found under `root`, and its first bytes."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    name, absolute = path.as_posix(), str(path.absolute())
    if not S_ISREG(status.st_mode) or name.startswith(("/dev/fd/", "/dev/stdin")):
        return File(name, absolute, kind, is_pipe=True), b""
    with open_bytes(absolute) as stream:
        head = stream.read(_HEAD_BYTES)
    return File(
        name,
        absolute,
        kind,
        status.st_size,
        is_encoded=head.startswith(_ARROW_MAGIC),
        is_named=root is None,
        partition=partition_of(path.relative_to(root)) if root and "=" in name else {},
        head_checksum=zlib.crc32(head),
    ), head


def _readable_kind(path: str) -> Kind:
    kind = kind_of(path)
    if kind in UNREADABLE and not _is_encoded(path):
        raise InputError(f"{public_name(path)} is {kind.value}, not plain text; {UNREADABLE[kind]}")
    return kind


def _is_encoded(path: str) -> bool:
    """An encoded corpus may have any name."""
    if is_url(path) or not Path(path).is_file():
        return False
    with open_bytes(path) as stream:
        return stream.read(len(_ARROW_MAGIC)) == _ARROW_MAGIC
