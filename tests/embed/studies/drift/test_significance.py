from itertools import combinations

import numpy as np
import pytest

from gibbsvec.embed.studies.drift.changes import Comparer
from gibbsvec.embed.studies.drift.significance import judge_changes
from gibbsvec.embed.studies.reweighting.shares import Shares


def chance_statistics(random, n_words):
    """Each word has a level and a spread of its own."""
    level, spread = random.normal(size=(n_words, 1)), random.uniform(0.2, 2, (n_words, 1))
    return level + spread * random.normal(size=(n_words, 31)), spread[:, 0]


def test_p_values_are_uniform_and_false_discoveries_controlled():
    random, false_shares = np.random.default_rng(0), []
    for _ in range(20):
        statistics, spread = chance_statistics(random, 1000)
        statistics[:50, 0] += 6 * spread[:50]
        judged = judge_changes(statistics)
        assert (judged.q[:50] <= 0.05).mean() > 0.9
        assert 0.06 < (judged.p[50:] < 0.1).mean() < 0.14
        false_shares.append((judged.q[50:] <= 0.05).sum() / (judged.q <= 0.05).sum())
    assert 0.02 < np.mean(false_shares) < 0.07


def test_words_that_cannot_be_compared_are_not_tested():
    statistics, _ = chance_statistics(np.random.default_rng(0), 4)
    statistics[0, 0] = statistics[1, 5:] = statistics[2, 25:] = np.nan
    assert np.isnan(judge_changes(statistics).q).tolist() == [True, True, False, False]


def slow_change(vectors, fractions, labels):
    def mean_product(pairs):
        pairs = list(pairs)
        return sum(vectors[g] @ vectors[h] for g, h in pairs) / sum(
            fractions[g] * fractions[h] for g, h in pairs
        )

    parts = [np.flatnonzero(labels == label) for label in range(3)]
    sums = np.array([fractions[part].sum() for part in parts])
    within = [mean_product(combinations(part, 2)) for part in parts]
    between = ((g, h) for one, other in combinations(parts, 2) for g in one for h in other)
    return 1 - mean_product(between) / np.average(within, weights=sums * (sums.sum() - sums))


def test_changes_and_their_errors_against_loops():
    random, labels = np.random.default_rng(0), np.arange(12) % 3
    fractions = random.dirichlet(np.ones(12), 1)
    vectors = (fractions[..., None] * random.normal(1, 1, (1, 12, 5))).astype(np.float32)
    comparer = Comparer(np.array([labels, labels[::-1]]), np.ones((1, 3), bool))
    found = comparer.changes(Shares(np.array([0]), vectors, fractions, vectors.sum(axis=1)))
    change = slow_change(vectors[0], fractions[0], labels)
    without = [np.where(np.arange(12) == fold, -1, labels) for fold in range(12)]
    moves = [slow_change(vectors[0], fractions[0], rest) - change for rest in without]
    assert found.change == pytest.approx([change], abs=1e-5)
    assert found.error == pytest.approx([np.linalg.norm(moves)], abs=1e-5)
    assert found.statistics[0, 0] == pytest.approx(found.statistics[0, 1], abs=1e-5)
