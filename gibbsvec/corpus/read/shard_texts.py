"""Documents to the raw text of each shard. The borders depend on the text alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, count
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pyarrow as pa

SHARD_BYTES = 2 << 20
MARGIN_BYTES = 16 << 10

_GOOD_BORDERS = (b"\n\n", b"\n\r\n", b"\n", b"\r", b". ", "。".encode(), b" ", b"\0")

Read = Callable[[int], bytes]
"""Returns at least as many further bytes of UTF-8 as asked for, and fewer only at the end."""


@dataclass(frozen=True)
class ShardText:
    """The text of one shard: whole documents, or part of a long one.

    Such a part comes with a margin on each side, so its words and breaks are those of the whole.
    """

    text: bytes
    bounds: np.ndarray  # int64, where each document begins in `text`, then its length
    keep: tuple[int, int]  # tokens that begin in this range of `text` are the shard's own
    first: int = 0  # its first document's index in its source
    continued: bool = False  # an earlier shard began that document
    tokenized: bool = False  # the caller's tokens, with NUL between them
    files: list[str] | None = None  # where each document is from
    metadata: pa.Table | None = None  # a row for each document

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @classmethod
    def of(cls, documents: list[bytes], first: int = 0) -> ShardText:
        bounds = np.fromiter(chain([0], map(len, documents)), np.int64).cumsum()
        return cls(b"".join(documents), bounds, (0, int(bounds[-1])), first)


def pack(documents: Iterable[bytes | Read]) -> Iterator[ShardText]:
    """Gather short documents into shards, and cut long ones."""
    waiting: list[bytes] = []
    first = size = 0
    for document in documents:
        text = document if isinstance(document, bytes) else document(SHARD_BYTES + 1)
        is_long = len(text) > SHARD_BYTES
        if waiting and size + len(text) > SHARD_BYTES:
            yield ShardText.of(waiting, first)
            waiting, first, size = [], first + len(waiting), 0
        if not is_long:
            waiting.append(text)
            size += len(text) + 1  # so that empty documents fill a shard too
            continue
        if isinstance(document, bytes):
            yield from cut(BytesIO(document).read, count(), first=first)
        else:
            yield from cut(document, count(), text, first)
        first += 1
    if waiting:
        yield ShardText.of(waiting, first)


def runs(sizes: Sequence[int], enough: int) -> list[range]:
    """Cut a sequence into runs, each closed as soon as its sizes add up to `enough`."""
    found, start, total = [], 0, 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= enough or end == len(sizes):
            found.append(range(start, end))
            start, total = end, 0
    return found


def start_of(number: int) -> int:
    """Where reading must begin for a long document's shard of this number."""
    return max(number * SHARD_BYTES - MARGIN_BYTES, 0)


def cut(
    read: Read, numbers: Iterable[int], text: bytes = b"", first: int = 0
) -> Iterator[ShardText]:
    """Consecutive shards of a document. `text`, then `read`, go on from the first's start."""
    for number in numbers:
        begin = number * SHARD_BYTES - start_of(number)
        end = begin + SHARD_BYTES
        wanted = end + 2 * MARGIN_BYTES
        if len(text) < wanted:
            text += read(wanted - len(text))
        if len(text) <= begin:
            return
        # Margins hold whole characters.
        left = _character_at(text, 0) if number else 0
        right = _character_at(text, wanted - 4) if len(text) >= wanted else len(text)
        keep = (_border(text, begin) - left if number else 0, _border(text, end) - left)
        yield ShardText(text[left:right], np.array([0, right - left]), keep, first, number > 0)
        text = text[start_of(number + 1) - start_of(number) :]


def _border(text: bytes, at: int) -> int:
    """The best place to cut soon after `at`. Shards on both sides of it find the same one."""
    for separator in _GOOD_BORDERS:
        if (found := text.find(separator, at, at + MARGIN_BYTES)) >= 0:
            return found + len(separator)
    return _character_at(text, min(at, len(text)))


def _character_at(text: bytes, at: int) -> int:
    """Where the first character at or after `at` begins."""
    limit = min(at + 3, len(text))
    while at < limit and text[at] & 0xC0 == 0x80:
        at += 1
    return at
