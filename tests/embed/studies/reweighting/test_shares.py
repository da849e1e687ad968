from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gibbsvec.corpus.read import shard_texts
from gibbsvec.embed.count.adding import count_in_runs
from gibbsvec.embed.count.weighting import weigh_rows
from gibbsvec.embed.studies.reweighting import space
from gibbsvec.embed.studies.reweighting.folds import Groups
from gibbsvec.embed.studies.reweighting.jackknife import jackknife
from gibbsvec.embed.studies.reweighting.shares import WordIndex
from gibbsvec.embed.studies.reweighting.study import open_study
from gibbsvec.embed.studies.settings import StabilitySettings

SMALL = {"dim": 12, "species": "words,positions"}
ROWS = np.array([0, 7, 8, 150])


@pytest.fixture(autouse=True)
def documents_span_shards(monkeypatch):
    monkeypatch.setattr(shard_texts, "SHARD_BYTES", 2000)
    monkeypatch.setattr(shard_texts, "MARGIN_BYTES", 100)


def by_document(study):
    """The last document is in no group."""
    documents = study.units("document")
    return Groups(np.where(documents < 5, documents, -1), 5)


@pytest.mark.parametrize(
    "options", [{}, {"energy": "surprisal"}, {"species": "words", "subsample": 1e-3}]
)
@pytest.mark.usefixtures("damped")
def test_shares_add_up_to_the_model(write_documents, options):
    texts = write_documents(6, 0)
    with open_study(texts, StabilitySettings, SMALL | options) as (study, _):
        index, words = WordIndex(study, np.arange(160)), [study.known.words[row] for row in ROWS]
        shares = index.shares(ROWS, Groups(study.units("document"), 6))
        assert_allclose(shares.vectors.sum(axis=1), study.space.vectors[ROWS], atol=1e-4)
        assert_allclose(index.shares(ROWS, by_document(study)).vectors, shares.vectors[:, :5], 1e-4)
        counts = np.array([[text.split().count(word) for text in texts] for word in words])
        assert index.counts(ROWS, by_document(study)).tolist() == counts[:, :5].tolist()
        support = counts.sum(axis=1) ** 2 / (counts**2).sum(axis=1)
        assert_allclose(index.support(study.units("document"))[ROWS], support)
        is_plain = np.allclose(shares.fractions, counts / counts.sum(axis=1, keepdims=True))
        assert is_plain == ("energy" not in options)


def test_a_cell_is_divided_as_its_counts_are(write_documents, monkeypatch):
    """With each column an axis of its own, and each cell 1, a share is a part of a count."""

    def parts(rows):
        [cells] = rows.cells
        cells.levels.values[:], cells.steps[:] = 1, 1
        out = np.zeros((*rows.fractions.shape, 180), np.float32)
        rows.add_product(0, cells, np.eye(180, dtype=np.float32), out)
        return out

    monkeypatch.setattr(space, "_on_basis", lambda _: parts)
    texts, options = write_documents(6, 0), {"species": "words", "window": 1, "subsample": 0}
    with open_study(texts, StabilitySettings, options | {"min_count": 1}) as (study, _):
        found = WordIndex(study, ROWS).shares(ROWS, Groups(study.units("document"), 6)).vectors
    words, pairs = study.known.words, Counter()
    for document, text in enumerate(texts):
        for line in map(str.split, text.splitlines()):
            for one, other in (*zip(line, line[1:]), *zip(line[1:], line)):  # noqa: B905, RUF007
                pairs[one, document, other] += 1
    counts = np.array([[[pairs[words[r], d, w] for w in words] for d in range(6)] for r in ROWS])
    has_cell = found.any(axis=1, keepdims=True)
    assert has_cell.sum() > 50
    assert_allclose(found, has_cell * counts / counts.sum(1, keepdims=True).clip(min=1), 1e-5)


def test_with_a_base_shares_add_up_to_the_placed_vector(write_documents, base, monkeypatch):
    kept, extend = [], space.extend
    monkeypatch.setattr(space, "extend", lambda *a, **k: kept.append(extend(*a, **k)) or kept[0])
    with open_study(write_documents(6, 0), StabilitySettings, {}, base=base) as (study, _):
        index = WordIndex(study, ROWS)
        shares = index.shares(ROWS, by_document(study))
    block = tuple(
        weigh_rows(count_in_runs([it.index for it in shards], one.contexts, 0, 4), weighting)
        for shards, one, weighting in zip(
            index._by_species, study.space.species, index._weightings, strict=True
        )
    )
    assert_allclose(shares.whole, kept[0].placement.project(block), atol=1e-4)


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(0).normal(size=400)
    spread = jackknife((values.sum() - values) / 399 - values.mean())
    assert spread.error == pytest.approx(values.std(ddof=1) / 20, rel=0.01)
    assert 300 < spread.freedom < 400
    assert jackknife(np.r_[1, np.full(50, 0.01)]).freedom == 2
