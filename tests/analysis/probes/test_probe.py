from pathlib import Path

import numpy as np
from scipy import sparse

from gibbsvec.analysis import load_probe

WRITTEN_BY_0_3 = Path(__file__).parent / "fixtures"


def test_a_network_on_sparse_features_in_format_1_opens():
    probe = load_probe(WRITTEN_BY_0_3 / "format-1-classes.npz")
    features = sparse.csr_array(np.eye(3))
    assert probe.description == "MLP 8, rate 0.01, decay 0.0001, seed 0"
    assert probe.predict(features).tolist() == ["insect", "insect", "mammal"]
    np.testing.assert_allclose(probe.outputs(features)[2], [-4.7572236, 4.059572], rtol=1e-5)


def test_ridge_to_points_in_format_1_opens():
    probe = load_probe(WRITTEN_BY_0_3 / "format-1-points.npz")
    np.testing.assert_allclose(probe.predict(np.eye(3)), [[1, 0], [2, -1], [4, 3]], atol=1e-3)
