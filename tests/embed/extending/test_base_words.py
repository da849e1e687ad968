"""How new text is read for a base, and what is refused."""

import datetime

import numpy as np
import pytest

import gibbsvec
from gibbsvec.runtime.errors import InputError


def with_words(base, *words):
    """The base as outside vectors, with more words."""
    added = np.random.default_rng(0).normal(size=(len(words), base.dim))
    return gibbsvec.load(([*base.words, *words], np.vstack([base.vectors, added])))


def moved(model, base):
    return {word for word in base if (model[word] != base[word]).any()}


def test_cased_vectors_are_matched_as_written_and_then_in_any_case(base, text):
    cased = with_words(base, "Paris", "US", "us", "Rome", "rome")
    model = gibbsvec.train([*text, *["The PARIS of US and rome, Lyon or lyon"] * 3], base=cased)
    assert moved(model, cased) - set(base) == {"Paris", "US", "rome"}
    assert set(model) - set(cased) == {"zebra", "quilt", "lyon"}
    kept = gibbsvec.train([*text, *["The Lyon"] * 5], base=cased, keep_case=True)
    assert set(kept) - set(cased) == {"zebra", "quilt", "Lyon"}


def test_a_base_decides_where_words_end(base, text):
    other = with_words(base, "e-mail", "Only", "我们", "我", "new_york")
    more = [*text, "the e-mail-only of 我们 and a new york"]
    assert moved(gibbsvec.train(more, base=other), other) - set(base) == {"e-mail", "Only", "我们"}
    assert "new_york" in moved(gibbsvec.train(more, base=other, phrases=True), other)


def test_our_text_settings_and_phrases_carry_over(write, themes, text):
    first = [*write(themes, 50), *["The New York of e-mail"] * 20]
    options = {"keep_case": True, "split_compounds": True, "stop_words": ["of"], "window": 3}
    base = gibbsvec.train(first, dim=8, phrase_list=["New York"], max_words=60, **options)
    model = gibbsvec.train([*text, "The New York", *["a Well-known"] * 5], base=base)
    assert set(model) - set(base) == {"zebra", "quilt", "Well", "known"}
    assert "New_York" in moved(model, base)
    assert (model.row("New York"), model.settings["window"]) == (base.row("New York"), 3)
    with pytest.raises(InputError, match="keep_case=True"):
        gibbsvec.train(text, base=base, keep_case=False)


def test_limits_on_words_apply_to_the_new_ones(base, text):
    assert len(gibbsvec.train(text, base=base, max_words=len(base) + 1)) == len(base) + 1
    model = gibbsvec.train(text, base=base, min_count=1000)
    assert model.words == base.words
    assert moved(model, base)
    model = gibbsvec.train(text, base=base, stop_words=["zebra", "the"])
    assert model.words == [*base.words, "quilt"]
    assert "the" not in moved(model, base)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 8}, "the base has dim=12"),
        ({"keep_case": True}, "drop --keep-case"),
        ({"pretokenized": True}, "drop --pretokenized"),
        ({"split_compounds": True}, "drop --split-compounds"),
        ({"preset": "paper"}, "cannot add to a --base"),
        ({"max_words": 10}, "all 40 words of the base are kept"),
    ],
)
def test_options_that_contradict_the_base_are_refused(base, text, options, message):
    with pytest.raises(InputError, match=message):
        gibbsvec.train(text, base=base, **options)


def test_a_base_of_given_tokens_needs_them_again(write, themes, text):
    base = gibbsvec.train(write(themes, 50), dim=8, tokenizer=str.split)
    with pytest.raises(InputError, match="give the same --tokenizer"):
        gibbsvec.train(text, base=base)
    for how in ({"tokenizer": str.split}, {"pretokenized": True}):
        assert "zebra" in gibbsvec.train(text, base=base, **how).words


@pytest.mark.parametrize(("n_shared", "n_foreign"), [(0, 50), (9, 0), (40, 500)])
def test_too_little_in_common_is_refused(base, n_shared, n_foreign):
    words = base.words[:n_shared] + ["кошка", "собака"] * (n_foreign // 2)
    with pytest.raises(InputError, match=f"shares too few words with the text: {n_shared},"):
        gibbsvec.train([" ".join(words)], base=base)


def test_a_pickled_base_needs_trust(base, text, tmp_path):
    keyed = base.to_gensim()
    keyed.made_on = datetime.date(2020, 1, 1)  # plain vectors would open without running code
    keyed.save(str(tmp_path / "base.kv"))
    with pytest.raises(InputError, match="trust"):
        gibbsvec.train(text, base=tmp_path / "base.kv")
    assert "zebra" in gibbsvec.train(text, base=tmp_path / "base.kv", trust_pickle=True).words
