"""The encoded corpus: shards of token ids, each with its own word list."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.execution.executor import Executor, Ref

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
class Spans:
    """Stretches of a text: stretch i is UTF-8 `letters[starts[i]:ends[i]]`."""

    letters: np.ndarray  # uint8
    starts: np.ndarray  # int64
    ends: np.ndarray  # int64

    def __len__(self) -> int:
        return len(self.starts)

    def select(self, picks: np.ndarray) -> Spans:
        return Spans(self.letters, self.starts[picks], self.ends[picks])

    def gather(self) -> WordList:
        """A copy that holds no other letters."""
        lengths = self.ends - self.starts
        offsets = np.append(0, lengths.cumsum())
        places = np.repeat(self.starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return WordList(self.letters[places], offsets)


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

    @classmethod
    def concatenate(cls, lists: Sequence[WordList]) -> WordList:
        lengths = np.concatenate([[0], *(np.diff(words.offsets) for words in lists)])
        return cls(np.concatenate([words.letters for words in lists]), lengths.cumsum())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def spans(self) -> Spans:
        return Spans(self.letters, self.offsets[:-1], self.offsets[1:])

    def joined(self) -> bytes:
        """The words, each followed by NUL, which no word of a corpus holds."""
        return np.insert(self.letters, self.offsets[1:], 0).tobytes()

    def take(self, picks: np.ndarray) -> WordList:
        return self.spans.select(picks).gather()

    def strings(self) -> list[str]:
        return self.joined().decode().split("\0")[:-1]


@dataclass(frozen=True)
class Doubts:
    """The tokens of a shard that could be more than one word, such as "ILIK"."""

    spellings: WordList  # distinct, and as written
    places: np.ndarray  # int32, each such token's place in the shard
    numbers: np.ndarray  # int32, its index in `spellings`


@dataclass(frozen=True)
class Shard:
    """About 2 MB of the corpus, with at least one token, and no empty sentence."""

    words: WordList  # distinct and normalised
    counts: np.ndarray  # int32, occurrences of each of `words`
    tokens: np.ndarray  # indices into `words`: uint16 if they fit, or else int32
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
    # int32, the tokens that have punctuation before them, and so continue no phrase. They are of
    # use only until phrases have been joined.
    pauses: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    doubts: Doubts | None = None  # of use only until the whole corpus has been read
    # If it was asked for, and the input had it: this shard's part of each document, empty ones too.
    written: Spans | None = None

    def __post_init__(self) -> None:
        narrowest = np.uint16 if len(self.words) <= 2**16 else np.int32
        object.__setattr__(self, "tokens", self.tokens.astype(narrowest, copy=False))
        object.__setattr__(self, "counts", self.counts.astype(np.int32, copy=False))

    def phrase_bars(self) -> np.ndarray:
        """The tokens that no phrase goes on into."""
        return np.concatenate([self.starts, self.pauses])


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

    def with_shards(self, shards: list[Ref], executor: Executor) -> Corpus:
        """This corpus with its shards rewritten, each into as many sentences as before."""
        sizes = executor.collect("Counting words", _size, [(shard,) for shard in shards])
        return replace(self, shards=shards, sizes=list(sizes))


def _size(shard: Shard) -> int:
    return len(shard.tokens)
