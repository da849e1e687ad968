"""A corpus without the documents that --only leaves out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np

from gibbsvec.corpus.shard import Break, Corpus, Shard
from gibbsvec.embed.ensemble.microstates import ShardMicrostates
from gibbsvec.embed.ensemble.weights import keep_sentences
from gibbsvec.embed.studies.slicing.slices import as_labels, chosen_labels
from gibbsvec.execution.executor import Executor


def keep_only(corpus: Corpus, column: str, only: Sequence[str], executor: Executor) -> Corpus:
    """The documents whose value in `column` is one of `only`."""
    step = "Choosing documents"
    values = list(executor.collect(step, _values, [(shard, column) for shard in corpus.shards]))
    labels = as_labels([*chain(*values)])
    chosen = chosen_labels(column, [label for label in dict.fromkeys(labels) if label], only)
    wanted = np.split(np.isin(labels, chosen), np.cumsum([len(own) for own in values])[:-1])
    stays = [own.any() for own in wanted]
    tasks = list(compress(zip(corpus.shards, wanted, strict=True), stays))
    firsts = zip(corpus.first_breaks, wanted, strict=True)
    return replace(
        corpus.with_shards(executor.keep(step, _keep_documents, tasks), executor),
        first_breaks=[
            first if own[0] else Break.DOCUMENT for first, own in compress(firsts, stays)
        ],
        document_offsets=list(compress(corpus.document_offsets, stays)),
    )


def _values(shard: Shard, column: str) -> list[str | None]:
    assert shard.metadata is not None  # the reader refuses a corpus without the column
    return shard.metadata[column].to_pylist()


def _keep_documents(shard: Shard, wanted: np.ndarray) -> Shard:
    sentences = wanted[ShardMicrostates(Break.DOCUMENT).numbers(shard)]
    tokens = np.repeat(sentences, np.diff(shard.starts))
    pauses = tokens.cumsum(dtype=np.int32)[shard.pauses[tokens[shard.pauses]]] - 1
    return replace(
        keep_sentences(shard, sentences, shard.breaks[sentences.argmax()]), pauses=pauses
    )
