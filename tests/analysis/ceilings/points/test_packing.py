import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from gibbsvec.analysis import greedy_packing, theorem_2_figure


def test_a_greedy_packing_is_separated_and_maximal():
    points = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    packing = greedy_packing(points, 0.2, tries=10)
    assert pdist(packing).min() >= 0.4
    assert cdist(points, packing).min(axis=1).max() < 0.4
    assert len(packing) >= len(greedy_packing(points, 0.2, tries=1))


def test_theorem_2_on_the_halves_of_a_segment():
    assert theorem_2_figure(1, 3) == pytest.approx(0.773, abs=5e-4)
