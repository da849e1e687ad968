import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.corpus.known.matching import Matcher
from gibbsvec.corpus.known.texts import count_words, find_tokens, split_texts
from gibbsvec.corpus.known.words import KnownWords
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.text.cutting import from_the_left
from gibbsvec.runtime.errors import InputError

WORDS = ["the", "new", "new_york", "covid-19", "café", "ışık", "北京", "a_b_a", "c++"]
PARTS = [
    "The ",
    "New York ",
    "COVID-19",
    "-",
    " ",
    "Cafe\u0301 ",
    "IŞIK",
    "北京",
    "我",
    "a b ",
    ". ",
]
TEXTS = st.lists(st.lists(st.sampled_from([*PARTS, "\n", "😀", "ﬁn "]), max_size=30).map("".join))
VOCABULARIES = [
    KnownWords(WORDS),
    KnownWords(WORDS, TextSettings(stop_words=["a"]), has_phrases=True),
    KnownWords(WORDS, TextSettings(given_tokens=True)),
]
MATCHERS = st.sampled_from(VOCABULARIES).map(Matcher)


def split(text, words, settings=None, **options):
    return " ".join(*split_texts([text], Matcher(KnownWords(words, settings, **options))))


def quoted(text, matcher):
    return [text[start:end] for start, end in find_tokens([text], matcher, locate=True).spans]


def test_outside_vectors_use_the_words_that_they_have():
    words = ["e-mail", "covid-19", "我们", "Apple", "apple", "NASA", "3.5", "Don’t", ","]
    assert split("E-mail我们, COVID-19-free Apple apple APPLE nasa 3.5 3.7 don't 们", words) == (
        "e-mail 我们 covid-19 free Apple apple Apple NASA 3.5 3.7 Don’t 们"
    )


def test_only_a_compound_that_is_no_word_is_cut_and_no_number_or_address_is():
    text = "same-sex well-known #news 3.5-inch 1,000 https://a.org/b-c www.a.org a-b@c.org"
    assert split(text, ["same-sex", "a", "1"], TextSettings()) == (
        "same-sex well known news 3.5 inch 1,000 https://a.org/b-c www.a.org a-b@c.org"
    )


def test_the_longest_phrase_is_joined_unless_punctuation_parts_it():
    words = ["new_york", "new_york_city", "state_of_mind", "port-au-prince_bay"]
    text = "New York City, New York. New, York state of mind Port-au-Prince Bay of"
    assert split(text, words, TextSettings(stop_words=["of"]), has_phrases=True) == (
        "new_york_city new_york new york state_of_mind port-au-prince_bay"
    )


def test_a_callers_words_are_found_in_long_lines_and_across_spaces():
    given_tokens = TextSettings(given_tokens=True)
    assert split("北京" * 300, ["北京"], given_tokens) == " ".join(["北京"] * 300)
    matcher = Matcher(KnownWords(["hà nội"], given_tokens))
    assert split_texts(["Ở Hà Nội."], matcher) == [["ở", "hà nội"]]


def test_a_tokenizer_or_token_lists_replace_our_rules():
    matcher = Matcher(KnownWords(["a/b", "c"]))
    assert split_texts(["A/b c-c"], matcher, str.split) == [["a/b", "c-c"]]
    assert count_words([["A/b", "c", "c"], []], matcher).known.toarray().tolist() == [
        [1, 2],
        [0, 0],
    ]
    with pytest.raises(InputError, match="located"):
        find_tokens([["c"]], matcher, locate=True)
    with pytest.raises(InputError, match="list of strings"):
        count_words([["c"], "c"], matcher)


def test_tokens_are_quoted_as_written():
    text = "Ünë ﬁn COVID-19-Free, New\u00a0York; a exam-\nple İz"
    settings = TextSettings(stop_words=["a"], unwrap=True)
    assert quoted(text, Matcher(KnownWords(WORDS, settings, has_phrases=True))) == (
        ["Ünë", "ﬁn", "COVID-19", "Free", "New\u00a0York", "exam-\nple", "İz"]
    )


@given(TEXTS, MATCHERS)
def test_counts_spans_and_single_look_ups_agree_with_the_words(texts, matcher):
    words, counts = split_texts(texts, matcher), count_words(texts, matcher)
    found, known = find_tokens(texts, matcher, locate=True), matcher.known
    names = np.array(WORDS + counts.unknown_words)
    assert counts.known.has_canonical_format
    assert not any(known.row(word) is not None for word in counts.unknown_words)
    table = np.hstack([counts.known.toarray(), counts.unknown.toarray()])
    for text, own, row, (first, last) in zip(
        texts, words, table, pairwise(found.starts), strict=True
    ):
        assert dict(zip(names[row > 0], row[row > 0], strict=True)) == Counter(own)
        for word, (start, end) in zip(own, found.spans[first:last], strict=True):
            row = known.row(text[start:end])
            assert word == (known.normalize(text[start:end]) if row is None else WORDS[row])


@pytest.mark.parametrize("known", VOCABULARIES)
def test_shards_and_threads_change_nothing(block_bytes, known):
    random = np.random.default_rng(0)
    lines = ["".join(random.choice(PARTS, 3)) + "\n" for _ in range(300)]
    texts, matcher = ["", "".join(lines), "".join(lines[::-1]), *lines[:40], ""], Matcher(known)

    def read():
        counts = count_words(texts, matcher, threads=3)
        by_word = dict(zip(counts.unknown_words, counts.unknown.toarray().T.tolist(), strict=True))
        spans = find_tokens(texts, matcher, threads=3, locate=True).spans.tolist()
        return counts.known.toarray().tolist(), by_word, split_texts(texts, matcher), spans

    whole = read()
    with block_bytes(300, margin=100):
        assert read() == whole


def test_a_matcher_survives_pickling():
    matcher = pickle.loads(pickle.dumps(Matcher(VOCABULARIES[2])))
    assert split_texts(["(C++)我北京"], matcher) == [["c++", "我", "北京"]]


def test_no_texts():
    assert count_words([], Matcher(KnownWords(WORDS))).known.shape == (0, len(WORDS))


@given(st.lists(st.integers(1, 4), max_size=40))
def test_steps_are_taken_from_the_left(lengths):
    lengths = [min(length, len(lengths) - at) for at, length in enumerate(lengths)]
    stops = [0]
    while stops[-1] < len(lengths):
        stops.append(stops[-1] + lengths[stops[-1]])
    assert from_the_left(np.array(lengths, np.int64)).tolist() == stops[:-1]
