"""The files that a name stands for: itself, a folder's contents, or a pattern's matches."""

import glob
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG
from urllib.parse import urlsplit

from gibbsvec.io.files import STANDARD_INPUT, is_url, open_bytes, suffixes
from gibbsvec.io.ownership import MANIFEST
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__", "_success")
_NOT_TEXT = (".zip", ".tar", ".tgz", ".7z", ".pdf", ".doc", ".docx", ".odt", ".epub", ".rtf")
_ARROW_MAGIC = b"ARROW1\0\0"


@dataclass(frozen=True)
class File:
    name: str  # as the user would write it
    path: str  # absolute or a URL, so that it means the same to a worker
    size: int | None = None  # bytes; None where unknown
    is_pipe: bool = False  # only this process can read it, and only once
    is_encoded: bool = False


def list_files(location: str | os.PathLike[str]) -> list[File]:
    """One file or more, in an order that is the same on every system."""
    name = os.fspath(location)
    if not name:  # an unset shell variable; as a path it would be the working folder
        raise InputError("the name of the corpus is empty")
    if name == STANDARD_INPUT:
        return [File(name, name, is_pipe=True)]
    if is_url(name):
        url = urlsplit(name)  # the name is stored, so it leaves out passwords and signatures
        public = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        return [_readable(File(public, name, is_encoded=suffixes(name)[0] == ".arrow"))]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises on an unknown user)
    if os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long)
        if not path.is_dir():
            return [_describe(path)]
        if _is_output(path):
            raise InputError(f"{name} is a folder that gibbsvec wrote, not a corpus")
        found = list(_walk(path, set()))
    elif glob.has_magic(name) and "\n" not in name:
        found = _matches(path)
    else:
        hint = "; in Python, put a text in a list" if len(name.split()) > 3 else ""
        raise InputError(f"{' '.join(name.split())[:200]} does not exist{hint}")
    if not found:
        raise InputError(f"found no files in {name[:200]}")
    files = [_describe(file) for file in sorted(found, key=lambda file: file.parts)]
    texts = [file for file in files if not file.is_encoded]
    if 0 < len(texts) < len(files):  # probably the same text twice
        logger.warning("Left out the encoded corpora in %s; name them to include them", name)
    return texts or files


def _matches(pattern: Path) -> list[Path]:
    found: dict[Path, None] = {}
    for match in map(Path, glob.glob(str(pattern), recursive=True)):  # noqa: PTH207 (skips hidden)
        if not (_is_output(match.parent) or _is_output(match) or _is_clutter(match)):
            found |= dict.fromkeys(_walk(match, set()) if match.is_dir() else [match])
    return list(found)


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())  # links may form a loop
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if _is_clutter(entry):
            continue
        if not entry.is_dir():
            yield entry
        elif not _is_output(entry) and entry.resolve() not in visited:
            yield from _walk(entry, visited)


def _is_output(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def _is_clutter(path: Path) -> bool:
    """Hidden files, backups, and what file managers leave behind."""
    return path.name.startswith(".") or path.name.endswith("~") or path.name.lower() in _CLUTTER


def _describe(path: Path) -> File:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    name, absolute = path.as_posix(), str(path.absolute())
    if not S_ISREG(status.st_mode) or name.startswith(("/dev/fd/", "/dev/stdin")):
        return File(name, absolute, is_pipe=True)
    with open_bytes(absolute) as stream:
        is_encoded = stream.read(len(_ARROW_MAGIC)) == _ARROW_MAGIC
    return _readable(File(name, absolute, status.st_size, is_encoded=is_encoded))


def _readable(file: File) -> File:
    if suffixes(file.path)[0] in _NOT_TEXT:
        raise InputError(f"{file.name} is not plain text; extract its text, or leave it out")
    return file
