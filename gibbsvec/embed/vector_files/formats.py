"""Which reader or writer a file needs. Only the one in use is imported."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from gibbsvec.embed.embedding import Embedding
from gibbsvec.embed.vector_files.binary import read_binary, write_binary
from gibbsvec.embed.vector_files.entries import check_dimensions
from gibbsvec.embed.vector_files.keyed import read_fasttext, read_pickle, write_keyed
from gibbsvec.runtime.errors import InputError

PICKLE_SUFFIXES = (".kv", ".kvmodel", ".wordvectors", ".model", ".gensim", ".pkl", ".pickle")

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_HEAD_BYTES = 4096
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]*\r?\n")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_TEXT_ENTRY = re.compile(rb"\s*\S*(?:[ \t]+[-+.\deE]+)+[ \t]*(?:\r?\n|[^\n]{0,30}\Z)")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_FASTTEXT = (793712314).to_bytes(4, "little")


def format_suffix(path: Path) -> str:
    """The extension, in lower case, that comes before any compression's."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def read_vectors(path: Path) -> Embedding:
    """Read a vector file. Pickles are told by their extension alone, the rest by content."""
    if format_suffix(path) in PICKLE_SUFFIXES:
        return read_pickle(path)
    try:
        return _read_by_content(path)
    except (InputError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # each decompressor has error classes of its own
        if path.suffix.lower() not in _COMPRESSED:
            raise
        raise InputError(f"{path} is damaged or cut off: {error}") from None


def choose_writer(path: Path) -> Callable[[Embedding, BinaryIO], None]:
    """The writer that the extension of `path` asks for."""
    suffix = format_suffix(path)
    if suffix == ".bin":
        return write_binary
    if suffix == ".kv":
        return write_keyed
    if suffix in (".vec", ".txt"):
        from gibbsvec.embed.vector_files.text import write_text

        return write_text
    if path.suffix.lower() == ".parquet":
        from gibbsvec.embed.vector_files.parquet import write_parquet

        return write_parquet
    raise InputError(
        f"cannot tell a format from {path.name}; end it in .bin, .vec, .kv or .parquet"
    )


def open_bytes(path: Path, mode: str) -> BinaryIO:
    """Open a local file, compressed as its extension says."""
    if path.suffix.lower() not in _COMPRESSED:
        return path.open(mode)  # type: ignore[return-value]
    import smart_open

    return smart_open.open(path.absolute(), mode, compression=path.suffix.lower())


def _read_by_content(path: Path) -> Embedding:
    with open_bytes(path, "rb") as stream:
        head = stream.read(_HEAD_BYTES)
        header = _HEADER.match(head)
        stream.seek(header.end() if header else 0)
        if head.startswith(b"PAR1") and _NOT_TEXT.search(head):
            from gibbsvec.embed.vector_files.parquet import read_parquet

            return read_parquet(path, stream)
        named_binary = format_suffix(path) == ".bin"
        shape = (int(header[1]), int(header[2])) if header else None
        if header and shape:
            check_dimensions(path, shape[1])
            body = head[header.end() :]
            if _is_binary(body, shape[1], named_binary):
                return read_binary(path, stream, *shape)
        elif _PICKLE.match(head):
            raise InputError(
                f"{path} is a pickle, which can run code when it is opened; if you trust it, "
                "rename it to end in .kv"
            )
        elif head.startswith(_FASTTEXT) or (named_binary and b"\0" in head[:4]):
            return read_fasttext(path)
        elif head.startswith(b"PK\x03\x04"):
            raise InputError(f"{path} is a zip file; unpack it and name the vector file inside")
        elif b"\0" in head[:64]:
            raise InputError(f"{path} is not UTF-8 text, nor a binary vector file that is known")
        from gibbsvec.embed.vector_files.text import read_text

        return read_text(path, stream, shape)


def _is_binary(body: bytes, dimensions: int, named_binary: bool) -> bool:
    """Tell word2vec's two formats apart: its own tool writes either under any name."""
    entry = _TEXT_ENTRY.match(body)
    if entry and len(entry[0].split()) >= min(dimensions + 1, 8):
        return False
    return named_binary or bool(_NOT_TEXT.search(body))
