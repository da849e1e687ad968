import pickle
from dataclasses import replace

import numpy as np
import pytest

from gibbsvec import Embedding, UnknownWordError
from gibbsvec.corpus import TextSettings

WORDS = ["same", "sex", "tyre", "100", "anti", "covid-19", "covid", "violin"]


@pytest.fixture
def model():
    return Embedding(WORDS, np.eye(len(WORDS), dtype=np.float32))


@pytest.mark.parametrize("word", ["tyree", "same-sex", "1000", 1000])
def test_no_query_guesses(model, word):
    for ask in (
        lambda: model[word],
        lambda: model[["sex", word]],
        lambda: model.similar(word),
        lambda: model.similar("sex", minus=[word]),
        lambda: model.similarity("sex", word),
        lambda: model.neighbours([word]),
    ):
        with pytest.raises(KeyError, match="unknown word"):
            ask()


def test_the_error_suggests_spellings_and_guessing(model):
    with pytest.raises(UnknownWordError, match=r"did you mean 'tyre'\? .* use guess") as caught:
        model["Tyree"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    with pytest.raises(UnknownWordError, match=r"did you mean '100'\?$"):
        model[1000]


@pytest.mark.parametrize(
    ("word", "sources"),
    [
        ("Same", {"same": 1}),
        ("tyree", {"tyre": 1}),
        ("Same-Sex", {"same": 0.5, "sex": 0.5}),
        ("anti-covid-19", {"anti": 0.5, "covid-19": 0.5}),
        ("-100 violins", {"100": 0.5, "violin": 0.5}),
    ],
)
def test_a_guess_is_made_of_what_it_says(model, word, sources):
    guess = model.guess(word)
    assert dict(guess.sources) == pytest.approx(sources)
    np.testing.assert_allclose(guess, model[list(sources)].sum(0) / len(sources) ** 0.5, atol=1e-6)


@pytest.mark.parametrize(
    ("word", "reason"),
    [
        ("1000", "only letters"),
        ("", "only letters"),
        ("same-zzqx", "no known word resembles 'zzqx'"),
        ("same " * 20, "over 16 parts"),
    ],
)
def test_what_cannot_be_guessed(model, word, reason):
    with pytest.raises(UnknownWordError, match=reason):
        model.guess(word)


def test_a_model_without_letters_composes_known_parts_only(model):
    model = replace(model, text=TextSettings())
    assert dict(model.guess("same-sex").sources) == {"same": 0.5, "sex": 0.5}
    with pytest.raises(UnknownWordError, match="uses no letters"):
        model.guess("tyree")
