"""Vectors as text, a word and its numbers on each line: word2vec, fastText's .vec and GloVe.

gensim's reader parses each number in Python, and fails on GloVe's words that hold spaces.
"""

import logging
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from statistics import multimode
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.threads import available_cores, run_ahead
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.entries import (
    BATCH_BYTES,
    Entries,
    check_dimensions,
    gather,
    rows_per_batch,
)

logger = logging.getLogger(__name__)

_SHORTEST_CUT_WORD = 40  # bytes; word2vec and GloVe cut longer words, even inside a character


def read_text(path: Path, stream: BinaryIO, header: tuple[int, int] | None, line: int) -> Embedding:
    """Read `stream` from `line` on, after the `header` (words, dimensions) if there is one."""
    tasks = _tasks(path, stream, line, header[1] if header else 0)
    batches = run_ahead(_parse, tasks, min(8, available_cores()))
    return gather(path, "line", _counted(path, batches, header[0]) if header else batches)


def write_text(embedding: Embedding, stream: BinaryIO) -> None:
    """Write a header, then each number in the fewest digits that read back exactly."""
    stream.write(b"%d %d\n" % embedding.vectors.shape)
    write_lines(stream, embedding.vectors, " ", embedding.words)


def write_lines(
    stream: BinaryIO, vectors: np.ndarray, separator: str, words: Sequence[str] = ()
) -> None:
    """Write a line for each vector, after its word if there are `words`."""
    step = rows_per_batch(vectors.shape[1])
    batches = (
        (words[start : start + step], vectors[start : start + step], separator)
        for start in range(0, len(vectors), step)
    )
    stream.writelines(run_ahead(_format, batches, available_cores()))


def _format(words: Sequence[str], vectors: np.ndarray, separator: str) -> bytes:
    import pyarrow.compute as pc

    digits = pa.array(vectors.ravel()).cast(pa.string())
    offsets = pa.array(np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1])
    lines = pc.binary_join(pa.ListArray.from_arrays(offsets, digits), separator).to_pylist()
    if words:
        lines = map(separator.join, zip(words, lines, strict=True))
    return "".join(f"{line}\n" for line in lines).encode()


def _counted(path: Path, batches: Iterator[Entries], expected: int) -> Iterator[Entries]:
    done, last = 0, 1
    for batch in batches:
        done, last = done + len(batch.words), batch.numbers[-1]
        yield batch
    if done != expected:
        raise InputError(
            f"{path} ends at line {last:,} with {done:,} vectors, but its header says "
            f"{expected:,}: it is cut off, or the header is wrong"
        )


def _tasks(
    path: Path, stream: BinaryIO, first: int, dimensions: int
) -> Iterator[tuple[Path, list[tuple[int, bytes]], int]]:
    """Batches of numbered lines that are not blank. If `dimensions` is 0, the first lines tell."""
    while data := stream.read(BATCH_BYTES):
        ending = stream.readline(BATCH_BYTES)
        lines = (data + ending).removeprefix(BOM_UTF8 if first == 1 else b"").splitlines()
        if len(ending) == BATCH_BYTES:
            raise InputError(f"{path}, line {first + len(lines) - 1}: over 4 MiB long")
        stripped = enumerate(map(bytes.rstrip, lines), first)
        if numbered := [(number, line) for number, line in stripped if line]:
            dimensions = dimensions or _count_dimensions(path, numbered)
            yield path, numbered, dimensions
        first += len(lines)


def _count_dimensions(path: Path, lines: list[tuple[int, bytes]]) -> int:
    starts = (line.split(None, 1)[0] for _, line in lines)
    if all(b"." in start and _is_number(start) for start in starts):
        raise InputError(f"{path} has numbers but no words; begin each line with its word")
    endings = (takewhile(_is_number, line.split()[:0:-1]) for _, line in lines[:20])
    dimensions = max(multimode(len(list(numbers)) for numbers in endings))
    number, line = lines[0]
    if not dimensions:
        raise InputError(
            f"{path}, line {number}: expected a word and its numbers, between spaces or tabs and "
            f"with decimal points, but found {line[:40].decode(errors='replace')!r}"
        )
    if dimensions == 1 and all(len(line.split()) > 2 for _, line in lines):
        raise InputError(f"{path} holds rated pairs of words, not vectors; is it a --benchmark?")
    check_dimensions(path, dimensions)
    return dimensions


def _parse(path: Path, lines: list[tuple[int, bytes]], dimensions: int) -> Entries:
    words, rows = [], []
    for number, line in lines:
        word, _, row = line.partition(b" ")
        if row.count(b" ") != dimensions - 1 or b"\t" in line or row.startswith(b" "):
            word, row = _split_irregular(f"{path}, line {number}", line, dimensions)
        words.append(_decode(path, number, word))
        rows.append(row)
    try:
        values = _parse_numbers(b"\n".join(rows).replace(b" ", b"\n"))
        vectors = values.reshape(len(rows), dimensions)
    except ValueError:
        places = (f"{path}, line {number}" for number, _ in lines)
        vectors = np.array(
            [_parse_slowly(*row, dimensions) for row in zip(places, rows, strict=True)]
        )
    return Entries(words, vectors, [number for number, _ in lines])


def _parse_numbers(lines: bytes) -> np.ndarray:
    """The float32 on each line, parsed without the GIL."""
    table = pyarrow.csv.read_csv(
        pa.BufferReader(lines),
        pyarrow.csv.ReadOptions(column_names=["x"], use_threads=False, block_size=len(lines) + 1),
        pyarrow.csv.ParseOptions(quote_char=False),
        pyarrow.csv.ConvertOptions(column_types={"x": pa.float32()}, null_values=[]),
    )
    return np.from_dlpack(table["x"].combine_chunks()).copy()  # to_numpy would import pandas


def _parse_slowly(place: str, row: bytes, dimensions: int) -> np.ndarray:
    fields = row.split()
    for field in fields:
        if not _is_number(field):
            raise InputError(f"{place}: {field[:40].decode(errors='replace')!r} is not a number")
    if len(fields) != dimensions:
        raise InputError(f"{place}: {len(fields)} numbers where {dimensions} were expected")
    with np.errstate(over="ignore"):
        return np.array(list(map(float, fields)), np.float32)


def _split_irregular(place: str, line: bytes, dimensions: int) -> tuple[bytes, bytes]:
    """Split a line with tabs, runs of spaces or spaces in its word, from the right."""
    word, *fields = line.rsplit(None, dimensions)
    if len(fields) == dimensions - 1 and line[:1].isspace() and _is_number(word):
        # The word is white space, or empty, as when a text was split at each single space.
        return line[: -len(line.lstrip()) - 1], b" ".join(line.split())
    tail = word.split()[1:]
    if len(fields) < dimensions or b"\t" in word.strip() or (tail and _is_number(tail[-1])):
        raise InputError(
            f"{place}: {len(line.split()) - 1} numbers where {dimensions} were expected"
        )
    return word.strip(), b" ".join(fields)


def _decode(path: Path, number: int, word: bytes) -> str:
    try:
        return word.decode()
    except UnicodeDecodeError as error:
        if error.end < len(word) or len(word) < _SHORTEST_CUT_WORD:
            raise InputError(f"{path}, line {number}: not UTF-8; save the file as UTF-8") from None
        logger.warning("%s, line %d: the word is cut inside a character", path, number)
        return word.decode(errors="backslashreplace")


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field
