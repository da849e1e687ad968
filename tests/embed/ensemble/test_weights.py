import logging
import subprocess
import sys
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.ensemble.weights import weigh_microstates
from gibbsvec.runtime.errors import InputError


def flat(lists):
    return list(chain.from_iterable(lists))


def cut(documents, microstate):
    if microstate == "sentence":
        return flat(documents)
    length = 10**6 if microstate == "document" else microstate
    words = map(flat, documents)
    return [each[i : i + length] for each in words for i in range(0, len(each), length)]


def boltzmann(exponents):
    weights = np.exp(np.array(exponents))
    return weights / weights.mean()


def at_mean_one(costs):
    return np.array(costs) / np.mean(costs)


@pytest.mark.parametrize("microstate", ["sentence", "document", 7])
@pytest.mark.parametrize(
    "scheme", ["length", "surprisal", "frequency", "table", "function", "array"]
)
def test_weights_follow_the_formula(
    sharding, documents, texts, prepared, read_back, scheme, microstate
):
    states = cut(documents, microstate)
    counts = Counter(flat(states))
    share = {word: count / counts.total() for word, count in counts.items()}
    table = {"baran": 0.1, "KOLEN": -0.2, "unseen": 5}
    array = np.random.default_rng(1).normal(size=len(states))
    options, energies = {
        "length": ({"energy": "length"}, at_mean_one([len(s) for s in states])),
        "surprisal": (
            {"energy": "surprisal"},
            at_mean_one([sum(-np.log(share[w]) for w in s) for s in states]),
        ),
        "frequency": (
            {"potential": "frequency"},
            at_mean_one([sum(share[w] for w in s) for s in states]),
        ),
        "table": (
            {"potential": table},
            [0.2 * s.count("kolen") - 0.1 * s.count("baran") for s in states],
        ),
        "function": (
            {"energy": lambda words: np.log(len("".join(words)))},
            [np.log(len("".join(s))) for s in states],
        ),
        "array": ({"energy": array}, array),
    }[scheme]
    corpus = prepared(texts, microstate=microstate, beta=0.7, **options)
    found, weights = read_back(corpus, EnsembleSettings(microstate=microstate).boundary)
    assert found == states
    assert_allclose(weights, boltzmann(-0.7 * np.array(energies)))


def test_all_copies_of_a_sentence_weigh_as_one(sharding, documents, texts, prepared, read_back):
    sentences = flat(documents)
    _, weights = read_back(prepared(texts, energy="repeats"))
    assert_allclose(weights, at_mean_one([1 / sentences.count(s) for s in sentences]))


def test_repeats_are_of_sentences_whatever_the_microstate(prepared, read_back):
    texts = ["aa bb cc\ndd", "aa bb cc", "cc bb aa"]
    found, weights = read_back(prepared(texts, energy="repeats", microstate=2))
    assert found == [["aa", "bb"], ["cc", "dd"], ["aa", "bb"], ["cc"], ["cc", "bb"], ["aa"]]
    assert_allclose(weights, at_mean_one([0.5, 0.75, 0.5, 0.5, 1, 1]))


def test_an_array_may_have_a_value_for_each_input_document(
    sharding, documents, texts, prepared, read_back
):
    energies = np.linspace(0, 2, len(texts))
    _, weights = read_back(prepared(texts, energy=energies))
    assert_allclose(weights, boltzmann(-np.repeat(energies, [len(d) for d in documents])))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"beta": 30},
        {"energy": [1e4] * 12},
        {"energy": [-1e4] * 12, "beta": 3},
        {"energy": "length", "beta": 0},
        {"energy": lambda words: 0.1},
    ],
)
def test_equal_weights_leave_the_corpus_untouched(texts, executor, options):
    corpus = encode_corpus(texts, TextSettings(), executor)
    assert weigh_microstates(corpus, EnsembleSettings(**options), executor) is corpus


@pytest.mark.parametrize("seed", range(4))
def test_absent_sentences_are_as_if_never_written(
    sharding, documents, texts, prepared, read_back, executor, seed
):
    random = np.random.default_rng(seed)
    stays = [random.random(len(document)) < 0.4 for document in documents]
    energies = np.where(np.concatenate(stays), -1e4, random.choice([-9980, 1e4, np.inf]))
    rest = [
        [s for s, k in zip(*pair, strict=True) if k] for pair in zip(documents, stays, strict=True)
    ]
    corpus = prepared(texts, energy=energies)
    assert read_back(corpus)[0] == flat(rest)
    assert (read_back(corpus)[1] == 1).all()
    assert read_back(corpus, 4)[0] == cut(rest, "document")
    vocabulary = build_vocabulary(corpus, 1, executor)
    counts = dict(zip(vocabulary.words.strings(), vocabulary.counts, strict=True))
    assert counts == Counter(flat(flat(rest)))


def test_absence_starts_at_a_millionth_of_the_mean(prepared, read_back):
    weights = [4, 1.1e-6, 0.9e-6, 0.9e-6]
    found, _ = read_back(prepared(["aa", "bb", "cc", "dd"], energy=-np.log(weights)))
    assert found == [["aa"], ["bb"]]


def test_a_collapse_names_the_setting(texts, prepared, caplog):
    with caplog.at_level(logging.WARNING):
        prepared(texts, energy="length")
        assert not caplog.text
        prepared(texts, energy="length", beta=-20)
    assert "--energy length --beta -20 the effective sample size collapses to 2 of" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"energy": [0, 1]}, "has 2 values, but the corpus has 3 documents and 4 microstates"),
        ({"energy": [0, 0, np.nan]}, "document at index 2 is missing or NaN"),
        ({"energy": [0, -np.inf, 0, 0]}, "microstate at index 1 is -inf"),
        ({"energy": [np.inf] * 3}, "every microstate has weight 0"),
        ({"energy": [[0, 1, 2]]}, r"not shape \(1, 3\)"),
        ({"energy": lambda words: None}, "microstate at index 0 is missing"),
        ({"energy": lambda words: words[0]}, "energy must be a name, numbers or a function"),
        ({"energy": [-1e308, 0, 0], "beta": 10}, "overflows"),
        ({"beta": np.nan}, "--beta must be"),
        ({"microstate": "page"}, "--microstate must be sentence, line"),
        ({"microstate": 0}, "--microstate must be"),
        ({"potential": "frequncy"}, "--potential must be zero, frequency"),
        ({"potential": {"aa": 1, "bb": np.nan}}, "row 2 must be a word and a finite number"),
        ({"potential": {"aa": 1, "AA": 2}}, "row 2 gives 'aa' a second"),
        ({"potential": {"zz": 1}}, "none of the words"),
    ],
)
def test_unusable_settings_are_named(prepared, options, message):
    with pytest.raises(InputError, match=message):
        prepared(["aa bb\ncc", "dd", "ee"], **options)


def test_the_default_loads_nothing_heavy():
    code = (
        "import sys, gibbsvec.embed.ensemble.settings; assert 'numpy' not in sys.modules;"
        "import gibbsvec.embed.ensemble.weights;"
        "assert not {'pyarrow', 'scipy.sparse'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
