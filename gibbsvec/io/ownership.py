"""Which folders, and which files in them, gibbsvec wrote."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

MANIFEST = "gibbsvec-folder.json"


def mark_as_ours(folder: Path, kind: str, files: Sequence[str] = ()) -> None:
    """Say what `folder` is, and which `files` we wrote. Marked folders stay out of any corpus."""
    (folder / MANIFEST).write_text(json.dumps({"kind": kind, "files": files}), encoding="utf-8")


def our_files(folder: Path, kind: str | None = None) -> set[str]:
    """The names that we wrote in a folder marked as `kind`, or as any; none for another folder."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if kind in (None, manifest["kind"]):
            return {MANIFEST, *manifest["files"]}
    return set()


def is_own(path: Path) -> bool:
    """Whether `path` belongs to this user, and is not a link to somewhere else."""
    return not path.is_symlink() and (os.name != "posix" or path.stat().st_uid == os.geteuid())
