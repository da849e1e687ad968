import math
from collections import Counter

import numpy as np
import pytest

import gibbsvec
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.ensemble.terms import find_terms, function_words


@pytest.fixture
def filler():
    random = np.random.default_rng(0)
    return [[f"w{word}" for word in row] for row in random.integers(30, size=(400, 8))]


@pytest.fixture
def lines(filler):
    return [" ".join(row) for row in filler]


def phrases_of(texts, **options):
    """By the paper preset, in which a phrase that is a whole sentence still has contexts."""
    return {
        word
        for word in gibbsvec.train(texts, dim=2, threads=1, preset="paper", **options)
        if "_" in word
    }


def test_only_strongly_correlated_neighbours_are_joined(sharding, filler, prepared, read_back):
    sentences = [[*row[:3], "new", "york", *row[3:]] for row in filler[:40]] + filler[40:]
    sentences += [["new"], ["york", "new_york"], ["new", "york"]]
    found, _ = read_back(prepared(sentences, phrases=True))
    assert found == [" ".join(s).replace("new york", "new_york").split() for s in sentences]


def test_a_corpus_without_pairs_is_unchanged(prepared, read_back):
    assert read_back(prepared([["aa"], ["bb"]], phrases=True))[0] == [["aa"], ["bb"]]


def test_terms_are_those_of_a_slow_count(executor):
    random = np.random.default_rng(1)
    parts = ["of", "of", "of", "the", "a b", "a of c", "d e f g", "e f", "h of the i", *"bcdjklmn"]
    sentences = [" ".join(random.choice(parts, 6)).split() for _ in range(300)]
    corpus = encode_corpus(sentences, TextSettings(), executor)
    vocabulary = build_vocabulary(corpus, 1, executor)
    words, size = vocabulary.words.strings(), sum(map(len, sentences))
    links = {words[row] for row in np.flatnonzero(function_words(corpus, vocabulary, executor))}
    counts = Counter(
        tuple(s[at : at + n])
        for s in sentences
        for n in range(1, 5)
        for at in range(len(s) - n + 1)
    )

    def is_term(run):
        kept = [at for at, word in enumerate(run) if word not in links or at in (0, len(run) - 1)]
        weakest = min(
            math.log(counts[run] * size / counts[run[: last + 1]] / counts[run[first:]])
            for last, first in zip(kept, kept[1:], strict=False)  # noqa: RUF007
        )
        needed = 0.3 + 0.7 / 3 * ((run[0] in links) + (run[-1] in links))
        return run[0] != run[-1] and weakest / math.log(size / counts[run]) >= needed

    expected = {
        run for run, count in counts.items() if len(run) > 1 and count >= 10 and is_term(run)
    }
    terms = find_terms(corpus, vocabulary, 0.3, 10, executor)
    assert {tuple(words[row] for row in term) for term in terms} == expected
    assert ("h", "of", "the", "i") in expected


def test_a_common_word_is_a_function_word_unless_it_comes_in_clusters(executor):
    random = np.random.default_rng(0)
    tokens = np.array([f"w{word}" for word in random.integers(3000, size=20_000)], object)
    tokens[::2] = "of"
    tokens[1::100] = "even"
    tokens[5003:5403:2] = "clustered"
    corpus = encode_corpus([tokens.tolist()], TextSettings(), executor)
    vocabulary = build_vocabulary(corpus, 1, executor)
    found = dict(
        zip(vocabulary.words.strings(), function_words(corpus, vocabulary, executor), strict=True)
    )
    assert (found["of"], found["even"], found["clustered"]) == (True, True, False)


def test_punctuation_numbers_and_stop_words_end_no_phrase(lines, tmp_path):
    texts = [*lines, *["Paris, France", "x-ray tube", "Chapter 7", "St. Louis", "ad hoc"] * 20]
    options = {"phrases": True, "stop_words": ["ad"]}
    assert phrases_of(texts, **options) == {"x-ray_tube", "st_louis"}
    encoded = gibbsvec.corpus.encode(texts, tmp_path / "corpus.arrow")
    assert phrases_of(encoded, **options) == {"x-ray_tube", "st_louis"}


def test_the_threshold_chooses_and_turns_phrases_on(lines):
    texts = [*lines, *["cold war", "cold", "war", "hong kong"] * 20]
    assert phrases_of(texts, phrase_threshold=0.5) == {"cold_war", "hong_kong"}
    assert phrases_of(texts, phrase_threshold=0.9) == {"hong_kong"}


def test_listed_phrases_come_first_and_need_no_score(lines, tmp_path, caplog):
    texts = [*lines, *["W1 w2 w3 w4 w5 is 5", "hong kong bay"] * 20, "rare pair"]
    (tmp_path / "own.txt").write_text("W1 w2 w3 w4 w5\nkong_bay\nis 5\nrare pair\n")
    own = {"w1_w2_w3_w4_w5", "kong_bay", "is_5"}
    assert phrases_of(texts, phrase_list=tmp_path / "own.txt", phrases=True) == own
    assert (
        "1 of the 4 entries of --phrase-list occur fewer than 5 times, first 'rare pair'"
        in caplog.text
    )
    model = gibbsvec.train(texts, dim=2, phrase_list=["is 5"])
    assert model.tokenize(["Hong Kong is 5"]) == [["hong", "kong", "is_5"]]


def test_the_terms_of_real_text_are_found_again_in_it(shared_data):
    path = shared_data / "corpora" / "state-of-the-union.parquet"
    model = gibbsvec.train(path, dim=2, phrases=True, species="words")
    terms = ["civil_rights", "cold_war", "secretary_of_state", "united_states", "new_york"]
    assert not any(word in model for word in ("has_been", "have_been", "of_the", "more_than"))
    texts = gibbsvec.corpus.read_table(path)["text"].to_pylist()
    found = Counter(word for text in model.tokenize(texts) for word in text)
    assert [found[term] for term in terms] == [model.counts[model.row(term)] for term in terms]
