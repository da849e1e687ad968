"""HTML and XML files as a source. Their prose is found in other processes, clear of the GIL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby, starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from gibbsvec.corpus.read.listing import File
from gibbsvec.corpus.read.shard_texts import ShardText, pack, runs
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.execution.executor import Executor, LocalExecutor
from gibbsvec.execution.memory import INTERPRETER_BYTES, MB
from gibbsvec.io.files import UTF16_MARKS, is_utf8, open_bytes, suffixes
from gibbsvec.io.kinds import Kind
from gibbsvec.runtime.threads import run_ahead

if TYPE_CHECKING:
    import pyarrow as pa

_PROCESS_BYTES = 160 * MB  # with gensim loaded
_BATCH_BYTES = 1 << 20  # files under this size are handed out whole
_WORTH_PROCESSES = 8 << 20  # bytes of markup; less is done before they would have started

Map = Callable[[Callable[..., Any], Iterable[tuple]], Iterator[Any]]
"""Like `itertools.starmap`."""


@contextmanager
def open_processes(files: list[File], executor: Executor) -> Iterator[Map]:
    """A process for each thread that the budget has room for. A cluster has its own workers."""
    size = sum(map(_unpacked_size, files))
    count = min(executor.threads, (executor.budget - INTERPRETER_BYTES) // 2 // _PROCESS_BYTES)
    if size < _WORTH_PROCESSES or count < 2 or not isinstance(executor, LocalExecutor):
        yield starmap
        return
    # Unlike multiprocessing, loky does not run the caller's script again in each process.
    from joblib.externals.loky import ProcessPoolExecutor

    executor.reserve(count * _PROCESS_BYTES)
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    # Idle processes leave, so that none outlives a run that was killed.
    with ProcessPoolExecutor(count, timeout=60, env=one_thread) as pool:
        yield lambda function, tasks: run_ahead(
            lambda *task: pool.submit(function, *task).result(), tasks, 2 * count
        )


@dataclass(frozen=True)
class MarkupFiles:
    """Files in which each page is a document."""

    files: list[File]
    metadata: pa.Table | None  # a row for each file
    map: Map

    def read(self, settings: TextSettings) -> Iterator[ShardText]:
        firsts: list[int] = []  # each file's first document

        def texts() -> Iterator[bytes]:
            count = 0
            for documents in self._each_file(settings.encoding):
                firsts.append(count)
                for text in documents:
                    count += 1
                    yield text.encode(errors="replace")

        for raw in pack(texts()):
            owners = np.searchsorted(firsts, raw.first + np.arange(len(raw)), "right") - 1
            yield (
                raw if self.metadata is None else replace(raw, metadata=self.metadata.take(owners))
            )

    def _each_file(self, encoding: str) -> Iterator[Iterable[str]]:
        def is_small(file: File) -> bool:
            return _unpacked_size(file) < _BATCH_BYTES

        for are_small, found in groupby(self.files, is_small):
            files = list(found)
            if are_small:
                batches = runs(list(map(_unpacked_size, files)), _BATCH_BYTES)
                tasks = ((files[run.start : run.stop], encoding) for run in batches)
                yield from chain.from_iterable(self.map(_read_whole, tasks))
            else:
                yield from (_documents(file, encoding, self.map) for file in files)


def _unpacked_size(file: File) -> int:
    """Roughly. What is at a URL may be of any size."""
    if file.size is None:
        return _WORTH_PROCESSES
    return file.size * (4 if suffixes(file.path)[1] else 1)


def _read_whole(files: list[File], encoding: str) -> list[list[str]]:
    return [list(_documents(file, encoding, starmap)) for file in files]


def _documents(file: File, encoding: str, map: Map) -> Iterator[str]:
    from gibbsvec.corpus.read import markup, wiki

    with open_bytes(file.path, encoding) as stream:
        head = stream.read(_BATCH_BYTES)
        if head.startswith(UTF16_MARKS):  # by which both formats declare that encoding
            if file.is_pipe:
                raise UnicodeError
            yield from _documents(file, "utf-16", map)
        elif file.kind is Kind.HTML:
            yield from markup.html_documents(head + stream.read())
        elif wiki.is_dump(head):
            batches = wiki.page_batches(file.name, head, stream)
            yield from chain.from_iterable(map(wiki.articles, batches))
        elif head.strip():
            yield from markup.xml_documents(file.name, head, stream, not is_utf8(encoding))
