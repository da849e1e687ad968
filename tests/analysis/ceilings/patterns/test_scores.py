from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binom

from gibbsvec.analysis import make_sample
from gibbsvec.analysis.ceilings.patterns.ceiling_scores import ceiling_credits, partitions
from gibbsvec.analysis.ceilings.patterns.certificate import shortfall
from gibbsvec.analysis.ceilings.patterns.texts import Texts


def labels_of(pattern):
    return np.repeat(np.arange(len(pattern)), pattern).tolist()


def texts_of(patterns):
    rows = [(text, label) for text, it in enumerate(patterns) for label in labels_of(it)]
    return Texts(make_sample(*np.transpose(rows)).pooled())


def test_the_certificate_finds_the_worst_of_all_pools():
    credits = np.random.default_rng(0).normal(size=(5, 4)) * [0, 1, 1, 1]
    gaps = []
    for pool in partitions(9):
        picks = [list(Counter(pick).values()) for pick in combinations(labels_of(pool), 3)]
        gaps.append(pool[0] / 9 - np.mean([credits[:, it].sum(axis=1) for it in picks], axis=0))
    np.testing.assert_allclose(shortfall(credits, pool=9), np.max(gaps, axis=0), atol=1e-8)


@pytest.mark.parametrize("labels", [2, 3, 5, 8, 20])
def test_a_ceiling_scores_mean_is_never_under_the_best_accuracy(labels):
    random, (credits, _) = np.random.default_rng(0), ceiling_credits(labels)
    slack = []
    for classes in (2, 3, 4, 10, 100):
        shares = np.vstack([random.dirichlet([it] * classes, 100) for it in (0.05, 1, 100)])
        leader = random.random((300, 1))
        shares = np.vstack([shares, leader * np.eye(classes)[0] + (1 - leader) * shares])
        classes_by_count = binom.pmf(
            np.arange(labels + 1), labels, shares[..., None].round(15)
        ).sum(1)
        slack.append(classes_by_count @ credits.T - shares.max(axis=1, keepdims=True))
    least = np.vstack(slack).min(axis=0)
    assert (least > 0).all()
    assert (least < 0.02).all()  # no score could simply be lowered


def test_a_texts_score_is_its_classes_credits_or_its_commonest_share():
    scores, highest = texts_of([(3, 2), (1,), (15, 10), (2, 1, 1, 1)]).ceiling_scores()
    credits, _ = ceiling_credits(5)
    assert scores[0].tolist() == [0.6, 1, 0.6, 0.4]
    np.testing.assert_allclose(scores[1:, 0], credits[:, 3] + credits[:, 2])
    np.testing.assert_allclose(scores[1:, 3], credits[:, 2] + 3 * credits[:, 1])
    assert (scores[:, 1:3] == [1, 0.6]).all()
    assert (scores <= highest).all()


def test_the_floors_score_matches_leaving_each_label_out():
    patterns = [it for size in range(2, 9) for it in partitions(size)]
    expected = []
    for labels in map(labels_of, patterns):
        hits = []
        for at, label in enumerate(labels):
            others = Counter(labels[:at] + labels[at + 1 :])
            leaders = [it for it, count in others.items() if count == max(others.values())]
            hits.append((label in leaders) / len(leaders))
        expected.append(np.mean(hits))
    np.testing.assert_allclose(texts_of(patterns).left_out_accuracy(), expected)
