from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise

import pytest

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.read import inputs, shard_texts
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import Break
from gibbsvec.execution.executor import LocalExecutor


@dataclass
class Read:
    """A corpus in plain Python, with no trace of where its shards were cut."""

    tokens: list  # (word, the break before it)
    documents: dict  # index in the input -> words
    metadata: dict  # index in the input -> row
    count: int
    text: TextSettings

    @property
    def words(self):
        return [word for word, _ in self.tokens]

    @property
    def texts(self):
        return [" ".join(words) for words in self.documents.values()]

    def column(self, name):
        return [row[name] for row in self.metadata.values()]


def _read(source, *, threads=1, tokenizer=None, columns=(), metadata=None, **settings):
    executor = LocalExecutor(threads)
    corpus = encode_corpus(
        source,
        TextSettings(**settings),
        executor,
        tokenizer=tokenizer,
        columns=columns,
        metadata=metadata,
    )
    result = Read([], {}, {}, corpus.document_count, corpus.text)
    shards = executor.collect("", lambda shard: shard, [(ref,) for ref in corpus.shards])
    for shard, offset in zip(shards, corpus.document_offsets, strict=True):
        words, place = shard.words.strings(), -1
        assert len(set(words)) == len(words)
        assert shard.counts.tolist() == [shard.tokens.tolist().count(n) for n in range(len(words))]
        for (start, end), level in zip(pairwise(shard.starts), shard.breaks.tolist(), strict=True):
            place += place < 0 or level == Break.DOCUMENT
            document = offset + int(shard.documents[place])
            sentence = [words[token] for token in shard.tokens[start:end]]
            result.tokens += zip(sentence, [level] + [0] * (end - start - 1), strict=True)
            result.documents.setdefault(document, []).extend(sentence)
            if shard.metadata is not None:
                row = shard.metadata.to_pylist()[place]
                assert result.metadata.setdefault(document, row) == row
    return result


@pytest.fixture(scope="session")
def read():
    return _read


@pytest.fixture(scope="session")
def block_bytes():
    """A context in which blocks are tiny, so that short texts cross many borders."""

    def shrink(size, margin=256):
        patch = pytest.MonkeyPatch()
        patch.setattr(shard_texts, "SHARD_BYTES", size)
        patch.setattr(shard_texts, "MARGIN_BYTES", margin)
        patch.setattr(inputs, "_SOURCE_BYTES", 3 * size)
        stack = ExitStack()
        stack.callback(patch.undo)
        return stack

    return shrink
