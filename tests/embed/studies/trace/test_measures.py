from itertools import combinations, permutations

import numpy as np
import pytest

from gibbsvec.embed.studies.trace.measures import Estimate, cosine, difference_p, weat
from gibbsvec.embed.studies.trace.products import Folded


def test_products_against_loops():
    random = np.random.default_rng(0)
    vectors, fractions = random.normal(size=(2, 5, 3)), random.random((2, 5))

    def slow(folds):
        pairs = list(permutations(folds, 2))
        total = sum(vectors[0, g] @ vectors[1, h] for g, h in pairs)
        return total / sum(fractions[0, g] * fractions[1, h] for g, h in pairs)

    expected = [slow(set(range(5)) - {left_out}) for left_out in range(-1, 5)]
    assert Folded(vectors, fractions).products()[0, 1] == pytest.approx(expected)


def test_noise_does_not_shrink_a_cosine():
    random, true = np.random.default_rng(0), np.zeros((2, 1, 200))
    true[0, 0, 0], true[1, 0, :2] = 1, (0.6, 0.8)
    words = Folded(true + random.normal(0, 0.4, (2, 60, 200)), np.ones((2, 60)))
    one, other = words.means()
    assert one @ other / np.linalg.norm(one) / np.linalg.norm(other) < 0.5
    assert cosine(words.products(), *np.eye(2)).values[0] == pytest.approx(0.6, abs=0.1)


def test_weat_is_caliskans():
    vectors = np.random.default_rng(0).normal(size=(12, 4))
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    scores = (unit[:8] @ unit[8:10].T).mean(axis=1) - (unit[:8] @ unit[10:].T).mean(axis=1)
    gaps = [2 * scores[list(x)].mean() - 2 * scores.mean() for x in combinations(range(8), 4)]
    found = weat(Folded.exact(vectors, 3).products(), np.split(np.arange(12), [4, 8, 10]), 0)
    assert found.values[0] == pytest.approx(gaps[0] / scores.std(ddof=1))
    assert found.permutation_p == pytest.approx(np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-9))


def test_equal_slices_differ_as_often_as_p_says():
    def mean(values):
        return Estimate(np.r_[values.mean(), (values.sum() - values) / (len(values) - 1)], 0)

    random = np.random.default_rng(0)
    found = [difference_p([*map(mean, random.normal(size=(4, 12)))]) for _ in range(600)]
    assert 0.02 < np.mean(np.array(found) < 0.05) < 0.07
    assert difference_p([mean(np.ones(3))]) is None
