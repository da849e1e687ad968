"""Named data: found in GIBBSVEC_DATA, then in the cache, or else downloaded and checked."""

import hashlib
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import quote

from gibbsvec.io.archives import read_archive
from gibbsvec.io.files import SECONDS_OF_SILENCE, why_unreadable
from gibbsvec.io.outputs import as_path, naming_full_disk, writing_file, writing_folder
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Download:
    """A file, or a folder that comes from a zip file.

    `path` is its place under a data folder. For a file, `checksum` is `file_checksum` of its bytes.
    For a folder, `members` is a glob whose first part names that folder in the zip file, such as
    "data/*/*.tsv", and `checksum` is `folder_checksum` of the files that it matches.
    """

    path: str
    url: str
    checksum: str
    members: str | None = None


def github_file(repository: str, commit: str, file: str) -> str:
    """The address of one file of a GitHub repository."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(file)}"


def github_archive(repository: str, commit: str) -> str:
    """The address of a whole GitHub repository as a zip file."""
    return f"https://github.com/{repository}/archive/{commit}.zip"


def file_checksum(content: bytes) -> str:
    """Git's id for a file, as `git hash-object --no-filters` prints it and repositories list it."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def folder_checksum(files: Mapping[str, bytes]) -> str:
    """SHA-256 of text files by relative POSIX path, with CRLF read as LF.

    The contents are pinned, not the zip file, whose bytes a server may change.
    """
    digest = hashlib.sha256()
    for name in sorted(files):
        content = files[name].replace(b"\r\n", b"\n")
        digest.update(b"%b\0%d\0%b" % (name.encode(), len(content), content))
    return digest.hexdigest()


def cache_folder() -> Path:
    """Where downloads are kept: GIBBSVEC_CACHE, or else the system's cache folder."""
    import pooch

    return as_path(os.environ.get("GIBBSVEC_CACHE") or pooch.os_cache("gibbsvec"))


def find_local(path: str) -> Path | None:
    """The copy of `path` in GIBBSVEC_DATA or the cache, if there is one. It is used as it is."""
    folder = os.environ.get("GIBBSVEC_DATA")
    if folder and (as_path(folder) / path).exists():
        return as_path(folder) / path
    cached = cache_folder() / path
    return cached if cached.exists() else None


def fetch(download: Download) -> Path:
    """The local path of named data, downloading it first if there is no copy."""
    if local := find_local(download.path):
        return local
    target = cache_folder() / download.path
    with TemporaryDirectory() as scratch:
        received = Path(scratch, Path(download.url).name)
        _receive(download, received, target)
        if download.members is None:
            content = received.read_bytes()
            _check(download, file_checksum(content), target)
            with writing_file(target) as draft:
                draft.write_bytes(content)
            return target
        depth = len(PurePosixPath(download.members).parts) - 1
        members = read_archive(received, download.members)
    files = {"/".join(name.parts[-depth:]): content for name, content in members.items()}
    _check(download, folder_checksum(files), target)  # which vouches for the names too
    with writing_folder(target, "download") as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
    return target


def _receive(download: Download, received: Path, target: Path) -> None:
    import pooch

    logger.info("Downloading %s", download.url)
    try:
        with naming_full_disk(received, "set TMPDIR to another folder"):
            pooch.HTTPDownloader(timeout=SECONDS_OF_SILENCE, chunk_size=2**16)(
                download.url, str(received), None
            )
    except OSError as error:
        raise InputError(
            f"cannot download {download.url}: {why_unreadable(error)}; {_by_hand(download, target)}"
        ) from None


def _check(download: Download, checksum: str, target: Path) -> None:
    if checksum != download.checksum:
        raise InputError(
            f"{download.url} has checksum {checksum}, not {download.checksum}, so it was not "
            f"kept; try again, or {_by_hand(download, target)}"
        )


def _by_hand(download: Download, target: Path) -> str:
    what = f"its {download.members.partition('/')[0]} folder" if download.members else "the file"
    return f"put {what} at {target}, or at {download.path} in a folder named by GIBBSVEC_DATA"
