import numpy as np
import pytest

from gibbsvec.evaluate import Similarities, evaluate

VECTORS = (["ışık", "güneş", "straße", "taş"], np.array([[1, 0], [1, 0.1], [1, 1], [0, 1]]))
RATINGS = Similarities("x", [("Işık", "Güneş", 3), ("IŞIK", "STRASSE", 2), ("ışık", "taş", 1)])


def test_capitals_find_the_small_letters_that_the_vectors_have():
    (result,) = evaluate(VECTORS, RATINGS)
    assert (result.answerable, result.score) == (3, pytest.approx(1))
    assert evaluate(VECTORS, RATINGS, match_case=True)[0].answerable == 1
