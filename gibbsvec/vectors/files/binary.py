"""word2vec's binary format: a header line, then each word, a space and its float32 numbers.

gensim's reader takes longer to import than this one takes to read 75,000 words, and does not say
which entry is damaged.
"""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import Entries, gather, rows_per_batch

logger = logging.getLogger(__name__)

MAX_WORD_BYTES = 65_536

_READ_BYTES = 2**19  # small enough to stay in the processor's cache
_SPACE = ord(" ")


def read_binary(path: Path, stream: BinaryIO, size: int, dimensions: int) -> Embedding:
    """Read the `size` entries that follow the header."""
    return gather(path, "entry", _batches(path, stream, size, dimensions))


def write_binary(embedding: Embedding, stream: BinaryIO) -> None:
    """Write entries as the original tool does, each ending in a newline."""
    stream.write(b"%d %d\n" % embedding.vectors.shape)
    step = rows_per_batch(embedding.vectors.shape[1])
    for start in range(0, len(embedding.words), step):
        vectors = np.asarray(embedding.vectors[start : start + step], "<f4")
        entries = zip(embedding.words[start : start + step], vectors, strict=True)
        stream.write(b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in entries))


def decode_words(path: Path, spellings: list[bytes]) -> list[str]:
    """A file's words as text, with a warning about any that is not whole UTF-8."""
    damaged: list[tuple[int, str]] = []
    words = _decode(spellings, range(1, len(spellings) + 1), damaged)
    _warn_of_damage(path, damaged)
    return words


def _batches(path: Path, stream: BinaryIO, size: int, dimensions: int) -> Iterator[Entries]:
    done = 0
    damaged: list[tuple[int, str]] = []
    rest, has_lines = b"", False
    while done < size:
        if len(rest) > MAX_WORD_BYTES + 4 * dimensions:
            raise InputError(f"{path}, entry {done + 1}: a word of over {MAX_WORD_BYTES:,} bytes")
        if not (more := stream.read(_READ_BYTES)):
            raise InputError(f"{path} is cut off in entry {done + 1:,} of {size:,}")
        data = rest + more
        has_lines = has_lines or data.startswith(b"\n", data.find(b" ") + 1 + 4 * dimensions)
        spellings, floats, rest = _split(data, size - done, 4 * dimensions)
        numbers = range(done + 1, done + 1 + len(spellings))
        if spellings:
            vectors = np.frombuffer(floats, "<f4").reshape(-1, dimensions)
            if not has_lines and (wild := _out_of_step(vectors)).any():
                row = int(wild.any(axis=1).argmax())
                raise InputError(
                    f"{path}, entry {numbers[row]}: what follows "
                    f"{spellings[row][:40].decode(errors='replace')!r} is not a vector; the file "
                    "is damaged, or the word holds a space, which only the text format can keep"
                )
            yield Entries(_decode(spellings, numbers, damaged), vectors, numbers)
        done += len(spellings)
    if (rest + stream.read(_READ_BYTES)).strip():
        raise InputError(f"{path} goes on after entry {size:,}, so its header is wrong")
    _warn_of_damage(path, damaged)


def _split(data: bytes, most: int, width: int) -> tuple[list[bytes], bytearray, bytes]:
    """The words and numbers of the whole entries in `data`, and the bytes after them."""
    spellings, vectors = [], []
    view = memoryview(data)
    start = 0
    for _ in range(most):
        space = data.find(b" ", start)
        end = space + 1 + width
        if space < 0 or end > len(data):
            break
        spelling = data[start:space].lstrip(b"\n")
        if not spelling and data[space + 1] == _SPACE:  # a space as a word, or an empty word
            if end == len(data):
                break
            if not _out_of_step(np.frombuffer(view[space + 2 : end + 1], "<f4")).any():
                spelling, space, end = b" ", space + 1, end + 1
        spellings.append(spelling)
        vectors.append(view[space + 1 : end])
        start = end
    return spellings, bytearray().join(vectors), data[start:]


def _out_of_step(values: np.ndarray) -> np.ndarray:
    """Which numbers are too large for any model, as many are when read from the wrong byte."""
    return (values > 1e15) | (values < -1e15)


def _decode(spellings: list[bytes], numbers: range, damaged: list[tuple[int, str]]) -> list[str]:
    words = []
    for number, spelling in zip(numbers, spellings, strict=True):
        try:
            words.append(spelling.decode())
        except UnicodeDecodeError:  # the original tool cuts long words at a byte
            words.append(spelling.decode(errors="backslashreplace"))
            damaged.append((number, words[-1]))
    return words


def _warn_of_damage(path: Path, damaged: list[tuple[int, str]]) -> None:
    if damaged:
        logger.warning(
            "%s has %d word(s) that are not whole UTF-8, first entry %d, loaded as '%s'",
            *(path, len(damaged), *damaged[0]),
        )
