"""Checksums of values, files and folders."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np


def digest(*parts: Any) -> str:
    """SHA-256 of arrays and JSON values."""
    running = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            running.update(f"{part.dtype.str}{part.shape}".encode())
            running.update(np.ascontiguousarray(part).data)
        else:
            running.update(json.dumps([part], sort_keys=True).encode())
    return running.hexdigest()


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
