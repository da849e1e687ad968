import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import Ridge

torch = pytest.importorskip("torch")

from gibbsvec.analysis import View, load_probe, make_sample  # noqa: E402
from gibbsvec.analysis.ceilings.splits import split_counts  # noqa: E402
from gibbsvec.analysis.probes import ridge  # noqa: E402
from gibbsvec.analysis.probes.calibration import calibrate  # noqa: E402
from gibbsvec.analysis.probes.networks import PAPER_VARIANTS  # noqa: E402
from gibbsvec.analysis.probes.problem import Part, Problem, Score  # noqa: E402
from gibbsvec.analysis.probes.settings import ProbeSettings  # noqa: E402
from gibbsvec.analysis.probes.sweep import best_fit, fit_probe, sweep  # noqa: E402

CPU = torch.device("cpu")


def split_problem(sample, epsilon, seed):
    parts = (Part(sample.with_counts(counts)) for counts in split_counts(sample, (7, 1, 2), seed))
    return Problem(*parts, epsilon, seed)


def linear_problem(width, inputs=60, classify=False, offset=0.0, unit=1.0):
    random = np.random.default_rng(0)
    features = random.normal(size=(inputs, width)) * (random.random((inputs, width)) < 0.5)
    rows = np.concatenate([np.arange(inputs), random.integers(inputs, size=600)])
    points = features[rows] @ random.normal(size=(width, 3)) + random.normal(size=(len(rows), 3))
    sample = make_sample(rows, points.argmax(1) if classify else points * unit + offset)
    return features.astype(np.float32), split_problem(sample, None if classify else 2 * unit, 0)


def accuracy_on_test(fit, features, problem):
    test = problem.test
    answers = test.answers(fit.probe.outputs(features[test.inputs]))
    return test.value(answers, problem.epsilon)


@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("width", [8, 90])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_ridge_equals_scikit_learn_on_the_rows(classify, width, is_sparse, monkeypatch):
    monkeypatch.setattr(ridge, "_PENALTIES", (0.1,))
    monkeypatch.setattr(ridge, "_SPARSE_PENALTIES", (3,))
    features, problem = linear_problem(width, classify=classify)
    train = problem.train.sample
    seen = features[train.utterances[train.counts > 0]]
    targets = (np.eye(3)[train.meanings] if classify else train.targets)[train.counts > 0]
    scale = 1 if is_sparse else seen.std(0)
    penalty = 3 * np.square(seen).sum(1).mean() if is_sparse else 0.1 * len(seen)
    expected = Ridge(penalty).fit(seen / scale, targets).predict(features / scale)

    given = sparse.csr_array(features) if is_sparse else features
    _, probe = ridge.fit_ridge(given, problem, CPU)
    np.testing.assert_allclose(probe.outputs(given), expected, atol=0.01 * expected.std())


def test_units_offsets_and_constant_features_change_nothing():
    features, plain = linear_problem(8)
    _, moved = linear_problem(8, offset=1e9, unit=1e-3)
    loud = np.hstack([features * 1e4 + 1e5, np.full((len(features), 1), 0.1, np.float32)])
    expected = ridge.fit_ridge(features, plain, CPU)[1].outputs(features)
    found = ridge.fit_ridge(loud, moved, CPU)[1].outputs(loud)
    np.testing.assert_allclose((found - 1e9) / 1e-3, expected, atol=0.02)


@pytest.fixture(scope="module")
def exclusive_or():
    """Layer 1 holds the class, but not linearly. Layer 0 is noise."""
    random = np.random.default_rng(0)
    signal = random.choice([-1, 1], (250, 2)) + 0.2 * random.normal(size=(250, 2))
    sample = make_sample(np.arange(250), np.where(signal.prod(1) > 0, "same", "other"))
    views = {View(0): random.normal(size=(250, 2)), View(1): signal}
    problem = split_problem(sample, None, 0)
    return views, problem, sweep(views, problem, ProbeSettings(seeds=2), CPU)


def test_a_network_finds_what_ridge_cannot(exclusive_or):
    views, problem, found = exclusive_or
    chosen = best_fit(found.candidates, problem)
    assert chosen.view == View(1) and chosen.variant.hidden
    assert accuracy_on_test(chosen, views[View(1)], problem) > 0.95
    assert max(accuracy_on_test(fit, views[fit.view], problem) for fit in found.ridges) < 0.85


def test_the_saved_probe_has_the_score_that_chose_it(exclusive_or, tmp_path):
    views, problem, found = exclusive_or
    for fit in found.candidates:
        fit.probe.save(tmp_path / "probe.npz")
        outputs = load_probe(tmp_path / "probe.npz").outputs(views[fit.view])
        answers = outputs[problem.validation.inputs].argmax(1)
        assert problem.validation.value(answers, None) == fit.score.value


def test_the_choice_follows_the_seed_and_ignores_the_test_part(exclusive_or):
    views, problem, found = exclusive_or
    blind = Problem(problem.train, problem.validation, None, None, problem.seed)
    again = sweep(views, blind, ProbeSettings(seeds=2), CPU)
    for first, second in zip(found.candidates, again.candidates, strict=True):
        assert first.probe.description == second.probe.description
        np.testing.assert_array_equal(first.probe.layers[0][0], second.probe.layers[0][0])


def test_shuffled_meanings_keep_their_counts_and_teach_nothing():
    features, problem = linear_problem(8, inputs=300, classify=True)
    shuffled = problem.shuffled()
    totals = [
        np.bincount(p.train.sample.meanings, p.train.sample.counts) for p in (problem, shuffled)
    ]
    np.testing.assert_array_equal(*totals)
    chosen, control = (fit_probe("ridge", View(), features, p, CPU) for p in (problem, shuffled))
    assert accuracy_on_test(control, features, problem) < 0.5
    assert accuracy_on_test(chosen, features, problem) > 0.65


def test_the_nine_variants_change_one_setting_each():
    reference, *others = (vars(variant).values() for variant in PAPER_VARIANTS)
    assert len(set(PAPER_VARIANTS)) == 9
    assert all(sum(a != b for a, b in zip(reference, v, strict=True)) == 1 for v in others)


def test_a_part_counts_hits_as_its_rows_do():
    sample = make_sample(["a", "b", "a", "c"], np.array([[0.0], [5], [1], [9]]), [3, 2, 1, 0])
    part = Part(sample)
    np.testing.assert_allclose(part.means, [[0.25], [5]])
    assert part.value(np.array([[0.0], [5.5]]), 1.0) == 5 / 6  # a distance of exactly ε is a miss


@pytest.mark.parametrize("classes", [1, 2, 5])
def test_the_svm_answers_in_the_tasks_classes_though_some_are_not_trained_on(classes):
    inputs = np.arange(classes + 1)
    sample = make_sample(inputs, inputs.astype(str), np.where(inputs > 0, 10, 0))
    features, part = sparse.csr_array(np.eye(classes + 1, dtype=np.float32)), Part(sample)
    fit = fit_probe("svm", View(), features, Problem(part, part, part, None, 0), CPU)
    assert fit.score.value == 1
    assert fit.probe.outputs(features)[1:].argmax(1).tolist() == inputs[1:].tolist()


def test_calibrated_scores_give_the_labels_own_shares():
    sample = make_sample(list("aabb"), list("xyxy"), [9000, 1000, 1000, 9000])
    features, problem = np.eye(2, dtype=np.float32), split_problem(sample, None, 0)
    probe = fit_probe("ridge", View(), features, problem, CPU).probe
    np.testing.assert_allclose(softmax(probe.outputs(features), 1)[:, 0], [0.9, 0.1], atol=0.02)


def test_numbers_are_chosen_by_rank_and_then_put_to_scale(monkeypatch):
    monkeypatch.setattr(ridge, "_PENALTIES", (1e3,))  # which keeps the order and little else
    features = np.arange(200, dtype=np.float32)[:, None]
    problem = split_problem(make_sample(np.arange(200), 3 * features + 7), None, 0)
    score, probe = ridge.fit_ridge(features, problem, CPU)
    assert score.value == pytest.approx(1) and np.ptp(probe.predict(features)) < 1
    found = calibrate(probe, features, problem)[1].predict(features)
    np.testing.assert_allclose(found, 3 * features + 7, atol=0.01)


@pytest.mark.parametrize(("units", "place"), [(10_000, 0), (100, 1)])
def test_the_loss_decides_between_accuracies_that_validation_cannot_tell_apart(units, place):
    part = Part(make_sample(["a"], ["x"]))
    scores = [Score(0.56, -1.0), Score(0.54, -0.9), Score(0.45, -0.8)]
    assert Problem(part, part, part, None, 0, units).best(scores) == place
