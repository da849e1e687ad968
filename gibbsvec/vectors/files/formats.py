"""Which reader or writer a file needs. Only the one in use is imported."""

import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import BinaryIO

from gibbsvec.io.files import open_bytes, suffixes
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files import fasttext
from gibbsvec.vectors.files.binary import read_binary, write_binary
from gibbsvec.vectors.files.entries import check_dimensions
from gibbsvec.vectors.files.keyed import read_pickle, read_plain_keyed, write_keyed


class Format(Enum):
    """The value is what messages call such a file."""

    BINARY = "a word2vec binary file"
    TEXT = "a word2vec text file"
    GLOVE = "a GloVe file"
    FASTTEXT = "a fastText model"
    PARQUET = "a Parquet file of vectors"
    PICKLE = "a file of KeyedVectors"


_EXPORTS = {
    ".bin": Format.BINARY,
    ".vec": Format.TEXT,
    ".txt": Format.TEXT,
    ".kv": Format.PICKLE,
    ".parquet": Format.PARQUET,
}
_HEAD_BYTES = 4096
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|\Z)")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_TEXT_ENTRY = re.compile(rb"\s*\S*(?:[ \t]+[-+.\deE]+)+[ \t]*(?:[\r\n]|[^\n]{0,30}\Z)")
_PICKLE = re.compile(rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n")  # the oldest protocols name a class first
_OLD_FASTTEXT = re.compile(rb"(?:..\0\0){6}[\x01-\x03]\0\0\0[\x01-\x03]\0\0\0", re.DOTALL)
_OTHERS = {
    b"PK\x03\x04": "is a zip file; unpack it and name the vector file inside",
    b"\x1f\x8b": "is compressed; end its name in .gz",
    b"\xfd7zXZ": "is compressed; end its name in .xz",
    b"\x28\xb5\x2f\xfd": "is compressed; end its name in .zst",
    b"BZh91AY&SY": "is compressed; end its name in .bz2",
    b"\x93NUMPY": "is a NumPy array, which has no words; name the model that it belongs to",
    b"version https://git-lfs": "is only a pointer to the vectors; run `git lfs pull`",
}


def export_format(path: Path) -> Format:
    """The format that the extension of `path` asks for."""
    suffix, compression = suffixes(str(path))
    if suffix not in _EXPORTS or (compression and suffix == ".parquet"):
        raise InputError(
            f"cannot tell a format from {path.name}; end it in .bin, .vec, .kv or .parquet, or "
            "write a folder with --format projector or --format model2vec"
        )
    return _EXPORTS[suffix]


def choose_writer(format: Format) -> Callable[[Embedding, BinaryIO], None]:
    if format is Format.TEXT:
        from gibbsvec.vectors.files.text import write_text

        return write_text
    if format is Format.PARQUET:
        from gibbsvec.vectors.files.parquet import write_parquet

        return write_parquet
    return write_binary if format is Format.BINARY else write_keyed


def is_whole(format: Format, path: Path) -> bool:
    """Whether a file holds vectors in this `format` and nothing else. All of it is read to tell."""
    with suppress(InputError):
        with open_bytes(str(path)) as stream:
            if _identify(path, stream.read(_HEAD_BYTES)) is not format:
                return False
        if format is Format.PICKLE:
            return read_plain_keyed(path) is not None
        if format is Format.PARQUET:
            from gibbsvec.io.tables.reader import parquet_columns

            if parquet_columns(path) not in (["word", "vector"], ["word", "vector", "count"]):
                return False
        return bool(read_vectors(path))
    return False


def read_vectors(path: Path) -> Embedding:
    """Read a vector file. Its contents tell its format, and its name its compression."""
    with open_bytes(str(path)) as stream:
        head = stream.read(_HEAD_BYTES)
        format, shape, start = _identify(path, head), (0, 0), 0
        if header := _HEADER.match(head):
            shape, start = (int(header[1]), int(header[2])), header.end()
            check_dimensions(path, shape[1])
        stream.seek(start)
        if format is Format.BINARY:
            return read_binary(path, stream, *shape)
        if format is Format.FASTTEXT:
            return fasttext.read_fasttext(path, stream, head.startswith(fasttext.MAGIC))
        if format is Format.PARQUET:
            from gibbsvec.vectors.files.parquet import read_parquet

            return read_parquet(path, stream)
        if format is not Format.PICKLE:
            from gibbsvec.vectors.files.text import read_text

            line = len(head[:start].splitlines()) + 1
            return read_text(path, stream, shape if header else None, line)
    return read_pickle(path)


def _identify(path: Path, head: bytes) -> Format:
    if header := _HEADER.match(head):
        is_binary = _is_binary(head[header.end() :], int(header[2]), suffixes(str(path))[0])
        return Format.BINARY if is_binary else Format.TEXT
    if head.startswith(fasttext.MAGIC) or _OLD_FASTTEXT.match(head):
        return Format.FASTTEXT
    if head.startswith(b"PAR1") and _NOT_TEXT.search(head):
        return Format.PARQUET
    if _PICKLE.match(head):
        return Format.PICKLE
    for start, advice in _OTHERS.items():
        if head.startswith(start):
            raise InputError(f"{path} {advice}")
    if b"\0" in head[:64]:
        raise InputError(f"{path} is neither UTF-8 text nor a known binary format of vectors")
    return Format.GLOVE


def _is_binary(body: bytes, dimensions: int, suffix: str) -> bool:
    """Tell word2vec's two formats apart: its own tool writes either under any name."""
    entry = _TEXT_ENTRY.match(body)
    has_word = bool(entry) and not body.startswith((b" ", b"\t"))  # the word may be a space
    if entry and len(entry[0].split()) >= min(dimensions + has_word, 8):
        return False
    return suffix == ".bin" or bool(_NOT_TEXT.search(body))
