import numpy as np
import pytest
from scipy.stats import binomtest

from gibbsvec.analysis import make_sample
from gibbsvec.analysis.comparison.scoring import score_rows


def test_independent_rows_get_the_exact_binomial_interval():
    sample = make_sample(["a", "a"], ["x", "y"], [30, 12])
    accuracy = score_rows(sample, np.array([0, 0]), None, 0.9)
    assert accuracy[:2] == (30, 42)
    assert accuracy[2:] == pytest.approx(binomtest(30, 42).proportion_ci(0.9))


def test_the_interval_covers_the_truth_when_speakers_differ():
    random = np.random.default_rng(0)
    speakers = np.repeat(np.arange(30), 40)
    covered = {True: 0, False: 0}
    for _ in range(200):
        right = random.random(len(speakers)) < random.beta(2, 1, 30)[speakers]
        for grouped in covered:
            sample = make_sample(
                speakers, right[:, None] * 1.0, groups=speakers if grouped else None
            )
            accuracy = score_rows(sample, np.ones(1), 0.5, 0.95)
            covered[grouped] += accuracy.low <= 2 / 3 <= accuracy.high
    assert covered[True] >= 182 and covered[False] < 130


def test_one_group_says_nothing():
    sample = make_sample(list("ab"), list("xx"), groups=list("gg"))
    assert score_rows(sample, np.zeros(2), None, 0.95) == (2, 2, 0, 1)
