import numpy as np
import pytest

from gibbsvec.embed.count.sparse import TOP_LEVEL
from gibbsvec.embed.count.weighting import Weighting, weigh_rows
from tests.embed.matrices import dense_cells, random_cells, sparse_rows


def test_cells_are_the_compressed_pair_correlation():
    counts = random_cells(3, (20, 30))[1]
    marginals, scales = counts.sum(axis=0), np.linspace(0.5, 2, 30)
    weighting = Weighting.of(marginals, scales, knee=2, cutoff=0.5, prior=0.02)
    cells = weigh_rows(sparse_rows(counts), weighting)

    expected_counts = np.outer(counts.sum(axis=1), marginals) / counts.sum()
    priors = 0.02 * counts.max(axis=1, keepdims=True).clip(max=1)
    correlations = counts / (expected_counts + priors).clip(min=1e-9)
    expected = np.log1p(correlations / 2) * (correlations >= 1) * scales
    found = dense_cells(cells, 30)
    assert ((counts > 0) & (correlations < 1)).any()
    half_step = expected.max(axis=1, keepdims=True) / TOP_LEVEL / 2
    assert (np.abs(found - expected) <= half_step + expected / 100).all()
    assert cells.square == pytest.approx((found**2).sum())


def test_a_row_of_light_counts_keeps_its_cells():
    counts = np.outer([1, 1e-5], [1, 0.5, 0.25])
    weighting = Weighting.of(np.ones(100), np.ones(100), knee=8, cutoff=0.25, prior=0.004)
    heavy, light = dense_cells(weigh_rows(sparse_rows(counts), weighting), 100)
    assert np.count_nonzero(heavy) == 3
    assert light == pytest.approx(heavy, rel=0.02)


def test_a_word_whose_pairs_are_all_weak_keeps_the_strongest():
    weighting = Weighting.of(np.ones(3), np.ones(3), knee=8, cutoff=0.25, prior=0)
    [cells] = dense_cells(weigh_rows(sparse_rows(np.array([[10.0, 9, 1]])), weighting), 3)
    assert (cells > 0).tolist() == [True, True, False]
