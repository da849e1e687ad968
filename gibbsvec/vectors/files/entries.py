"""What every reader of vectors checks: finite numbers, and one row a word."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding

logger = logging.getLogger(__name__)

MAX_DIMENSIONS = 65_536
BATCH_BYTES = 2**22


@dataclass(frozen=True)
class Entries:
    """Consecutive words and their float32 vectors. `numbers` count lines or entries from 1."""

    words: list[str]
    vectors: np.ndarray
    numbers: Sequence[int]
    counts: np.ndarray | None = None


def check_dimensions(source: object, dimensions: int) -> None:
    if not 1 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"{source} has vectors of {dimensions:,} numbers; the limits are 1 and "
            f"{MAX_DIMENSIONS:,}"
        )


def rows_per_batch(dimensions: int) -> int:
    """How many vectors to handle at once, so that no step copies them all."""
    return min(16_384, max(1, BATCH_BYTES // (4 * dimensions)))


def gather(source: object, unit: str, batches: Iterable[Entries]) -> Embedding:
    """Join checked batches. `unit` says what their numbers count. One clean batch is not copied."""
    seen: dict[str, None] = {}
    repeats: list[tuple[str, int]] = []
    counts = []
    first = None
    joined = bytearray()  # grows in place, where concatenating would hold the vectors twice
    for batch in batches:
        _check_finite(source, unit, batch)
        kept = _first_mentions(batch, seen, repeats)
        if batch.counts is not None:
            counts.append(batch.counts[kept])
        vectors = np.ascontiguousarray(batch.vectors[kept])
        if first is None:
            first = vectors
        else:
            if not joined:
                joined += first.data
            joined += vectors.data
    if first is None or not seen:
        raise InputError(f"{source} holds no vectors")
    if repeats:
        logger.warning(
            "%s repeats %d word(s), first %r at %s %d; each keeps its first vector",
            *(source, len(repeats), repeats[0][0], unit, repeats[0][1]),
        )
    vectors = np.frombuffer(joined, np.float32).reshape(len(seen), -1) if joined else first
    return Embedding(list(seen), vectors, np.concatenate(counts) if counts else None)


def from_arrays(source: object, words: Iterable[str], vectors: object) -> Embedding:
    """Checked vectors from a sequence of words and a matrix with a row for each."""
    words = list(words)
    try:
        with np.errstate(over="ignore"):
            matrix = np.asarray(vectors, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source}: the vectors are not a matrix of numbers ({error})") from None
    if matrix.ndim != 2 or len(matrix) != len(words):
        raise InputError(f"{source}: {len(words)} words, but vectors of shape {matrix.shape}")
    check_dimensions(source, matrix.shape[1])
    for number, word in enumerate(words, 1):
        if not isinstance(word, str):
            raise InputError(f"{source}, entry {number}: the word {word!r} is not a string")
    entries = Entries(list(map(str, words)), matrix, range(1, len(words) + 1))
    return gather(source, "entry", [entries])


def _check_finite(source: object, unit: str, batch: Entries) -> None:
    step = rows_per_batch(batch.vectors.shape[1])
    for start in range(0, len(batch.words), step):
        finite = np.isfinite(batch.vectors[start : start + step])
        if not finite.all():
            row = start + int(finite.all(axis=1).argmin())
            raise InputError(
                f"{source}, {unit} {batch.numbers[row]}: the vector of {batch.words[row]!r} "
                "holds a missing, NaN or infinite value"
            )


def _first_mentions(
    batch: Entries, seen: dict[str, None], repeats: list[tuple[str, int]]
) -> slice | np.ndarray:
    """Select the rows whose word is new, and note them in `seen` and the others in `repeats`."""
    distinct = dict.fromkeys(batch.words)
    if len(distinct) == len(batch.words) and seen.keys().isdisjoint(distinct):
        seen.update(distinct)
        return slice(None)
    new = np.empty(len(batch.words), bool)
    for row, word in enumerate(batch.words):
        new[row] = word not in seen
        seen[word] = None
    repeats.extend(compress(zip(batch.words, batch.numbers, strict=True), ~new))
    return new
