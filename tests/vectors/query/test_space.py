import numpy as np
import pytest

from gibbsvec import Embedding, InputError


@pytest.fixture(scope="module")
def model():
    vectors = np.random.default_rng(0).standard_normal((900, 6)).astype(np.float32)
    return Embedding([f"w{i}" for i in range(900)], vectors)


def assert_same(ours, theirs):
    assert list(dict(ours)) == list(dict(theirs))
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)


def test_queries_agree_with_gensim(model):
    keyed, vector = model.to_gensim(), model["w1"] - model["w2"]
    assert_same(model.similar("w3"), keyed.most_similar("w3"))
    assert_same(model.analogy("w1", "w2", "w3"), keyed.most_similar(["w2", "w3"], ["w1"]))
    assert_same(
        model.similar(["w1", "w2"], 4, minus=["w3", "w4"]),
        keyed.most_similar(["w1", "w2"], ["w3", "w4"], topn=4),
    )
    assert_same(model.similar(vector), keyed.similar_by_vector(vector))
    assert_same(model.similar(vector.tolist()), keyed.similar_by_vector(vector))
    assert_same(model.neighbours(["w5", "w6"])[1], keyed.most_similar("w6"))
    some, others = ["w1", "w2", "w7"], ["w3", "w4"]
    assert model.similarity("w1", "w2") == pytest.approx(keyed.similarity("w1", "w2"), abs=1e-6)
    assert model.similarity(some, others) == pytest.approx(keyed.n_similarity(some, others), 1e-5)
    assert model.odd_one_out(some + others) == keyed.doesnt_match(some + others)
    assert np.array_equal(model[some], keyed[some])


def test_a_list_is_as_long_as_the_vocabulary_allows(model):
    assert len(model.similar("w3", top=5000)) == len(model.neighbours(["w3"], 5000)[0]) == 899
    assert model.neighbours([]) == [] and model[[]].shape == (0, 6)


def test_an_integer_is_a_word_and_never_a_row():
    model = Embedding(["7", "0", "12"], np.array([[1, 0], [0, 1], [1, 0.1]]))
    assert model[0].tolist() == [0, 1] and model[np.array([7, 0])].tolist() == [[1, 0], [0, 1]]
    assert model.similar(np.int64(7), 1)[0][0] == "12" and 1 not in model


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.similar("a", "b"), "put several words in one list"),
        (lambda model: model.similar("a", 0), "at least 1"),
        (lambda model: model.similar([]), "at least one word"),
        (lambda model: model.similar("a", minus="a"), "cancel out"),
        (lambda model: model.similar(np.ones(3)), "2 finite floats"),
        (lambda model: model.similar([1.0, np.nan]), "2 finite floats"),
        (lambda model: model.similar(None), "expected words"),
        (lambda model: model.similar("zero"), "'zero' is zero"),
        (lambda model: model.neighbours(["a", "zero"]), "'zero' is zero"),
        (lambda model: model.odd_one_out(["a", "b"]), "three words"),
    ],
)
def test_bad_queries(ask, message):
    with pytest.raises(InputError, match=message):
        ask(Embedding(["a", "b", "zero"], np.eye(3, 2, dtype=np.float32)))
