"""The stages of training that a work folder keeps, and what each depends on."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from gibbsvec.corpus.read.inputs import corpus_files
from gibbsvec.corpus.shard import Corpus, Shard
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.io.digests import digest
from gibbsvec.io.outputs import StrPath, as_path

logger = logging.getLogger(__name__)

Made = tuple[list[Ref], Any]
Stage = Callable[[str, Any, Callable[[], Made]], Made]
"""Given a stage's name, a JSON value that its result depends on, and how to make that result."""

SEGMENT_STAGE = "counts-"


def unsaved(_name: str, _made_from: Any, make: Callable[[], Made]) -> Made:
    """The `Stage` of a run with no work folder."""
    return make()


@contextmanager
def open_stages(work_folder: StrPath | None, executor: Executor) -> Iterator[Stage]:
    """The `Stage` of one run. Once that succeeds, the cells make its segments' counts needless."""
    if work_folder is None:
        yield unsaved
        return
    from gibbsvec.execution.work_folder import open_work_folder

    with open_work_folder(work_folder, executor) as work:
        yield work.stage
        work.remove(rf"{SEGMENT_STAGE}\w+-\d+")


def text_stage(
    stage: Stage, inputs: list[Any], reading: Any, encode: Callable[[], Corpus]
) -> Corpus:
    """`encode()`, kept if all its `inputs` are local files, whose changes can be seen.

    An input that is None was not given. `reading` is a JSON value that says how they are read.
    """
    if stage is unsaved:
        return encode()
    files = [corpus_files(given) for given in inputs if given is not None]
    if any(found is None or any(file.size is None for file in found) for found in files):
        logger.info("Reading the text afresh: only local files under our tokeniser are kept")
        return encode()

    def make() -> Made:
        corpus = encode()
        return corpus.shards, replace(corpus, shards=[])

    states = [[(file.name, *_state(file.path)) for file in found or ()] for found in files]
    shards, corpus = stage("text", [states, reading], make)
    return replace(corpus, shards=shards)


def _state(path: str) -> tuple[str, int, int, int]:
    # The second time moves even when a tool restores the first.
    status = as_path(path).stat()
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def counting_stages(
    stage: Stage, corpus: Corpus, settings: TrainSettings, how: Any, executor: Executor
) -> Stage:
    """`stage`, for what is counted in a weighed corpus. `how` is a JSON value that it depends on.

    The corpus is known by its checksum, which covers any input, tokenizer, energy and potential.
    """
    if stage is unsaved:
        return stage
    tasks = [(shard,) for shard in corpus.shards]
    checksums = list(executor.collect("Checking for changes", _checksum, tasks))
    species = [name for name in settings.species if name != "letters"]
    counted = asdict(settings) | {"dim": None, "species": species, "how": how}
    counted["left_out"] = [corpus.text.stop_words, corpus.text.max_words]
    return lambda name, made_from, make: stage(name, [checksums, counted, made_from], make)


def _checksum(shard: Shard) -> str:
    words = shard.words
    return digest(
        words.letters, words.offsets, shard.tokens, shard.starts, shard.breaks, shard.weights
    )
