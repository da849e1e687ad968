import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import paired_cosine_distances

from gibbsvec.analysis import pair_features
from gibbsvec.analysis.featurizers.pairs import PairRows

TEXTS = np.random.default_rng(0).normal(size=(6, 3)).astype(np.float32)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
def test_a_pair_has_both_vectors_their_gap_their_product_and_their_cosine(kind):
    u, v = TEXTS[:3], TEXTS[3:]
    expected = np.column_stack([u, v, abs(u - v), u * v, 1 - paired_cosine_distances(u, v)])
    found = sparse.csr_array(pair_features(kind(u), kind(v))).toarray()
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_three_texts_give_three_cosines_and_an_empty_text_gives_zero():
    rows = PairRows(np.vstack([TEXTS, np.zeros(3)]), np.array([[0, 0, 6]]))
    assert rows[:].shape == rows.shape == (1, 30)
    np.testing.assert_allclose(rows[:][0, -3:], [1, 0, 0], atol=1e-6)
