"""Parts of the input that can each be read on their own, wherever a task runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from gibbsvec.corpus.blocks import Block, Read, cut, pack, start_of
from gibbsvec.corpus.files import open_bytes, reader
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Shard

if TYPE_CHECKING:
    import pyarrow as pa


class Source(Protocol):
    def read(self, settings: TextSettings) -> Iterator[Block | Shard]: ...


@dataclass(frozen=True)
class TextFiles:
    """Files that are one document each."""

    paths: list[str]
    metadata: pa.Table | None = None  # a row for each

    def read(self, settings: TextSettings) -> Iterator[Block]:
        for block in pack(self._open_each(settings.encoding)):
            files = self.paths[block.first : block.first + len(block)]
            rows = None if self.metadata is None else self.metadata.slice(block.first, len(block))
            yield replace(block, files=files, metadata=rows)

    def _open_each(self, encoding: str) -> Iterator[Read]:
        for path in self.paths:
            with open_bytes(path, encoding) as stream:
                yield reader(path, stream)


@dataclass(frozen=True)
class FileRange:
    """Some stretches of a long, plain UTF-8 file."""

    path: str
    stretches: range
    metadata: pa.Table | None = None

    def read(self, settings: TextSettings) -> Iterator[Block]:
        with open_bytes(self.path) as stream:
            stream.seek(start_of(self.stretches.start))
            for block in cut(stream.read, self.stretches):
                yield replace(block, files=[self.path], metadata=self.metadata)


@dataclass(frozen=True)
class InMemory:
    """Text that only the calling process has."""

    block: Block

    def read(self, settings: TextSettings) -> Iterator[Block]:
        yield self.block
