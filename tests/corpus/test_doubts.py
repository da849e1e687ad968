import numpy as np
import pytest

import gibbsvec
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.vectors.embedding import Embedding


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Işık IŞIK ışık", "ışık ışık ışık"),
        ("İstanbul İSTANBUL istanbul Istanbul", "istanbul istanbul istanbul istanbul"),
        ("Diyarbakır DİYARBAKIR", "diyarbakır diyarbakır"),
        ("ılık ılık ılık ilik Ilık İlik ILIK", "ılık ılık ılık ilik ılık ilik ılık"),
        ("STRASSE Straße MASSSTAB Maßstab", "straße straße maßstab maßstab"),
        ("Maße Masse masse MASSE", "maße masse masse masse"),
        ("ΟΔΟΣ οδός Οδός", "οδός οδός οδός"),
        ("It ISSUES", "it issues"),
        ("I " * 101 + "ı", "i " * 101 + "ı"),
    ],
)
def test_capitals_join_the_word_that_the_corpus_has(read, block_bytes, text, words):
    with block_bytes(8):
        assert read([text]).words == words.split()
    assert read([text]).words == words.split()
    vocabulary = sorted(set(words.split()), key=lambda word: (-words.split().count(word), word))
    model = Embedding(vocabulary, np.eye(len(vocabulary)), text=TextSettings())
    assert model.tokenize([text]) == [words.split()]
    assert [vocabulary[model.row(word)] for word in text.split()] == words.split()


def test_small_letters_are_taken_at_their_word():
    model = Embedding(["ılık", "maße"], np.eye(2), text=TextSettings())
    assert [model.row(word) for word in ("ILIK", "ilik", "MASSE", "Masse")] == [0, None, 1, None]


def test_kept_capitals_join_nothing(read):
    assert read(["Işık ışık"], keep_case=True).words == ["Işık", "ışık"]


def test_a_hyphen_at_a_lines_end_stays_where_the_corpus_writes_one(read):
    text = "a well-\nknown exam-\nple of a well-known example"
    assert read([text], unwrap=True).texts == ["a well-known example of a well-known example"]


def test_studies_and_potentials_find_the_word_too(topic_sentences):
    texts = [text.replace("river", "ırmak") for text in topic_sentences]
    ensemble = gibbsvec.Ensemble.from_corpus(texts, potential={"Irmak": 0.5})
    assert ensemble.potentials[ensemble.index["ırmak"]] == 0.5
    assert ensemble.hessian_matrix(["IRMAK"]) == ensemble.hessian_matrix(["ırmak"])
    assert gibbsvec.stability(texts, ["Irmak"], dim=4)[0].word == "ırmak"
