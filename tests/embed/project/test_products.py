import numpy as np
import pytest

from gibbsvec.embed.count.sparse import TOP_LEVEL, Cells
from gibbsvec.embed.project.panels import TOP_VALUE, join_panels, pack
from gibbsvec.embed.project.products import multiply, multiply_transposed, sample_product
from tests.embed.matrices import random_cells, sparse_rows


def unpack(panels):
    return np.hstack(panels.values) * panels.steps.astype(float)


def random_dense(n_rows, width):
    random = np.random.default_rng(1)
    dense = random.standard_normal((n_rows, width)) * 10.0 ** random.integers(-6, 6, width)
    dense[::7] = dense[:, 3] = 0
    return dense.astype(np.float32)


def test_packing_rounds_each_column_to_its_own_steps():
    dense = random_dense(205, 192)
    step = np.abs(dense).max(axis=0) / TOP_VALUE
    assert (np.abs(unpack(pack(dense)) - dense) <= 0.501 * step).all()
    joined = join_panels([pack(dense[:50]), pack(dense[50:])])
    assert (np.abs(unpack(joined) - dense) <= step).all()


@pytest.mark.parametrize("width", [64, 192])
def test_the_product_is_added_to_what_is_there(width):
    (cells, matrix), panels = random_cells(0, (30, 200)), pack(random_dense(200, width))
    out = np.tile(panels.steps, (30, 1))
    multiply(cells, panels, out)
    error = out - panels.steps - matrix @ unpack(panels)
    assert (np.abs(error) <= 1e-5 * matrix @ np.abs(unpack(panels))).all()


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_sums_do_not_overflow(sign):
    levels = sparse_rows(np.full((1, 5000), TOP_LEVEL, np.uint8))
    out = np.zeros((1, 64), np.float32)
    multiply(Cells(levels, np.ones(1, "f4"), 0), pack(np.full((5000, 64), sign, "f4")), out)
    assert out == pytest.approx(sign * 5000 * TOP_LEVEL, rel=1e-4)


@pytest.mark.parametrize(("first", "last"), [(0, 200), (0, 1), (17, 90), (199, 200)])
def test_the_transposed_product_of_some_columns(first, last):
    cells, matrix = random_cells(0, (300, 200))
    panels = pack(np.random.default_rng(0).standard_normal((300, 128), np.float32))
    out = np.zeros((last - first, 128), np.float32)
    multiply_transposed(cells.levels, first, panels, out)
    levels = matrix / cells.steps[:, None]
    assert out == pytest.approx(levels[:, first:last].T @ unpack(panels), abs=0.01)


@pytest.mark.parametrize("width", [64, 192])
def test_the_sampled_product_is_the_dense_one_at_the_cells(width):
    cells, matrix = random_cells(0, (30, 200))
    left, right = (
        np.random.default_rng(side).standard_normal((side, width), np.float32)
        for side in matrix.shape
    )
    expected = (left @ unpack(pack(right)).T)[matrix > 0]
    assert sample_product(cells.levels, left, pack(right)) == pytest.approx(expected, abs=0.005)
