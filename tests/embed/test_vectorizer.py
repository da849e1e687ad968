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
from gibbsvec.embed import mean_vectors

GIVEN = (["cat", "dog"], np.array([[2, 0], [0, 4]], np.float32))


def test_texts_become_the_mean_of_their_known_words(tmp_path):
    export(GIVEN, tmp_path / "x.bin")
    texts = ["Cat, cat, cat and dog!", "unknown", ""]
    vectorizer = TextVectorizer(tmp_path / "x.bin", pooling="mean")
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
    columns = make_column_transformer((TextVectorizer(GIVEN, pooling="mean"), column))
    assert columns.fit_transform(pd.DataFrame({"text": ["dog"], "n": [1]})).tolist() == [[0, 4]]


def test_pandas_output_keeps_the_index_of_a_shuffled_frame():
    frame = pd.DataFrame({"text": ["cat", "dog", "dog"], "is_dog": [0, 1, 1]}, index=[2, 0, 1])
    columns = make_column_transformer(
        (TextVectorizer(GIVEN), "text"), remainder="passthrough", verbose_feature_names_out=False
    ).set_output(transform="pandas")
    for found in (columns.fit_transform(frame), columns.transform(frame)):
        assert found.index.tolist() == [2, 0, 1]
        assert found["textvectorizer1"].round(5).tolist() == found["is_dog"].tolist()


def test_outside_vectors_are_used_as_they_are_spelt():
    vectors = (["e-mail", "covid-19", "我们"], np.eye(3))
    found = TextVectorizer(vectors, pooling="mean").fit_transform(["E-mail!", "COVID-19", "我们走"])
    assert found.tolist() == np.eye(3).tolist()
    by_bars = TextVectorizer(vectors, pooling="mean", tokenizer=lambda text: text.split("|"))
    assert by_bars.fit_transform(["e-mail|我们"]).tolist() == [[0.5, 0, 0.5]]


def test_it_adapts_in_fit_as_embed_does_and_never_after(topic_sentences):
    vectorizer = TextVectorizer(dim=8)
    fitted = vectorizer.fit_transform(topic_sentences)
    np.testing.assert_allclose(vectorizer.embedding_.embed(topic_sentences), fitted, atol=1e-6)
    np.testing.assert_allclose(vectorizer.transform(topic_sentences[:2]), fitted[:2], atol=1e-6)


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one string", "put it in a list"),
        ({}, ["cat", None], "text 1 is NoneType"),
        ({}, pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        ({"pooling": "max"}, ["cat"], "one of adapted, fixed, mean"),
        ({"dim": 5}, ["cat"], "'dim' is an option of training"),
    ],
)
def test_bad_input(options, texts, message):
    with pytest.raises(InputError, match=message):
        TextVectorizer(GIVEN, **options).fit_transform(texts)


def test_new_texts_go_through_the_callers_tokenizer(topic_sentences):
    def backwards(text):
        return text[::-1].split()

    vectorizer = TextVectorizer(dim=4, tokenizer=backwards, pooling="mean").fit(topic_sentences)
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
