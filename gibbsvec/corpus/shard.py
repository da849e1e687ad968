"""The encoded corpus: shards of token ids, each with its own word list."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.execution.executor import Ref

if TYPE_CHECKING:
    import pyarrow as pa


class Break(IntEnum):
    """The strongest boundary before a sentence. Each level implies the lower ones."""

    NONE = 0  # only a shard's first sentence: it continues the previous shard's last
    SENTENCE = 1
    LINE = 2
    PARAGRAPH = 3
    DOCUMENT = 4


@dataclass(frozen=True)
class WordList:
    """Words as kernels read them: word i is UTF-8 `letters[offsets[i]:offsets[i + 1]]`."""

    letters: np.ndarray  # uint8
    offsets: np.ndarray  # int64

    @classmethod
    def of(cls, words: Iterable[str]) -> WordList:
        encoded = [word.encode() for word in words]
        letters = np.frombuffer(bytearray().join(encoded), np.uint8)
        return cls(letters, np.cumsum([0, *map(len, encoded)], dtype=np.int64))

    @classmethod
    def split(cls, joined: bytes) -> WordList:
        """The inverse of `joined`."""
        text = np.frombuffer(joined, np.uint8)
        ends = np.flatnonzero(text == 0)
        return cls(text[text != 0], np.append(0, ends - np.arange(len(ends))))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def joined(self) -> bytes:
        """The words, each followed by NUL, which no word of a corpus holds."""
        return np.insert(self.letters, self.offsets[1:], 0).tobytes()

    def take(self, picks: np.ndarray) -> WordList:
        starts = self.offsets[picks]
        lengths = self.offsets[picks + 1] - starts
        offsets = np.append(0, lengths.cumsum())
        places = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return WordList(self.letters[places], offsets)

    def strings(self) -> list[str]:
        letters = self.letters.tobytes()
        return [letters[start:end].decode() for start, end in pairwise(self.offsets.tolist())]


@dataclass(frozen=True)
class Shard:
    """About 2 MB of the corpus, with at least one token, and no empty sentence."""

    words: WordList  # distinct and normalised
    counts: np.ndarray  # int64, occurrences of each of `words`
    tokens: np.ndarray  # int32 indices into `words`
    starts: np.ndarray  # int32, each sentence's first token, then len(tokens)
    breaks: np.ndarray  # uint8 `Break` before each sentence
    metadata: pa.Table | None = None  # a row for each document with a token in this shard
    weights: np.ndarray | None = None  # float64 for each sentence, mean near 1; None for all 1
    given_tokens: bool = False  # the caller split its text
    # int64, for each document with a token in this shard: its index in the input, empty documents
    # counted, less the shard's entry in `Corpus.document_offsets`.
    documents: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    documents_begun: int = 0  # in this part of the input, empty ones too
    skipped: int = 0  # tokens left out for their length
    found_wrapped: bool = False  # whether lines were joined without being asked for


@dataclass(frozen=True)
class Corpus:
    """Shards in reading order, kept by an executor."""

    shards: list[Ref]
    sizes: list[int]  # tokens in each shard
    first_breaks: list[Break]  # before each shard's first sentence
    text: TextSettings
    document_offsets: list[int] = field(default_factory=list)  # see `Shard.documents`
    document_count: int = 0  # in the input, empty ones too
    all_sets: bool = False  # every document was a set, so the order of its tokens means nothing
