"""fastText's binary models: settings, a dictionary, then rows for the words and the n-grams.

gensim's reader never returns from a file that is cut inside its dictionary, and misreads the rows
of a compressed one. Its hash of n-grams is used here.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.files.binary import MAX_WORD_BYTES, decode_words
from gibbsvec.vectors.files.entries import BATCH_BYTES, check_dimensions, from_arrays

MAGIC = (793712314).to_bytes(4, "little")  # models from before 2017 begin with their settings


@dataclass(frozen=True, eq=False)
class Subwords:
    """fastText's vectors for unseen words: the mean of the rows of their n-grams."""

    ngrams: np.ndarray
    shortest: int
    longest: int

    def build(self, words: Sequence[str]) -> np.ndarray:
        return self.average(words, np.zeros((len(words), self.ngrams.shape[1]), np.float32), 0)

    def average(self, words: Sequence[str], totals: np.ndarray, terms: int) -> np.ndarray:
        """Turn `totals`, each a sum of so many `terms`, into means that take in the n-grams."""
        from gensim.models.fasttext import ft_ngram_hashes

        for total, word in zip(totals, words, strict=True):
            rows = ft_ngram_hashes(word, self.shortest, self.longest, len(self.ngrams))
            for row in rows:
                total += self.ngrams[row]
            total /= max(1, terms + len(rows))
        return totals


def read_fasttext(path: Path, stream: BinaryIO, has_magic: bool) -> Embedding:
    """Read an unsupervised model. The output layer, at the end of the file, is not needed."""
    file = _ModelFile(path, stream)
    file.take(8 * has_magic, "settings")
    dimensions, *_, buckets, shortest, longest, _, _ = file.unpack("<12id", "settings")
    entries, size, labels, _ = file.unpack("<3iq", "settings")
    if min(size, buckets, shortest, longest) < 0 or entries != size + labels:
        raise InputError(f"{path} is not a fastText model, or its settings are damaged")
    if labels:
        raise InputError(f"{path} is a supervised fastText model; load the .vec file made with it")
    check_dimensions(path, dimensions)
    file.take(8 * has_magic, "settings")  # how many n-grams were pruned, which needs labels
    words = decode_words(path, [file.take_word() for _ in range(size)])
    file.take(has_magic, "vectors")  # whether they are quantised, which needs labels too
    shape = file.unpack("<2q", "vectors")
    if shape != (size + buckets, dimensions):
        raise InputError(f"{path} is a damaged fastText model: its rows do not fit its settings")
    rows = np.frombuffer(file.take(4 * shape[0] * dimensions, "vectors"), "<f4").reshape(shape)
    if not buckets:
        return from_arrays(path, words, rows)
    subwords = Subwords(rows[size:], shortest, longest)
    with np.errstate(all="ignore"):  # from_arrays names a value that is not finite
        vectors = subwords.average(words, rows[:size], 1)
    return replace(from_arrays(path, words, vectors), letters=subwords)


class _ModelFile:
    """A stream whose end is an error. A size that a damaged file states reserves no memory."""

    def __init__(self, path: Path, stream: BinaryIO) -> None:
        self._path, self._stream, self._ready = path, stream, bytearray()

    def take(self, size: int, part: str) -> bytearray:
        while len(self._ready) < size:
            self._read(part)
        if size < BATCH_BYTES:
            taken = self._ready[:size]
            del self._ready[:size]
        else:  # the rows are gigabytes, and must not be copied
            taken, self._ready = self._ready, self._ready[size:]
            del taken[size:]
        return taken

    def unpack(self, layout: str, part: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout), part))

    def take_word(self) -> bytes:
        """The spelling in an entry of the dictionary. A zero, a count and a type follow it."""
        while (end := self._ready.find(0)) < 0:
            if len(self._ready) > MAX_WORD_BYTES:
                raise InputError(f"{self._path} has a word of over {MAX_WORD_BYTES:,} bytes")
            self._read("dictionary")
        return bytes(self.take(end + 10, "dictionary")[:end])

    def _read(self, part: str) -> None:
        if not (more := self._stream.read(BATCH_BYTES)):
            raise InputError(f"{self._path} is a fastText model that is cut off in its {part}")
        self._ready += more
