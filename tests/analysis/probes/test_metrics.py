import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import r2_score

from gibbsvec.analysis import make_sample
from gibbsvec.analysis.probes.metrics import accuracy, r_squared, spearman

RANDOM = np.random.default_rng(0)
TARGETS = RANDOM.integers(6, size=(40, 1)).astype(float)
ANSWERS = np.round(TARGETS + RANDOM.normal(size=(40, 1)))
SAMPLE = make_sample(np.arange(40), TARGETS, RANDOM.integers(4, size=40))


def test_counts_weigh_as_repeated_rows_do():
    targets, answers = (side.repeat(SAMPLE.counts, axis=0) for side in (TARGETS, ANSWERS))
    assert spearman(SAMPLE, ANSWERS).value == pytest.approx(spearmanr(targets, answers).statistic)
    assert r_squared(SAMPLE, ANSWERS).value == pytest.approx(r2_score(targets, answers))


@pytest.mark.parametrize("metric", [spearman, r_squared, lambda *both: accuracy(*both, 0.5)])
def test_a_rows_influence_is_the_effect_of_one_more_observation(metric):
    large = SAMPLE.with_counts(SAMPLE.counts * 10**4)
    value, influence = metric(large, ANSWERS)
    changes = [
        metric(large.with_counts(large.counts + one), ANSWERS).value - value
        for one in np.eye(40, dtype=int)
    ]
    np.testing.assert_allclose(influence, changes, rtol=1e-3, atol=1e-12)


def test_a_constant_has_no_correlation():
    assert spearman(SAMPLE, np.full((40, 1), 0.3)).value == 0
