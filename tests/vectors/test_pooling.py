from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power

from gibbsvec import Embedding, InputError
from gibbsvec.corpus import TextSettings
from gibbsvec.vectors import word_sums
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.spelling import LookAlikes

WORDS = [f"{first}{second}word" for first in "abcdefgh" for second in "abcdefgh"]
COUNTS = 10_000 // np.arange(1, 65)


@pytest.fixture
def model():
    vectors = np.random.default_rng(0).normal(0.5, 1, (64, 19)).astype(np.float32)
    return Embedding(WORDS, vectors, COUNTS, TextSettings())


def collection(texts, length):
    """Texts, and the count of each word in each."""
    rows = np.random.default_rng(1).integers(20, 64, (texts, length))
    counts = np.array([np.bincount(own, minlength=64) for own in rows])
    return [" ".join(WORDS[row] for row in own) for own in rows], counts


def oracle(vectors, counts):
    """The formulas in the docstrings of weighting.py and pooling.py."""
    shares, say = COUNTS / COUNTS.sum(), max(1 - 256 / len(counts), 0)
    terms = np.log(1 + 1 / (10 * shares))[:, None] * vectors
    shares = say * counts.sum(axis=0) / counts.sum() + (1 - say) * shares
    moment = terms.T * shares @ terms
    floor = np.trace(moment) / 19 * (0.05 + 19 / 64)
    whitening = fractional_matrix_power(moment + floor * np.eye(19), -0.5)
    texts = unit_rows(counts @ terms) @ whitening
    if say and counts[0].sum() > 40:
        values, axes = np.linalg.eigh(texts.T @ texts)
        texts = texts @ axes * (values / (values + np.median(values))) @ axes.T
    return unit_rows(texts)


@pytest.mark.parametrize(("size", "length"), [(30, 5), (600, 5), (600, 50)])
def test_the_default_follows_its_formula(model, monkeypatch, size, length):
    monkeypatch.setattr(word_sums, "_BATCH", 64)
    texts, counts = collection(size, length)
    np.testing.assert_allclose(model.embed(texts), oracle(model.vectors, counts), atol=2e-5)
    means = model.embed(texts, pooling="mean")
    np.testing.assert_allclose(means, counts @ model.vectors / length, atol=1e-5)


def test_a_fixed_vector_depends_on_no_other_text(model):
    texts, _ = collection(600, 5)
    alone = model.embed(texts[7])
    np.testing.assert_allclose(model.embed(texts, pooling="fixed")[7], alone, atol=1e-6)
    np.testing.assert_allclose(model.embed([texts[7].split()])[0], alone, atol=1e-6)


def test_texts_with_no_known_word_get_zeros_and_a_warning(model, caplog):
    model = replace(model, letters=LookAlikes(model.words, model.vectors, model.counts))
    assert model.embed(["", "aaword", "aawords ?"]).any(axis=1).tolist() == [False, True, False]
    assert "2 of 3 texts" in caplog.text
    assert model.embed([]).shape == (0, 19)


def test_only_short_texts_use_guesses_and_never_for_numbers():
    words, vectors = ["violin", "river", "1000"], np.eye(3, dtype=np.float32)
    model = Embedding(words, vectors, None, TextSettings(), LookAlikes(words, vectors, None))
    texts = ["river violins 10000", "river " * 41 + "violins"]
    assert model.embed(texts, pooling="mean").tolist() == [[0.5, 0.5, 0], [0, 1, 0]]


def test_a_file_without_counts_is_weighted_by_its_order_unless_it_is_sorted():
    by_frequency, by_alphabet = (
        Embedding(words, np.eye(3)).weighting.weights
        for words in (["the", "of", "x"], ["a", "b", "c"])
    )
    assert (np.diff(by_frequency) > 0).all() and not np.diff(by_alphabet).any()


def test_bad_texts(model):
    with pytest.raises(InputError, match="text 1 is float"):
        model.embed(["aaword", np.nan])
