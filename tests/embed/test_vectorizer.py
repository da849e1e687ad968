import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from gibbsvec import InputError, TextVectorizer, export, load, train
from gibbsvec.vectors.pooling import mean_vectors

GIVEN = (["cat", "dog"], np.array([[2, 0], [0, 4]], np.float32))


def test_texts_become_the_mean_of_their_known_words(tmp_path):
    export(GIVEN, tmp_path / "x.bin")
    texts = ["Cat, cat, cat and dog!", "unknown", ""]
    vectorizer = TextVectorizer(tmp_path / "x.bin")
    assert vectorizer.fit_transform(iter(texts)).tolist() == [[1.5, 1], [0, 0], [0, 0]]
    assert vectorizer.set_params(normalize=True).transform(["dog", ""]).tolist() == [[0, 1], [0, 0]]
    assert vectorizer.transform([]).shape == (0, 2)


def test_word_order_changes_no_bit():
    random = np.random.default_rng(0)
    embedding = load((list("abcdefgh"), random.normal(size=(8, 5))))
    orders = [random.permutation(list("aabcdefgh")).tolist() for _ in range(20)]
    assert len(np.unique(mean_vectors(embedding, orders), axis=0)) == 1


def test_a_grid_search_trains_on_its_texts_and_varies_training_options():
    random = np.random.default_rng(0)
    topics = [[f"{topic}{letter}" for letter in "abcdefghijkl"] for topic in ("pet", "car")]
    labels = np.arange(120) % 2
    texts = [" ".join(random.choice(topics[label], 12)) for label in labels]
    pipeline = make_pipeline(TextVectorizer(min_count=2), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__dim": [4, 6]}, cv=2, error_score="raise")
    best = pickle.loads(pickle.dumps(search.fit(texts, labels).best_estimator_))
    assert search.best_score_ > 0.95
    assert best[0].embedding_.dim == search.best_params_["textvectorizer__dim"]
    assert best.predict(["peta petb", "cara carb"]).tolist() == [0, 1]


def test_a_clone_is_unfitted_and_shares_the_vectors():
    copy = clone(TextVectorizer(GIVEN, normalize=True).set_output(transform="pandas").fit([]))
    assert copy.vectors is GIVEN and copy.normalize
    with pytest.raises(NotFittedError):
        copy.transform(["cat"])
    assert list(copy.fit_transform(["cat"]).columns) == ["textvectorizer0", "textvectorizer1"]


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_a_column_of_a_table(column):
    columns = make_column_transformer((TextVectorizer(GIVEN), column))
    assert columns.fit_transform(pd.DataFrame({"text": ["dog"], "n": [1]})).tolist() == [[0, 4]]


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one string", "put it in a list"),
        ({}, ["cat", None], "text 1 is NoneType"),
        ({}, pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        ({"dim": 5}, ["cat"], "'dim' is an option of training"),
    ],
)
def test_bad_input(options, texts, message):
    with pytest.raises(InputError, match=message):
        TextVectorizer(GIVEN, **options).fit_transform(texts)


def test_new_texts_go_through_the_callers_tokenizer(topic_sentences):
    def backwards(text):
        return text[::-1].split()

    vectorizer = TextVectorizer(dim=4, tokenizer=backwards).fit(topic_sentences)
    assert vectorizer.transform(["River"])[0].tolist() == vectorizer.embedding_["revir"].tolist()


@pytest.mark.parametrize("duplicate", [deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_of_a_fitted_vectorizer_needs_no_file(tmp_path, topic_sentences, duplicate):
    train(topic_sentences, dim=4).save(tmp_path / "model")
    vectorizer = TextVectorizer(tmp_path / "model").fit([])
    expected = vectorizer.transform(["rivers and soup"]).tolist()
    copy = duplicate(vectorizer)
    del vectorizer
    (tmp_path / "model").rename(tmp_path / "moved")
    assert copy.transform(["rivers and soup"]).tolist() == expected


def test_a_text_is_not_pooled_letter_by_letter():
    with pytest.raises(InputError, match="lists of words"):
        mean_vectors(load(GIVEN), ["cat dog"])
