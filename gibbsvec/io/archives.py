"""Zip files and folders, read in memory and within limits. Nothing is unpacked to disk."""

import zipfile
import zlib
from pathlib import Path, PurePosixPath

from gibbsvec.runtime.errors import InputError

MAX_FILES = 10_000
MAX_BYTES = 64 * 2**20


def read_archive(path: Path, pattern: str) -> dict[PurePosixPath, bytes]:
    """The contents of the visible files whose path ends in the glob `pattern`, by path."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = {}
            for member in archive.infolist():
                name = PurePosixPath(member.filename.replace("\\", "/"))
                if _matches(name, pattern) and not member.is_dir():
                    members[name] = member
            _check_limits(path, [member.file_size for member in members.values()])
            return {name: _read_member(archive, member) for name, member in members.items()}
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} is not a readable zip file: {error}") from None


def read_folder(path: Path, pattern: str) -> dict[PurePosixPath, bytes]:
    """Like `read_archive`, for a folder and two levels of folders inside it."""
    files = {}
    for file in (*path.glob("*"), *path.glob("*/*"), *path.glob("*/*/*")):
        name = PurePosixPath(file.relative_to(path).as_posix())
        if _matches(name, pattern) and file.is_file():
            files[name] = file
    _check_limits(path, [file.stat().st_size for file in files.values()])
    return {name: file.read_bytes() for name, file in files.items()}


def _matches(name: PurePosixPath, pattern: str) -> bool:
    hidden = any(part.startswith(".") or part == "__MACOSX" for part in name.parts)
    return not hidden and PurePosixPath(str(name).lower()).match(pattern.lower())


def _check_limits(path: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise InputError(
            f"{path} holds {sum(sizes):,} bytes to read in {len(sizes):,} file(s); "
            f"the limits are {MAX_BYTES // 2**20} MiB and {MAX_FILES:,} files"
        )


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile bounds the output of no other method.
        raise InputError(f"{archive.filename} is not compressed with Deflate; unpack it first")
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # read() would inflate past a false size
