"""Checksums of files and folders."""

import hashlib
from pathlib import Path

from gibbsvec.runtime.digests import digest


def path_digest(path: Path) -> str:
    """SHA-256 of a file, as `sha256sum` gives it, or a digest of a folder's files and names."""
    if path.is_dir():
        return digest({name: path_digest(file) for name, file in visible_files(path).items()})
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def visible_files(folder: Path) -> dict[str, Path]:
    """The files under `folder` that are not hidden, by relative POSIX path."""
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*")}
    return {name: file for name, file in files.items() if file.is_file() and "/." not in f"/{name}"}
