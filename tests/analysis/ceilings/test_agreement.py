from itertools import permutations

import numpy as np
import pytest

from gibbsvec.analysis import make_sample
from gibbsvec.analysis.ceilings.agreement import measure_agreement


@pytest.mark.parametrize("points", [False, True])
def test_alpha_matches_counting_every_pair(points):
    random = np.random.default_rng(0)
    texts = random.integers(30, size=80)
    labels = (texts + random.integers(2, size=80)) % 4

    def differences(values):
        return [(a - b) ** 2 if points else a != b for a, b in permutations(values, 2)]

    units = [own for text in range(30) if len(own := labels[texts == text]) > 1]
    within = np.average([np.mean(differences(it)) for it in units], weights=list(map(len, units)))
    found = measure_agreement(make_sample(texts, labels[:, None] if points else labels))
    assert found.alpha == pytest.approx(1 - within / np.mean(differences(np.concatenate(units))))
    assert found.pairwise == (None if points else pytest.approx(1 - within))
    assert found.utterances == len(units)


def test_agreement_needs_two_labels_and_alpha_two_classes():
    assert measure_agreement(make_sample(["a", "b"], ["x", "y"])) is None
    assert measure_agreement(make_sample(["a", "a"], ["x", "x"])).alpha is None
