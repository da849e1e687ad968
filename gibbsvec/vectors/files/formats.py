"""Which reader or writer a file needs. Only the one in use is imported."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from gibbsvec.io.files import open_bytes, suffixes
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.binary import read_binary, write_binary
from gibbsvec.vectors.files.entries import check_dimensions
from gibbsvec.vectors.files.keyed import read_fasttext, read_pickle, write_keyed

PICKLE_SUFFIXES = (".kv", ".kvmodel", ".wordvectors", ".model", ".gensim", ".pkl", ".pickle")

_HEAD_BYTES = 4096
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|\Z)")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_TEXT_ENTRY = re.compile(rb"\s*\S*(?:[ \t]+[-+.\deE]+)+[ \t]*(?:[\r\n]|[^\n]{0,30}\Z)")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_FASTTEXT = (793712314).to_bytes(4, "little")


def choose_writer(path: Path) -> Callable[[Embedding, BinaryIO], None]:
    """The writer that the extension of `path` asks for."""
    suffix, compression = suffixes(str(path))
    if suffix == ".bin":
        return write_binary
    if suffix == ".kv":
        return write_keyed
    if suffix in (".vec", ".txt"):
        from gibbsvec.vectors.files.text import write_text

        return write_text
    if suffix == ".parquet" and not compression:
        from gibbsvec.vectors.files.parquet import write_parquet

        return write_parquet
    raise InputError(
        f"cannot tell a format from {path.name}; end it in .bin, .vec, .kv or .parquet"
    )


def check_replaceable(path: Path) -> None:
    """Corpora and tables end in .txt and .parquet too, so only an earlier export is replaced."""
    suffix, _ = suffixes(str(path))
    if suffix not in (".txt", ".parquet") or not path.is_file() or not path.stat().st_size:
        return
    if suffix == ".parquet":
        from gibbsvec.io.tables.reader import parquet_columns

        is_export = parquet_columns(path) in (["word", "vector"], ["word", "vector", "count"])
    else:
        with open_bytes(str(path)) as stream:
            is_export = bool(_HEADER.match(stream.read(_HEAD_BYTES)))
    if not is_export:
        raise InputError(f"{path} exists and is not an export; remove it, or choose another name")


def read_vectors(path: Path) -> Embedding:
    """Read a vector file. Pickles are told by their extension alone, the rest by content."""
    suffix, _ = suffixes(str(path))
    if suffix in PICKLE_SUFFIXES:
        return read_pickle(path)
    with open_bytes(str(path)) as stream:
        head = stream.read(_HEAD_BYTES)
        shape = None
        if header := _HEADER.match(head):
            shape = int(header[1]), int(header[2])
            check_dimensions(path, shape[1])
            stream.seek(header.end())
            if _is_binary(head[header.end() :], shape[1], suffix):
                return read_binary(path, stream, *shape)
        elif head.startswith(_FASTTEXT) or (suffix == ".bin" and head[2:4] == b"\0\0"):
            return read_fasttext(path)  # older models begin with their number of dimensions
        elif head.startswith(b"PAR1") and _NOT_TEXT.search(head):
            from gibbsvec.vectors.files.parquet import read_parquet

            return read_parquet(path, stream)
        else:
            _refuse_other_formats(path, head)
            stream.seek(0)
        from gibbsvec.vectors.files.text import read_text

        return read_text(path, stream, shape, len(head[: stream.tell()].splitlines()) + 1)


def _refuse_other_formats(path: Path, head: bytes) -> None:
    if _PICKLE.match(head):
        raise InputError(
            f"{path} is a pickle, which can run code when it is opened; if you trust it, "
            "rename it to end in .kv"
        )
    if head.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a zip file; unpack it and name the vector file inside")
    if b"\0" in head[:64]:
        raise InputError(f"{path} is neither UTF-8 text nor a known binary format of vectors")


def _is_binary(body: bytes, dimensions: int, suffix: str) -> bool:
    """Tell word2vec's two formats apart: its own tool writes either under any name."""
    entry = _TEXT_ENTRY.match(body)
    if entry and len(entry[0].split()) >= min(dimensions + 1, 8):
        return False
    return suffix == ".bin" or bool(_NOT_TEXT.search(body))
