"""The encoded corpus: shards of token ids, each with its own word list."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.runtime.executor import Ref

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

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def strings(self) -> list[str]:
        letters = self.letters.tobytes()
        return [letters[start:end].decode() for start, end in pairwise(self.offsets.tolist())]


@dataclass(frozen=True)
class Shard:
    """A stretch of the corpus with at least one token, and no empty sentence."""

    words: WordList  # distinct and normalised
    counts: np.ndarray  # int64, occurrences of each of `words`
    tokens: np.ndarray  # int32 indices into `words`
    starts: np.ndarray  # int32, each sentence's first token, then len(tokens)
    breaks: np.ndarray  # uint8 `Break` before each sentence
    metadata: pa.Table | None = None  # a row for each document with a token in this shard
    weights: np.ndarray | None = None  # float64 for each sentence, mean near 1; None for all 1


@dataclass(frozen=True)
class Corpus:
    """Shards in reading order, kept by an executor."""

    shards: list[Ref]
    sizes: list[int]  # tokens in each shard
    first_breaks: list[Break]  # before each shard's first sentence
    text: TextSettings
