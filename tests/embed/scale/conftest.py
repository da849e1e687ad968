import numpy as np
import pytest

import gibbsvec
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.count.matrix import associate
from gibbsvec.embed.count.moments import SecondMoments
from gibbsvec.embed.count.sparse import stack
from gibbsvec.embed.count.species import plan_species
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import WeighedCorpus, weigh_microstates
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.settings import TrainSettings


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Four shards of Zipf-distributed words, in lines of 12 that each lean to one of 20 topics."""
    random = np.random.default_rng(0)
    letters = random.choice(list("abcdefghiklmnoprstu"), (600, 11))
    words = np.array(list(map("".join, letters)))
    ranks = (len(words) ** random.random((48_000, 12))).astype(int) - 1
    topical = random.integers(0, 30, ranks.shape) + 30 * random.integers(0, 20, (len(ranks), 1))
    lines = words[np.where(random.random(ranks.shape) < 0.3, topical, ranks)]
    path = tmp_path_factory.mktemp("scale") / "corpus.txt"
    path.write_text("\n".join(map(" ".join, lines.tolist())), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def in_memory(corpus):
    return gibbsvec.train(corpus, dim=16)


@pytest.fixture(scope="session")
def tight():
    """Enough for `corpus` in 16 dimensions, and too little for its index or its cells."""
    return "252MB"


@pytest.fixture
def cells_of():
    """Every array of a corpus's matrix, as an executor builds it."""

    def build(source, executor, **options):
        ensemble = EnsembleSettings(**options)
        encoded = weigh_microstates(
            encode_corpus(source, TextSettings(), executor), ensemble, executor
        )
        vocabulary = build_vocabulary(encoded, 5, executor)
        species = plan_species(vocabulary.counts, TrainSettings(), Recipe())
        weighed = WeighedCorpus(encoded, vocabulary, ensemble.boundary)
        cells = associate(SecondMoments(weighed, species, 1, executor), ends=[100])
        blocks = executor.collect("", lambda block: block, [(ref,) for ref in cells.blocks])
        whole = map(stack, zip(*blocks, strict=True))
        return [[*vars(part.levels).values(), part.steps] for part in whole]

    return build
