from collections import Counter

import pytest

import gibbsvec

TEXTS = [
    *["COVID-19 is a same-sex matter. See #news at https://a.org"] * 3,
    "A COVID-19-related well-known #matter, at 3.5-inch https://b.org/matter",
    "It is well known. Related 3.5 is 3.7",
]


def counts(model):
    return dict(zip(model.words, model.counts.tolist(), strict=True))


def test_a_rare_compound_counts_for_its_parts_as_it_does_in_new_text(block_bytes):
    with block_bytes(40):
        model = gibbsvec.train(TEXTS, dim=2, min_count=2, threads=2)
    assert counts(model) == {
        **{"is": 5, "covid-19": 4, "a": 4, "matter": 4, "at": 4, "same-sex": 3, "see": 3},
        **{"#news": 3, "https://a.org": 3, "related": 2, "well": 2, "known": 2, "3.5": 2},
    }
    in_new_text = Counter(word for text in model.tokenize(TEXTS) for word in text if word in model)
    assert in_new_text == counts(model)


def test_a_compound_past_max_words_counts_for_its_parts():
    model = gibbsvec.train(["a b a b a b a-b a-b c c c"], dim=2, min_count=1, max_words=3)
    assert counts(model) == {"a": 5, "b": 5, "c": 3}


@pytest.mark.parametrize("options", [{"pretokenized": True}, {"tokenizer": str.split}])
def test_the_callers_tokens_are_never_cut(options):
    assert counts(gibbsvec.train(["a b a b a-b"], dim=2, min_count=2, **options)) == {
        "a": 2,
        "b": 2,
    }
