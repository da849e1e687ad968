from itertools import pairwise

import numpy as np
import pytest

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.read import shard_texts
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import weigh_microstates
from gibbsvec.execution.executor import LocalExecutor


@pytest.fixture
def executor():
    return LocalExecutor(2)


@pytest.fixture(params=["one shard", "tiny shards"])
def sharding(request, monkeypatch):
    """With tiny shards, many microstates span two shards and some span several."""
    if request.param == "tiny shards":
        monkeypatch.setattr(shard_texts, "SHARD_BYTES", 96)
        monkeypatch.setattr(shard_texts, "MARGIN_BYTES", 32)


@pytest.fixture
def documents():
    """Twelve documents as lists of sentences. One is empty, and two sentences recur."""
    random = np.random.default_rng(0)
    words = [a + b for a in ("ba", "ko", "mi", "tu", "ze") for b in ("ran", "len", "sok", "dim")]

    def sentence(length):
        return [words[int(len(words) * random.random() ** 2)] for _ in range(length)]

    short, long = sentence(4), sentence(60)
    made = [
        [sentence(random.integers(1, 15)) for _ in range(random.integers(1, 7))] for _ in range(12)
    ]
    made[3] = []
    for document in (0, 5, 5, 9):
        made[document].insert(1, short)
    made[2].append(long)
    made[7].insert(0, long)
    return made


@pytest.fixture
def texts(documents):
    return ["\n".join(map(" ".join, document)) for document in documents]


@pytest.fixture
def prepared(executor):
    """Encode and prepare a corpus."""

    def run(source, **options):
        settings = EnsembleSettings(**options)
        corpus = encode_corpus(source, TextSettings(), executor, columns=settings.columns)
        return weigh_microstates(corpus, settings, executor)

    return run


@pytest.fixture
def read_back(executor):
    """The words and weight of each stretch between breaks of a level, read the slow way."""

    def read(corpus, boundary=1):
        stretches, weights = [], []
        shards = list(executor.collect("", lambda shard: shard, [(s,) for s in corpus.shards]))
        assert [len(shard.tokens) for shard in shards] == corpus.sizes
        assert [shard.breaks[0] for shard in shards] == corpus.first_breaks
        for shard in shards:
            words = shard.words.strings()
            assert len(set(words)) == len(words)
            assert (np.bincount(shard.tokens, minlength=len(words)) == shard.counts).all()
            for sentence, (start, end) in enumerate(pairwise(shard.starts)):
                assert start < end
                if shard.breaks[sentence] >= boundary:
                    stretches.append([])
                    weights.append(1 if shard.weights is None else shard.weights[sentence])
                stretches[-1] += [words[token] for token in shard.tokens[start:end]]
        return stretches, np.array(weights)

    return read
