from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.corpus import vocabulary
from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.shard import WordList
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.corpus.word_table import WordTable
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.runtime.errors import InputError

WORDS = st.lists(st.text("abé", min_size=1, max_size=20), max_size=60)


def build(texts, min_count, threads=1):
    executor = LocalExecutor(threads)
    return build_vocabulary(encode_corpus(texts, TextSettings(), executor), min_count, executor)


@given(WORDS, WORDS)
def test_the_table_numbers_words_as_a_dict_does(added, sought):
    table, numbers = WordTable(1), {}
    expected = [numbers.setdefault(word, len(numbers)) for word in added]
    assert table.add(WordList.of(added)).tolist() == expected
    assert table.words().strings() == list(numbers)
    assert table.find(WordList.of(sought)).tolist() == [numbers.get(word, -1) for word in sought]


@pytest.mark.parametrize("branches", [2, 16])
@pytest.mark.parametrize("threads", [1, 3])
def test_counts_and_order_over_many_shards_and_partitions(
    block_bytes, monkeypatch, threads, branches
):
    monkeypatch.setattr(vocabulary, "_BRANCHES", branches)
    words = [f"w{number}é" for number in np.random.default_rng(0).zipf(1.3, 5000)]
    monkeypatch.setattr(vocabulary, "_WORDS_IN_TASK", 300)
    with block_bytes(1000):
        found = build([" ".join(words)], 2, threads)
    common = [item for item in Counter(words).items() if item[1] >= 2]
    expected = sorted(common, key=lambda item: (-item[1], item[0].encode()))
    assert list(zip(found.words.strings(), found.counts.tolist(), strict=True)) == expected
    assert found.rows(WordList.of([expected[5][0], "absent"])).tolist() == [5, -1]


def test_no_common_word_names_the_setting():
    with pytest.raises(InputError, match=r"commonest occurs 2\); lower --min-count"):
        build(["a b a"], 5)
