from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gibbsvec.corpus.read import shard_texts
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.studies import reweighting
from gibbsvec.embed.studies.reweighting import SETTINGS, open_reweightable_fit, reweighted
from gibbsvec.runtime.settings import split_options


def study_of(texts, unit="document", **options):
    options = {"dim": 12, "species": "words,positions", **options}
    return open_reweightable_fit(texts, split_options(options, *SETTINGS), unit, (), {})


@pytest.fixture(autouse=True)
def documents_span_shards(monkeypatch):
    monkeypatch.setattr(shard_texts, "SHARD_BYTES", 2000)
    monkeypatch.setattr(shard_texts, "MARGIN_BYTES", 100)


@pytest.mark.parametrize("energy", ["constant", "surprisal"])
@pytest.mark.usefixtures("damped")
def test_equal_factors_give_the_model_back(write_documents, energy):
    with study_of(write_documents(6, 0), energy=energy) as fitted:
        sample, rows = fitted.sample(0), np.array([0, 7, 8, 150])
        plan = fitted.plan(reweighted(sample, np.ones(6)))
        narrowed = [[one.of_rows(rows) for one in shard] for shard in sample]
        vectors = fitted.project(reweighted(narrowed, np.ones(6)), plan, np.ones(4))
        assert_allclose(vectors, fitted.fit.embedding.vectors[rows], atol=2e-3)


@pytest.mark.usefixtures("damped")
def test_a_reweighting_has_the_constants_of_its_fit(monkeypatch, write_documents):
    recipe = Recipe(smoothing=0.4, prior=0.5, cutoff=0.05, word_knee=2, position_share=2)
    monkeypatch.setattr(reweighting, "fit", partial(reweighting.fit, recipe=recipe))
    with study_of(write_documents(6, 0)) as fitted:
        indexes, counts = reweighted(fitted.sample(0), np.ones(6)), fitted.vocabulary.counts
        vectors = fitted.project(indexes, fitted.plan(indexes), counts)
        assert fitted.fit.embedding.settings["recipe"]["prior"] == 0.5
        assert_allclose(vectors, fitted.fit.embedding.vectors, atol=2e-3)


def test_factors_weigh_documents_as_energies_do(write_documents):
    texts, factors = write_documents(6, 0), np.array([1, 0, 3, 0.5, 0, 1.5])
    with study_of(texts, subsample=0) as fitted:
        in_documents = fitted.unit_counts(np.arange(len(fitted.vocabulary))).toarray()
        words = fitted.vocabulary.words.strings()
        assert in_documents.tolist() == [[t.split().count(word) for word in words] for t in texts]
        occupation = sum(
            shard[0].occupation(len(words)) for shard in reweighted(fitted.sample(0), factors)
        )
        assert_allclose(occupation, factors @ in_documents)


@pytest.mark.parametrize(("joint", "count"), [("\n\n", 12), ("\n", 12 * 5)])
def test_one_file_is_resampled_by_its_largest_parts(write_documents, joint, count):
    with study_of([joint.join(write_documents(12, 0, n_sentences=5))], unit=None) as fitted:
        assert fitted.units.count == count
