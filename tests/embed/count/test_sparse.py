import numpy as np
import pytest
from scipy.sparse import csr_array

from gibbsvec.embed.count.sparse import SparseRows, stack, transpose
from gibbsvec.embed.count.weighting import Weighting, weigh_rows
from gibbsvec.embed.project.panels import join_panels, pack
from gibbsvec.embed.project.products import multiply, sample_product


def sparse_rows(dense):
    matrix = csr_array(dense.astype(np.float32))
    values = (matrix.data.view(np.uint32) >> 16).astype(np.uint16)
    return SparseRows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint16), values)


def dense_rows(rows, n_columns):
    values = (rows.values.astype(np.uint32) << 16).view(np.float32)
    return csr_array((values, rows.columns, rows.starts), (len(rows), n_columns)).toarray()


def random_cells(seed, shape):
    rng = np.random.default_rng(seed)
    cells = rng.integers(1, 100, shape) * (rng.random(shape) < 0.3)
    cells[1] = 0
    return cells


@pytest.mark.parametrize("width", [64, 192])
def test_product_is_right_to_the_rounding_of_its_factors(width):
    cells = random_cells(0, (30, 200))
    rng = np.random.default_rng(1)
    dense = rng.standard_normal((205, width)) * 10.0 ** rng.integers(-6, 6, width)
    dense = dense.astype(np.float32)
    dense[::7] = 0
    out = np.zeros((30, width), np.float32)
    panels = join_panels([pack(dense[:50]), pack(dense[50:])], *dense.shape)
    multiply(sparse_rows(cells), panels, out, first=5)
    assert (np.abs(out - cells @ dense[5:]) <= cells @ np.abs(dense[5:]) / 250).all()


def test_product_adds_to_what_is_there():
    out = np.ones((2, 64), np.float32)
    multiply(sparse_rows(np.eye(3)).between(1, 3), pack(np.full((3, 64), 2, np.float32)), out)
    assert out == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("width", [64, 192])
def test_sampled_product_is_the_dense_one_at_the_cells(width):
    cells = random_cells(0, (30, 200))
    left, right = (
        np.random.default_rng(side).standard_normal((side, width), np.float32)
        for side in cells.shape
    )
    error = sample_product(sparse_rows(cells), left, pack(right)) - (left @ right.T)[cells > 0]
    assert (np.abs(error) <= (np.abs(left) @ np.abs(right.T))[cells > 0] / 250).all()


def test_stacked_rows_transpose():
    cells = random_cells(2, (40, 25))
    rows = stack([sparse_rows(cells[:15]), sparse_rows(cells[15:])])
    assert (dense_rows(transpose(rows, 25), 40) == cells.T).all()


def test_a_row_of_light_counts_keeps_its_cells():
    counts = np.tile([1.0, 0.5, 0.25], 2) * np.repeat([1, 1e-5], 3)
    rows = SparseRows(np.array([0, 3, 6]), np.tile(np.arange(3, dtype=np.uint16), 2), counts)
    weighting = Weighting.of(np.ones(100), np.ones(100), knee=8, cutoff=1, prior=0.004)
    heavy, light = dense_rows(weigh_rows(rows, weighting)[0], 100)
    assert np.count_nonzero(heavy) == np.count_nonzero(light) == 3


def test_cells_are_the_compressed_pair_correlation():
    counts = random_cells(3, (20, 30)).astype(float)
    marginals, scales = counts.sum(axis=0), np.linspace(0.5, 2, 30)
    matrix = csr_array(counts)
    rows = SparseRows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint16), matrix.data)
    weighting = Weighting.of(marginals, scales, knee=4, cutoff=1, prior=0.02)
    cells, square = weigh_rows(rows, weighting)

    expected_counts = np.outer(counts.sum(axis=1), marginals) / counts.sum()
    priors = np.minimum(0.02, counts.max(axis=1, keepdims=True) / 20)
    correlations = counts / (expected_counts + priors).clip(min=1e-9)
    expected = np.log1p(correlations / 4) * (correlations > 1) * scales
    found, clear = dense_rows(cells, 30), np.abs(correlations - 1) > 0.01
    assert ((counts > 0) & (correlations < 1)).any()
    assert found[clear] == pytest.approx(expected[clear], rel=0.01)
    assert square == pytest.approx((found**2).sum(), rel=0.01)
