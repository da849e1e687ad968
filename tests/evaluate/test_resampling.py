from itertools import permutations

import numpy as np
import pytest
from scipy.stats import spearmanr

from gibbsvec.evaluate import Analogies, EvaluationSettings, Relation
from gibbsvec.evaluate.resampling import count_questions, draw_counts, spearman
from gibbsvec.evaluate.scoring import score_analogies
from gibbsvec.evaluate.solve.solving import Solved


def drawn(pairs, resamples):
    return np.hstack(list(draw_counts(pairs, resamples, np.random.default_rng(0))))


def test_resamples_keep_the_size_and_begin_with_the_benchmark():
    counts = drawn(3000, 400)
    assert counts.shape == (3000, 401)
    assert (counts[:, 0] == 1).all() and (counts.sum(axis=0) == 3000).all()
    assert (counts[:, 1:] == 0).mean() == pytest.approx(1 / np.e, abs=0.01)


def test_question_counts_match_listing_the_resample():
    counts = drawn(6, 20)
    questions = [(0, 1), (1, 0), (2, 5), (4, 1)]
    expected = [
        sum(one in questions for one in permutations(np.repeat(range(6), column).tolist(), 2))
        for column in counts.T
    ]
    assert count_questions(counts, *np.array(questions).T.copy()).tolist() == expected


def test_spearman_matches_scipy_on_the_listed_resample():
    first, second = np.random.default_rng(0).integers(8, size=(2, 60)).astype(float)
    counts = drawn(60, 10)
    expected = [spearmanr(first.repeat(column), second.repeat(column))[0] for column in counts.T]
    assert spearman(first, second, counts) == pytest.approx(expected)


def test_intervals_cover_the_truth_when_questions_share_pairs():
    """An interval that took the 2,450 questions as independent would cover about a third."""
    random = np.random.default_rng(0)
    benchmark = Analogies("b", [Relation("r", [(f"a{n}", [f"b{n}"]) for n in range(50)])])
    examples, queries = np.array(list(permutations(range(50), 2))).T
    covered, widths = 0, []
    for seed in range(200):
        ease = random.uniform(size=50)
        ranks = 2 - (random.uniform(size=len(queries)) < ease[queries])
        solved = Solved(examples, queries, ranks > 0, ranks, ranks)
        settings = EvaluationSettings(resamples=300, seed=seed)
        result = score_analogies(benchmark, solved, settings, vectors="", benchmark="", method="")
        covered += result.low < 0.5 < result.high
        widths.append(result.high - result.low)
    assert covered >= 180
    assert np.mean(widths) == pytest.approx(2 * 1.96 * np.sqrt(1 / 12 / 50), rel=0.15)
