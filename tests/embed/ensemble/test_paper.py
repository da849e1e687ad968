import numpy as np
import pytest
from numpy.testing import assert_allclose

from gibbsvec.corpus.shard import WordList
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.count.subsampling import keep_probabilities, uniform
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.paper import paper_vectors, random_signs


@pytest.mark.parametrize("microstate", [None, "sentence", "document"])
@pytest.mark.parametrize(
    ("energy", "subsample", "plain"), [("constant", 0, True), ("surprisal", 0.02, False)]
)
def test_vectors_equal_the_dense_formula(
    sharding, texts, prepared, read_back, executor, microstate, energy, subsample, plain
):
    settings = EnsembleSettings(microstate=microstate).for_paper()
    corpus = prepared(texts, energy=energy, microstate=settings.microstate)
    vocabulary = build_vocabulary(corpus, 15, executor)
    words = vocabulary.words.strings()
    assert 5 < len(words) < 20
    states, weights = read_back(corpus, settings.boundary)
    keep = keep_probabilities(vocabulary.counts, subsample)
    counts = np.zeros((len(states), len(words)))
    tokens = [(state, word) for state, each in enumerate(states) for word in each]
    for place, (state, word) in enumerate(tokens):
        if word in words and uniform(3, place) < keep[words.index(word)]:
            counts[state, words.index(word)] += 1
    hessian = np.cov(counts.T, aweights=weights, bias=True)
    if not plain:
        hessian -= np.diag(np.average(counts, axis=0, weights=weights))

    vectors = paper_vectors(
        *(corpus, vocabulary, executor),
        boundary=settings.boundary,
        dim=70,
        subsample=subsample,
        seed=3,
        plain=plain,
    )
    assert vectors.dtype == np.float32
    assert_allclose(vectors, hessian @ random_signs(vocabulary.words, 70) / 70**0.5, atol=1e-4)


def test_a_random_row_depends_only_on_its_word():
    alone = random_signs(WordList.of(["café"]), 100)[0]
    assert (random_signs(WordList.of(["tea", "café", "milk"]), 300)[1, :100] == alone).all()
    # Saved vectors share a space with new ones only while this holds.
    assert np.packbits(alone > 0).tobytes().hex() == "307109ff222c31d83a7c080480"


def test_random_rows_are_nearly_orthogonal():
    signs = random_signs(WordList.of(f"w{i}" for i in range(500)), 256).astype(float)
    cosines = (signs @ signs.T / 256)[np.triu_indices(500, 1)]
    assert abs(cosines.mean()) < 0.001
    assert cosines.std() == pytest.approx(1 / 16, rel=0.02)
