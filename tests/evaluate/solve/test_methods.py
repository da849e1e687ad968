"""Each method against a slow oracle written from its published definition."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from gibbsvec import InputError
from gibbsvec.evaluate import METHODS, Analogies, Relation, evaluate
from gibbsvec.evaluate.solve.logistic import fit_logistic


def cosines(matrix, vector):
    lengths = np.linalg.norm(matrix, axis=1) * np.linalg.norm(vector)
    return matrix @ vector / np.where(lengths > 0, lengths, 1)


def pair_scores(method, units, a, a_prime, b):
    if method == "3cosmul":
        to_a, to_a_prime, to_b = ((1 + cosines(units, v)) / 2 for v in (a, a_prime, b))
        return to_a_prime * to_b / (to_a + 0.001)
    if method == "pairdistance":
        return cosines(units - b, a_prime - a)
    return cosines(units, b if method == "neighbour" else a_prime - a + b)


def set_scores(method, units, examples, noise, b):
    a, a_prime = np.array(examples).transpose(1, 0, 2)
    if method == "3cosavg":
        return cosines(units, b + a_prime.mean(axis=0) - a.mean(axis=0))
    samples = np.concatenate([a_prime, a, a, a, a, noise])
    classifier = LogisticRegression(class_weight="balanced", solver="newton-cg", tol=1e-10)
    classifier.fit(samples, np.arange(len(samples)) < len(a))
    return classifier.predict_proba(units)[:, 1] * cosines(units, b)


def oracle(method, words, matrix, relation, seed):
    """Yield the word given and the best right answer's rank, question by question."""
    units = matrix.astype(float) / np.linalg.norm(matrix.astype(float), axis=1, keepdims=True)
    unit = dict(zip(words, units, strict=True))

    def outcome(scores, banned, right):
        order = [words[at] for at in np.argsort(-scores, kind="stable") if words[at] not in banned]
        return order[0], next((rank for rank, w in enumerate(order, 1) if w in right), None)

    if method in ("3cosavg", "lrcos"):
        known = [(a, answers[0]) for a, answers in relation.pairs if {a, answers[0]} <= unit.keys()]
        noise = units[np.random.default_rng(seed).integers(len(words), size=len(known))]
        for b, right in relation.pairs:
            if b not in unit:
                yield None, None
                continue
            examples = [(unit[a], unit[a_prime]) for a, a_prime in known if a != b]
            scores = set_scores(method, units, examples, noise[[a != b for a, _ in known]], unit[b])
            yield outcome(scores, {b}, right)
        return
    for (a, (a_prime, *_)), (b, right) in permutations(relation.pairs, 2):
        if {a, a_prime, b} <= unit.keys():
            scores = pair_scores(method, units, unit[a], unit[a_prime], unit[b])
            yield outcome(scores, () if method == "3cosadd-open" else {a, a_prime, b}, right)
        else:
            yield None, None


@pytest.mark.parametrize("method", METHODS)
def test_answers_and_ranks_match_the_oracle(world, method):
    vectors, benchmark = world
    expected = [one for r in benchmark.relations for one in oracle(method, *vectors, r, seed=3)]
    (full,) = evaluate(vectors, benchmark, method, answers=True, seed=3)
    found = [(row["answer"], row["rank"]) for row in full.answers.to_pylist()]
    assert found == expected
    (quick,) = evaluate(vectors, benchmark, method, seed=3)
    assert 0 < quick.correct == sum(rank == 1 for _, rank in expected) < quick.answerable
    assert quick == full


def test_methods_together_and_on_any_threads_equal_each_alone(world):
    alone = [evaluate(*world, method, threads=1)[0] for method in METHODS]
    assert evaluate(*world, "all", threads=3) == alone


def test_logistic_fits_match_scikit_learn():
    random = np.random.default_rng(0)
    labels = np.arange(600) % 3 == 0
    samples = random.normal(size=(600, 20)) + 2 * labels[:, None] + 1
    samples /= np.linalg.norm(samples, axis=1, keepdims=True)
    weights = random.integers(0, 4, size=(3, 600)).astype(float)
    for row, *fit in zip(weights, *fit_logistic(samples, labels, weights), strict=True):
        reference = LogisticRegression(solver="newton-cg", tol=1e-10).fit(samples, labels, row)
        np.testing.assert_allclose(fit[0], reference.coef_[0], atol=1e-3)
        assert fit[1] == pytest.approx(reference.intercept_[0], abs=1e-3)


def test_identical_vectors_earn_nothing_from_ties(world):
    (words, matrix), benchmark = world
    results = evaluate((words, np.ones_like(matrix)), benchmark, "all")
    assert [result.correct for result in results] == [0] * len(METHODS)


@pytest.mark.parametrize(("place", "rank"), [(0, 2), (-1, 1)])
def test_the_earlier_of_two_equal_vectors_wins(world, place, rank):
    (words, matrix), _ = world
    question = Analogies("one", [Relation("r", [("a", ["b"]), ("c", ["d"])], questions=[(0, 1)])])
    a, b, c = (row / np.linalg.norm(row) for row in matrix[:3])
    words = ["a", "b", "c", *words[3:1500], "d", *words[1501:]]
    matrix[1500] = b - a + c
    matrix[3 if place == 0 else -1] = matrix[1500]
    (result,) = evaluate((words, matrix), question, answers=True)
    assert result.answers["rank"].to_pylist() == [rank]


def test_an_answer_very_near_the_query_is_not_its_own_rival():
    random = np.random.default_rng(0)
    stems, offset = random.normal(size=(30, 300)), 0.01 * random.normal(size=300)
    words = [f"{kind}{n}" for kind in "ab" for n in range(30)]
    benchmark = Analogies("near", [Relation("r", [(f"a{n}", [f"b{n}"]) for n in range(30)])])
    (result,) = evaluate((words, np.vstack([stems, stems + offset])), benchmark, "pairdistance")
    assert result.score == 1


def test_too_many_questions_are_refused_but_set_methods_run(world):
    (words, matrix), _ = world
    large = Analogies("large", [Relation("r", [(word, [words[0]]) for word in words[1:1500]])])
    with pytest.raises(InputError, match=r"2,245,502 questions.*3cosavg"):
        evaluate((words, matrix), large)
    assert evaluate((words, matrix), large, "3cosavg")[0].questions == 1499
