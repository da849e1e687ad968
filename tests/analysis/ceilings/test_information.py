from math import log2

import numpy as np
import pytest
from scipy.stats import entropy

from gibbsvec import InputError
from gibbsvec.analysis import (
    Sample,
    cross_entropy,
    joint_information,
    make_sample,
    measure_ceiling,
    sample_information,
)


def test_entropies_match_their_definitions():
    counts = np.random.default_rng(0).integers(9, size=(3, 4, 5))
    joint = counts / counts.sum()
    utterances, meanings, contexts = np.indices(counts.shape).reshape(3, -1)
    sample = Sample(utterances, meanings, counts.ravel(), contexts=contexts)
    alone = joint.sum(axis=(1, 2)) @ entropy(joint.sum(axis=2), base=2, axis=1)
    both = np.sum(joint.sum(axis=1) * entropy(joint, base=2, axis=1))
    meaning = entropy(joint.sum(axis=(0, 2)), base=2)
    for information in joint_information(joint), sample_information(sample):
        assert information.meaning_bits == pytest.approx(meaning)
        assert information.given_utterance_bits == pytest.approx(alone)
        assert information.given_both_bits == pytest.approx(both)
        assert information.from_utterance_bits == pytest.approx(meaning - alone)
        assert information.from_context_bits == pytest.approx(alone - both)


@pytest.mark.parametrize("joint", [[0.5, 0.5], [[0.5, 0.6]], [[1.5, -0.5]], [[np.nan, 1]]])
def test_what_is_no_distribution_is_refused(joint):
    with pytest.raises(InputError, match="add up to 1"):
        joint_information(joint)


@pytest.mark.parametrize(("types", "fano"), [(10, 0.13), (1000, 0.51), (10_000, 0.91)])
def test_estimates_err_on_rare_utterances_in_the_stated_directions(types, fano):
    random = np.random.default_rng(1)
    summary = measure_ceiling(make_sample(*random.integers([[types], [10]], size=(2, 10_000))))
    estimates = summary.bounds[0].estimates
    assert estimates.fano == pytest.approx(fano, abs=0.01)
    assert estimates.entropy_bits < log2(10) < estimates.cross_entropy_bits
    assert abs(estimates.corrected_entropy_bits - log2(10)) < log2(10) - estimates.entropy_bits


def test_all_estimates_agree_on_a_large_sample():
    sample = make_sample(list("aabb"), list("xyxz"), [10**6, 10**6, 3 * 10**6, 10**6])
    estimates = measure_ceiling(sample).bounds[0].estimates
    truth = (2 + 4 * entropy([3, 1], base=2)) / 6
    assert estimates.corrected_entropy_bits == pytest.approx(truth, abs=1e-5)
    assert estimates.cross_entropy_bits == pytest.approx(truth, abs=2e-3)


def test_cross_entropy_weighs_rows_by_count():
    assert cross_entropy(np.array([0.5, 0.125]), np.array([3, 1])) == 1.5
