"""Opening files: local or at a URL, compressed or not, in any encoding."""

import codecs
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from gibbsvec.runtime.errors import InputError

STANDARD_INPUT = "-"
PARQUET = (".parquet", ".pq")
JSON_LINES = (".jsonl", ".ndjson", ".json")
TABLES = (".csv", ".tsv", ".tab", *PARQUET, *JSON_LINES)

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
    return bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", path))


def suffixes(path: str) -> tuple[str, str]:
    """The format's suffix and the compression's, such as (".csv", ".gz"). Either may be empty."""
    name = PurePath((urlsplit(path).path if is_url(path) else path).lower())
    if name.suffix in _COMPRESSIONS:
        return PurePath(name.stem).suffix, name.suffix
    return name.suffix, ""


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


def wrong_encoding(path: str, error: UnicodeError | None = None) -> InputError:
    """The error for bytes that are not text in the encoding given."""
    expected = getattr(error, "encoding", "utf-8")
    return InputError(
        f"{path} is not {expected} text; name its encoding with --encoding, "
        "such as cp1252, latin-1 or utf-16"
    )


@contextmanager
def open_bytes(path: str, encoding: str = "utf-8") -> Iterator[BinaryIO]:
    """Open a file decompressed, and recoded from `encoding` to UTF-8 if that is another."""
    with _naming_errors(path), _open(path) as stream:
        yield stream if is_utf8(encoding) else io.BufferedReader(_Recoder(stream, encoding))


def reader(path: str, stream: BinaryIO) -> Callable[[int], bytes]:
    """`stream.read`, with errors that name the file wherever it is called."""
    return _naming_errors(path)(stream.read)


def _open(path: str) -> Any:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    compression = suffixes(path)[1]
    if not compression and not is_url(path):
        return Path(path).open("rb")
    import smart_open  # slow to import, and plain files do not need it

    try:
        return smart_open.open(path, "rb", compression=compression or "disable")
    except (ImportError, NotImplementedError) as error:
        raise InputError(f"cannot read {path}: {error}") from None


@contextmanager
def _naming_errors(path: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise wrong_encoding(path, error) from None
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except Exception as error:
        # zstd's error class lives in a module that depends on the version of Python.
        is_damage = isinstance(error, OSError | EOFError | lzma.LZMAError | zlib.error)
        if not is_damage and type(error).__name__ != "ZstdError":
            raise
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}") from None


class _Recoder(io.RawIOBase):
    """A stream in any encoding, read as UTF-8."""

    def __init__(self, stream: BinaryIO, encoding: str) -> None:
        self._text = io.TextIOWrapper(stream, encoding, newline="")
        self._ready = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        ready = self._ready or self._text.read(len(buffer)).encode()
        size = min(len(buffer), len(ready))
        buffer[:size], self._ready = ready[:size], ready[size:]
        return size
