import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import gibbsvec
from gibbsvec import InputError
from gibbsvec.runtime.progress import report_progress

NEWS = Path(datapath("lee_background.cor"))


@pytest.mark.parametrize("species", ["words,positions,letters", "words", ["Words", "letters"]])
def test_neighbours_share_a_topic(topic_sentences, topics, species):
    embedding = gibbsvec.train(topic_sentences, dim=4, species=species)
    for topic in topics:
        for word in topic:
            assert {near for near, _ in embedding.similar(word, 3)} <= set(topic)


def test_positions_tell_word_order():
    before, after = ["red", "big", "old"], ["runs", "sits", "eats"]
    texts = [f"{a} {noun} {b}" for a in before for noun in ("dog", "cat") for b in after] * 5
    embedding = gibbsvec.train(texts, dim=3, species="positions")
    assert {word for word, _ in embedding.similar("red", 2)} == {"big", "old"}


@pytest.mark.usefixtures("damped")
def test_threads_change_nothing_and_the_seed_does():
    one, two, four = (gibbsvec.train(NEWS, dim=40, threads=n) for n in (1, 2, 4))
    assert one.words == two.words == four.words
    assert np.array_equal(one.vectors, two.vectors)
    assert np.array_equal(one.vectors, four.vectors)
    assert not np.allclose(one.vectors, gibbsvec.train(NEWS, dim=40, seed=1).vectors, atol=0.01)


def test_two_python_threads_train_at_once():
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: gibbsvec.train(NEWS, dim=20), range(2))
    assert np.array_equal(first.vectors, second.vectors)


def test_a_generator_of_token_lists_equals_the_list(topic_sentences):
    lists = [sentence.split() for sentence in topic_sentences]
    expected = gibbsvec.train(lists, dim=5).vectors
    assert np.array_equal(gibbsvec.train(iter(lists), dim=5).vectors, expected)


def test_the_end_of_a_very_long_line_is_counted():
    embedding = gibbsvec.train(["filler " * 10_000 + "x y"], dim=2, min_count=1)
    assert dict(zip(embedding.words, embedding.counts, strict=True)) == {
        "filler": 10_000,
        "x": 1,
        "y": 1,
    }
    assert embedding["y"].any()


def test_more_dimensions_than_the_text_has_directions():
    embedding = gibbsvec.train(["a x", "b x", "c x", "d y", "e y", "alone"] * 5, dim=8)
    assert np.isfinite(embedding.vectors).all()
    assert embedding["a"] @ embedding["b"] == pytest.approx(1, abs=0.01)
    assert embedding["a"] @ embedding["d"] < 0.5


def test_a_word_with_no_contexts_is_left_out():
    texts = ["alone"] * 9 + ["a x", "b x", "c x", "d y", "e y"] * 5
    embedding = gibbsvec.train(texts, dim=3)
    assert embedding.words == ["x", "y", "a", "b", "c", "d", "e"]
    assert embedding.counts.tolist() == [15, 10, 5, 5, 5, 5, 5]
    assert np.linalg.norm(embedding.vectors, axis=1) == pytest.approx(1)
    assert embedding["a"] @ embedding["b"] > 0.99 > embedding["a"] @ embedding["d"]


def test_a_tutorial_corpus_trains_in_as_many_dimensions_as_it_has_words():
    embedding = gibbsvec.train([["cat", "say", "meow"], ["dog", "say", "woof"]], min_count=1)
    assert embedding.vectors.shape == (5, 5)
    assert embedding.similar("cat", 1)[0][0] == "dog"


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([], {}, "empty"),
        (["a b c"], {}, "--min-count"),
        (["a b c"] * 5, {"dim": 4}, "--dim"),
        (["a", "b"] * 5, {"dim": 2}, "stand near"),
        (["a b"], {"dim": 0}, "--dim"),
        (["a b"], {"dim": 10**9}, "--dim"),
        (["a b"], {"dim": 2.5}, "--dim"),
        (["a b"], {"species": "letters"}, "--species"),
        (["a b"], {"preset": "glove"}, "--preset"),
        (["a b"], {"preset": "paper", "window": 3}, "--window"),
        (["a b"], {"subsample": float("nan")}, "--subsample"),
    ],
)
def test_errors_name_the_cause(texts, options, message):
    with pytest.raises(InputError, match=message):
        gibbsvec.train(texts, **options)


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="vector_size"):
        gibbsvec.train(["a b"], vector_size=5)


def test_every_step_reports_its_end(topic_sentences):
    last = {}
    with report_progress(lambda step, done, total: last.update({step: (done, total)})):
        gibbsvec.train(topic_sentences, dim=4)
    assert {"Counting", "Projecting"} <= set(last)
    assert all(done == total for done, total in last.values())


def test_import_and_help_load_nothing_heavy():
    program = (
        "import sys, gibbsvec, gibbsvec.cli.main\n"
        "print(sorted({'numpy', 'numba', 'torch', 'gensim', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
