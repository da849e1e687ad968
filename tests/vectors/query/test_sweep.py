import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from gibbsvec.vectors.lengths import row_lengths, unit_rows
from gibbsvec.vectors.query import byte_products, sweep
from gibbsvec.vectors.query.byte_products import LANES, ROWS, find_above
from gibbsvec.vectors.query.ranking import highest

SHAPES = {
    "spread": lambda noise: noise,
    "all nearly alike": lambda noise: 1 + 0.003 * noise,
    "one axis rules": lambda noise: noise * np.r_[50, np.ones(noise.shape[1] - 1)],
    "any length": lambda noise: noise * 10.0 ** (3 * noise[:, :1]),
    "mostly zeros": lambda noise: noise * (noise > 1),
}


def nearest(vectors, queries, top):
    return sweep.nearest_rows(vectors, row_lengths(vectors), queries, top)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("words", "dim", "top"), [(2, 1, 3), (503, 7, 10), (700, 1001, 40)])
def test_the_sweep_misses_nothing(shape, words, dim, top):
    random = np.random.default_rng(0)
    vectors = SHAPES[shape](random.normal(size=(words, dim))).astype(np.float32)
    vectors[0] = 1
    queries = random.choice(np.flatnonzero(vectors.any(axis=1)), 70)
    units = unit_rows(vectors.astype(np.float64))
    exact = units[queries] @ units.T
    exact[np.arange(70), queries] = -np.inf
    rows, cosines = nearest(vectors, queries, top)
    np.testing.assert_allclose(cosines, -np.sort(-exact)[:, : min(top, words - 1)], atol=2e-6)
    np.testing.assert_allclose(cosines, np.take_along_axis(exact, rows, 1), atol=2e-6)
    assert all(len(set(own)) == len(own) for own in rows)


def test_ties_go_to_the_earlier_row_on_any_threads_and_batches(monkeypatch):
    vectors = np.tile(np.eye(3, dtype=np.float32), (200, 1))
    monkeypatch.setattr(sweep, "_PRODUCTS_FOR_A_THREAD", 1)
    monkeypatch.setattr(sweep, "_MOST_QUERIES", 2)
    for cores in (1, 5):
        monkeypatch.setattr(sweep, "available_cores", lambda cores=cores: cores)
        rows, _ = nearest(vectors, np.array([3, 599, 1]), 3)
        assert rows.tolist() == [[0, 6, 9], [2, 5, 8], [4, 7, 10]]


@pytest.mark.parametrize("is_portable", [False, True])
def test_byte_products_equal_numpys(monkeypatch, is_portable):
    if is_portable:
        monkeypatch.setattr(byte_products, "_has_avx2", lambda context: False)
    random = np.random.default_rng(0)
    rows = random.integers(0, 256, (ROWS, 10), np.uint8)
    queries = random.integers(-64, 65, (LANES, 10), np.int8)
    starts, floors = random.integers(-20_000, 20_000, (2, LANES), np.int16)
    panel = queries.reshape(LANES, -1, 2).transpose(1, 0, 2).copy()
    doubled, masks = rows.view(np.uint16) * np.uint32(0x10001), np.zeros(ROWS, np.uint32)
    assert njit(lambda a, b, c, d, e: find_above(a, b, c, d, e))(
        panel, doubled, starts, floors, masks
    )
    sums = (starts + rows.astype(int) @ queries.T).astype(np.int16)
    assert masks.tolist() == ((sums > floors) @ 2 ** np.arange(LANES)).tolist()


@given(st.integers(1, 3000), st.integers(1, 30), st.integers(1, 500))
def test_highest_is_the_start_of_a_stable_sort(size, top, values):
    scores = np.random.default_rng(size).integers(values, size=size).astype(float)
    assert highest(scores, top).tolist() == np.argsort(-scores, kind="stable")[:top].tolist()
