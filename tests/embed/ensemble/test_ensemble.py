import numpy as np
import pytest
from numpy.testing import assert_allclose

from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.count.counting import count_rows
from gibbsvec.embed.count.indexing import Contexts
from gibbsvec.embed.ensemble.ensemble import Ensemble
from gibbsvec.runtime.errors import InputError, UnknownWordError
from tests.embed.matrices import index_corpus


def random_ensemble(seed):
    random = np.random.default_rng(seed)
    return Ensemble(
        list("abcdefgh"),
        random.poisson(0.8, (40, 8)),
        energies=random.normal(size=40),
        potentials=random.normal(size=8) / 2,
        beta=random.uniform(0.2, 3),
    )


def test_a_worked_example():
    ensemble = Ensemble.from_corpus(["Cat cat dog", "dog"], energy=[0, np.log(3)])
    assert ensemble.words == ["cat", "dog"]
    assert ensemble.log_partition == pytest.approx(np.log(4 / 3))
    assert_allclose(ensemble.probabilities, [0.75, 0.25])
    assert_allclose(ensemble.mean_counts, [1.5, 1])
    assert ensemble.entropy == pytest.approx(0.562335, abs=1e-6)
    assert ensemble.effective_sample_size == pytest.approx(1.6)
    assert_allclose(ensemble.hessian_matrix(["dog", "CAT"]), [[0, 0], [0, 0.75]], atol=1e-15)


@pytest.mark.parametrize("seed", range(5))
def test_derivatives_match_autograd(seed):
    torch = pytest.importorskip("torch")
    ensemble = random_ensemble(seed)
    counts, energies, potentials = map(
        torch.tensor, (ensemble.counts.toarray(), ensemble.energies, ensemble.potentials)
    )

    def log_partition(potentials):
        return torch.logsumexp(ensemble.beta * (counts @ potentials - energies), 0)

    gradient = torch.autograd.functional.jacobian(log_partition, potentials).numpy()
    hessian = torch.autograd.functional.hessian(log_partition, potentials).numpy()
    assert ensemble.log_partition == pytest.approx(log_partition(potentials).item(), abs=1e-9)
    assert_allclose(ensemble.beta * ensemble.mean_counts, gradient, atol=1e-9)
    assert_allclose(ensemble.hessian @ np.eye(8), hessian, atol=1e-9)
    assert_allclose(ensemble.hessian.T @ np.arange(8), hessian @ np.arange(8), atol=1e-9)
    assert_allclose(ensemble.hessian_matrix(["c", "a"]), hessian[[2, 0]][:, [2, 0]], atol=1e-9)


@pytest.mark.parametrize("microstate", ["sentence", 9])
def test_the_counter_with_a_flat_kernel_gives_the_hessian(
    sharding, texts, prepared, executor, microstate
):
    options = {"energy": "surprisal", "potential": {"baran": 0.2}, "beta": 0.6}
    texts = texts[:2] + texts[3:7] + texts[8:]  # no sentence longer than the kernel or a shard
    ensemble = Ensemble.from_corpus(texts, microstate=microstate, **options)
    corpus = prepared(texts, microstate=microstate, **options)
    vocabulary = build_vocabulary(corpus, 1, executor)
    size, offsets = len(vocabulary), (*range(-15, 0), *range(1, 16))
    flat = Contexts(offsets, (1.0,) * len(offsets), size, np.ones(size, np.float32))
    rows = count_rows(index_corpus(corpus, vocabulary, flat, executor), flat, 0, size)
    pairs = np.zeros((size, size))
    pairs[np.repeat(np.arange(size), np.diff(rows.starts)), rows.columns] = rows.values

    means = ensemble.mean_counts
    covariance = pairs / len(ensemble) + np.diag(means) - np.outer(means, means)
    assert_allclose(0.6**2 * covariance, ensemble.hessian_matrix(ensemble.words), atol=1e-6)


@pytest.mark.parametrize("microstate", ["line", "paragraph", "document", 3])
def test_microstates_come_in_every_size(microstate):
    ensemble = Ensemble.from_corpus(["Aa bb. Cc dd\nee\n\nff gg", "hh"], microstate=microstate)
    lengths = {"line": [4, 1, 2, 1], "paragraph": [5, 2, 1], "document": [7, 1], 3: [3, 3, 1, 1]}
    assert ensemble.counts.sum(axis=1).tolist() == lengths[microstate]


@pytest.mark.parametrize("offset", [-1e4, 1e4])
def test_huge_exponents_do_not_overflow(offset):
    with np.errstate(over="raise", invalid="raise"):
        energies = np.array([0, np.log(3), 2e4]) - offset
        ensemble = Ensemble(["a", "b"], [[2, 1], [0, 1], [5, 5]], energies, np.zeros(2))
        assert ensemble.log_partition == pytest.approx(offset + np.log(4 / 3), abs=1e-9)
        assert_allclose(ensemble.probabilities, [0.75, 0.25, 0])
        assert_allclose(ensemble.hessian @ np.eye(2), [[0.75, 0], [0, 0]], atol=1e-9)


@pytest.mark.parametrize(("seed", "size"), [(0, 0.3), (1, 1), (2, 5), (3, 30)])
def test_the_line_integral_is_the_change_in_mean_counts_on_any_path(seed, size):
    ensemble = random_ensemble(seed)
    *detour, end = np.random.default_rng(seed).normal(size=(3, 8)) * size
    change = ensemble.shifted(end).mean_counts - ensemble.mean_counts
    assert np.abs(change).max() > 0.1
    assert_allclose(ensemble.line_integral(end), change, atol=1e-7)
    assert_allclose(ensemble.line_integral(*detour, end), change, atol=1e-7)
    assert_allclose(ensemble.line_integral(*detour, {}), 0, atol=1e-7)


def test_a_small_step_is_a_sum_of_hessian_columns():
    ensemble, step = random_ensemble(0), 1e-6
    a, b, c = ensemble.hessian_matrix(ensemble.words).T[:3]
    integral = ensemble.line_integral({"a": -step, "b": step, "c": step})
    assert_allclose(integral * ensemble.beta / step, b - a + c, atol=1e-4)


def test_unusable_arguments_are_named():
    ensemble = random_ensemble(0)
    with pytest.raises(UnknownWordError, match="'z'"):
        ensemble.hessian_matrix(["a", "z"])
    with pytest.raises(InputError, match="each of 8 words"):
        ensemble.shifted(np.zeros(3))
    with pytest.raises(InputError, match="take a smaller step"):
        ensemble.line_integral({"a": 1e6})
    with pytest.raises(InputError, match=r"energies\[1\] is nan"):
        Ensemble(["a"], [[1], [2]], [0, np.nan], [0])
