import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import gibbsvec
from gibbsvec import Embedding, InputError
from gibbsvec.corpus import TextSettings

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def model(topic_sentences):
    return gibbsvec.train([*topic_sentences, *["the Café isn't salt"] * 9], dim=8)


@pytest.fixture
def saved(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def test_gensim_gets_the_counts(model):
    assert model.to_gensim().get_vecattr("café", "count") == 9


def test_queries_are_spelt_as_the_corpus_was(model):
    assert model.row("CAFE\u0301") == model.index["café"]
    assert model.row("Isn’t") == model.index["isn't"]


def test_a_vector_that_is_changed_leaves_the_model_alone(model):
    before = model.vectors.copy()
    for vector in (model["river"], model[["river", "lake"]], model.guess("river").vector):
        vector += model["soup"]
    assert np.array_equal(model.vectors, before)


def test_a_saved_model_is_whole_and_mapped(model, saved):
    loaded = gibbsvec.load(saved)
    assert (loaded.words, loaded.text) == (model.words, model.text)
    assert np.array_equal(loaded.vectors, model.vectors)
    assert np.array_equal(loaded.counts, model.counts)
    assert np.array_equal(loaded.guess("violins"), model.guess("violins"))
    assert loaded.settings == json.loads(json.dumps(model.settings))
    assert loaded.settings["dim"] == 8
    assert isinstance(loaded.vectors.base, np.memmap)


def test_a_loaded_model_can_replace_itself(model, saved):
    gibbsvec.load(saved).save(saved)
    assert np.array_equal(gibbsvec.load(saved).vectors, model.vectors)


def test_numpy_numbers_as_settings_can_be_saved(topic_sentences, tmp_path):
    gibbsvec.train(topic_sentences, dim=np.int64(4), subsample=np.float32(0)).save(tmp_path / "m")
    assert gibbsvec.load(tmp_path / "m").settings["dim"] == 4


@pytest.mark.parametrize("name", ["model.json", "words.json", "vectors.npy", "counts.npy"])
@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:-9]),
        lambda file: file.write_bytes(b'["river"]'),
        lambda file: file.write_bytes(pickle.dumps([1])),
        lambda file: file.write_bytes((FIXTURES / "model-1" / "vectors.npy").read_bytes()),
    ],
)
def test_a_damaged_model_gets_an_error(saved, name, damage):
    damage(saved / name)
    with pytest.raises(InputError, match="model"):
        gibbsvec.load(saved)


def test_a_later_format_is_refused(saved):
    (saved / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="newer gibbsvec"):
        gibbsvec.load(saved)


def test_format_version_1_opens(topics):
    model = gibbsvec.load(FIXTURES / "model-1")
    assert (len(model), model.dim, model.counts.sum()) == (28, 4, 9600)
    assert model.similar("River", 1)[0][0] in topics[0]
    assert model.similar(model.guess("violins"), 1)[0][0] in topics[1]


def test_phrases_are_joined_in_new_text_and_queries():
    words = ["new", "york", "new_york"]
    model = Embedding(words, np.eye(3), text=TextSettings(), settings={"phrases": True})
    assert model.tokenize(["New York is new"]) == [["new_york", "is", "new"]]
    assert model.row("New York") == 2


def test_wrong_shapes_and_types_are_named(model):
    with pytest.raises(InputError, match="3 words"):
        Embedding(["a", "b", "c"], np.eye(2))
    with pytest.raises(InputError, match="not list"):
        model.vector(["river", "lake"])
