"""Zip files, read in memory and within limits. Nothing is unpacked under a member's own name."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath

from gibbsvec.runtime.errors import InputError

MAX_FILES = 10_000
MAX_BYTES = 256 * 2**20


def read_archive(path: Path, pattern: str) -> dict[PurePosixPath, bytes]:
    """The contents of the visible files whose path ends in the glob `pattern`, by path."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {}
            for member in archive.infolist():
                name = PurePosixPath(member.filename.replace("\\", "/"))
                if not member.is_dir() and matches(name, pattern):
                    members[name] = member
            size = sum(member.file_size for member in members.values())
            if len(members) > MAX_FILES or size > MAX_BYTES:
                raise InputError(
                    f"{path} unpacks to {len(members):,} files and {size:,} bytes; "
                    f"the limits are {MAX_FILES:,} files and {MAX_BYTES // 2**20} MiB"
                )
            return {name: _read_member(archive, member) for name, member in members.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is not a readable zip file: {error}") from None


def matches(name: PurePosixPath, pattern: str) -> bool:
    """Whether `name` ends in `pattern`, in any letter case, and is not hidden or macOS litter."""
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in name.parts)
    return not hidden and PurePosixPath(str(name).lower()).match(pattern.lower())


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # read() would inflate past a false size
