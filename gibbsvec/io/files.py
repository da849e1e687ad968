"""Opening files: local or at a URL, compressed or not, in any encoding."""

import codecs
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

from gibbsvec.runtime.errors import InputError

STANDARD_INPUT = "-"
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
SECONDS_OF_SILENCE = 30  # from a server, before it counts as lost

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class Location:
    """A file, folder, pattern or URL in a list, where a string would be a text.

    `Path` serves for all but URLs, whose double slash it removes.
    """

    name: str

    def __fspath__(self) -> str:
        return self.name


def is_url(path: str) -> bool:
    return "://" in path and bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", path))


def is_plain_file(path: str) -> bool:
    """Whether a name is a local file's that is not compressed."""
    return not (is_url(path) or suffixes(path)[1] or path == STANDARD_INPUT)


def local_path(name: str) -> str:
    """A name with the home folder in place of a first `~`, as a shell would have it."""
    return os.path.expanduser(name)  # noqa: PTH111 (Path's raises on an unknown user)


def public_name(path: str) -> str:
    """A name to show or store: a URL's leaves out passwords and signatures."""
    if not is_url(path):
        return path
    url = urlsplit(path)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"


def partition_of(path: PurePath) -> dict[str, str | None]:
    """The columns that folders such as year=2020 hold for a part of a table, as in Hive."""
    pairs = (map(unquote, part.split("=", 1)) for part in path.parts[:-1] if "=" in part[1:])
    return {key: None if it == "__HIVE_DEFAULT_PARTITION__" else it for key, it in pairs}


def suffixes(path: str) -> tuple[str, str]:
    """The format's suffix and the compression's, such as (".csv", ".gz"). Either may be empty."""
    # pathlib would take longer over this than reading a short file does.
    stem, last = os.path.splitext((urlsplit(path).path if is_url(path) else path).lower())  # noqa: PTH122
    return (os.path.splitext(stem)[1], last) if last in _COMPRESSIONS else (last, "")  # noqa: PTH122


def codec_name(encoding: str) -> str:
    """Python's own name for a text encoding."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(
            f"--encoding {encoding!r} is unknown; try utf-8, utf-16 or cp1252"
        ) from None
    return codecs.lookup(encoding).name


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def wrong_encoding(path: str, expected: str = "utf-8") -> InputError:
    """The error for bytes that are not text in the encoding expected."""
    return InputError(
        f"{public_name(path)} is not {expected} text; convert that file to {expected}, or if every "
        "file has the same other encoding, name it with --encoding"
    )


@contextmanager
def open_bytes(path: str, encoding: str = "utf-8") -> Iterator[BinaryIO]:
    """Open a file decompressed, and recoded from `encoding` to UTF-8 if that is another.

    A recoded stream's `read(n)` gives n characters, which may be more than n bytes.
    """
    with _naming_errors(path, encoding), _open(path) as stream:
        yield stream if is_utf8(encoding) else codecs.EncodedFile(stream, "utf-8", encoding)


def reader(path: str, stream: BinaryIO, encoding: str = "utf-8") -> Callable[[int], bytes]:
    """`stream.read`, with errors that name the file wherever it is called."""
    return _naming_errors(path, encoding)(stream.read)


def _open(path: str) -> Any:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    if is_plain_file(path):
        return open(local_path(path), "rb")  # noqa: PTH123
    import smart_open  # slow to import, and plain files do not need it

    is_web = path.lower().startswith(("http://", "https://"))
    try:
        return smart_open.open(
            local_path(path),
            "rb",
            compression=suffixes(path)[1] or "disable",
            transport_params={"timeout": SECONDS_OF_SILENCE} if is_web else None,
        )
    except (ImportError, NotImplementedError) as error:
        raise InputError(f"cannot read {public_name(path)}: {error}") from None


@contextmanager
def _naming_errors(path: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise wrong_encoding(path, encoding) from None
    except FileNotFoundError:
        raise InputError(f"{public_name(path)} does not exist") from None
    except Exception as error:
        if reason := why_unreadable(error):
            raise InputError(f"cannot read {public_name(path)}: {reason}") from None
        raise


def why_unreadable(error: Exception) -> str | None:
    """Why reading failed, or None if the fault is not the file's or the network's."""
    library, name = type(error).__module__.partition(".")[0], type(error).__name__
    if library in ("requests", "urllib3", "http", "botocore"):  # their messages hold the whole URL
        if status := getattr(getattr(error, "response", None), "status_code", None):
            return f"the server answered {status}"
        if "Timeout" in name or "timed out" in str(error):
            return f"the server sent nothing for {SECONDS_OF_SILENCE} seconds"
        return f"the connection failed or was cut short ({name})"
    # zstd's error class lives in a module that depends on the version of Python.
    if isinstance(error, OSError | EOFError | lzma.LZMAError | zlib.error) or name == "ZstdError":
        return str(getattr(error, "strerror", None) or error)
    return None
