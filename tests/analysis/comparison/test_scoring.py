import numpy as np
import pytest
from scipy.stats import binomtest

from gibbsvec.analysis import make_sample
from gibbsvec.analysis.comparison.scoring import HeldOut

RUNS = 300


def held_out(sample, texts=None, confidence=0.95):
    rows = np.arange(len(sample.counts))
    return HeldOut(sample, rows, 0 * rows, texts, confidence)


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_independent_rows_get_the_exact_binomial_interval():
    sample = make_sample(["a", "a"], ["x", "y"], [30, 12])
    accuracy = held_out(sample, confidence=0.9).estimate(np.array([0, 0]), None)
    assert accuracy == pytest.approx((30 / 42, *binomtest(30, 42).proportion_ci(0.9)))


@pytest.mark.parametrize("labels", [np.full(60, 100), 2000 // np.arange(1, 61)])
def test_intervals_count_texts_and_not_their_labels(labels):
    random, texts = np.random.default_rng(0), np.repeat(np.arange(60), 2)
    first, second = np.zeros(120, int), np.ones(120, int)
    covered = np.zeros(3)
    for _ in range(RUNS):
        yes = random.binomial(labels, random.beta(1, 0.5, 60))
        sample = make_sample(
            texts, ["yes", "no"] * 60, np.column_stack([yes, labels - yes]).ravel()
        )
        by_text, by_label = held_out(sample, texts), held_out(sample)
        covered += (
            covers(by_text.estimate(first, None), 2 / 3),
            covers(by_text.difference(first, second, None), 1 / 3),
            covers(by_label.estimate(first, None), 2 / 3),
        )
    assert min(covered[:2]) >= 0.93 * RUNS and covered[2] < 0.5 * RUNS


def test_the_interval_covers_the_truth_when_speakers_and_texts_both_differ():
    random, covered = np.random.default_rng(0), 0
    speakers, texts = np.divmod(np.arange(900), 30)
    for _ in range(RUNS):
        chances = (random.beta(2, 1, 30)[speakers] + random.beta(2, 1, 30)[texts]) / 2
        right = random.random(900) < chances
        sample = make_sample(texts, right[:, None] * 1.0, groups=speakers)
        covered += covers(held_out(sample, texts).estimate(np.ones(1), 0.5), 2 / 3)
    assert covered >= 0.93 * RUNS


def test_the_interval_of_a_rank_correlation_covers_it():
    random, texts, covered = np.random.default_rng(0), np.arange(200), 0
    for _ in range(RUNS):
        targets, noise = random.normal(size=(2, 200, 1))
        estimate = held_out(make_sample(texts, targets), texts).estimate(targets + noise, None)
        covered += covers(estimate, 6 / np.pi * np.arcsin(0.5**0.5 / 2))
    assert 0.92 * RUNS <= covered <= 0.98 * RUNS


@pytest.mark.parametrize(("mistakes", "told_apart"), [(4, False), (12, True)])
def test_pairing_tells_apart_what_two_intervals_cannot(mistakes, told_apart):
    texts = np.arange(500)
    test = held_out(make_sample(texts, texts >= 300), texts)
    better, worse = 0 * texts, (texts < mistakes).astype(int)
    assert test.estimate(worse, None).high > test.estimate(better, None).value
    assert (test.difference(worse, better, None).high < 0) == told_apart


def test_one_group_says_nothing():
    test = held_out(make_sample(list("ab"), list("xx"), groups=list("gg")))
    assert test.estimate(np.zeros(2), None) == (1, 0, 1)
    assert test.difference(np.zeros(2), np.ones(2), None) == (1, -1, 1)
