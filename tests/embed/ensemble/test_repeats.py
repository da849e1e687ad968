import random
from collections import Counter
from statistics import median_low

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gibbsvec
from gibbsvec.embed.ensemble import repeated_keys
from gibbsvec.embed.ensemble.repeated_keys import copies, find_repeated, tally
from gibbsvec.embed.ensemble.repeats import SPAN_TOKENS


def slow_copies(documents):
    """Of each sentence."""
    sentences = Counter(tuple(sentence) for document in documents for sentence in document)
    flat = [[word for sentence in document for word in sentence] for document in documents]
    spans = [
        [tuple(words[at : at + SPAN_TOKENS]) for at in range(len(words) - SPAN_TOKENS + 1)]
        for words in flat
    ]
    totals = Counter(span for own in spans for span in own)
    for document, own in zip(documents, spans, strict=True):
        first = 0
        for sentence in document:
            tokens = [
                max((totals[s] for s in own[max(at - SPAN_TOKENS + 1, 0) : at + 1]), default=1)
                for at in range(first, first + len(sentence))
            ]
            yield max(median_low(tokens), sentences[tuple(sentence)])
            first += len(sentence)


@pytest.mark.parametrize("seed", range(3))
def test_weights_are_those_of_a_slow_count(prepared, read_back, seed):
    generator = random.Random(seed)
    source = [f"w{generator.randrange(40)}" for _ in range(150)]

    def quoted():
        first = generator.randrange(len(source))
        fresh = [f"w{generator.randrange(40)}" for _ in range(generator.randrange(8))]
        return fresh + source[first : first + generator.randrange(1, 16)]

    documents = [[quoted() for _ in range(generator.randrange(4))] for _ in range(80)]
    texts = ["\n".join(map(" ".join, document)) for document in documents]
    expected = 1 / np.array(list(slow_copies(documents)))
    assert len(set(expected)) > 3
    assert_allclose(read_back(prepared(texts, energy="repeats"))[1], expected / expected.mean())


def test_retweets_weigh_as_one_and_a_stock_phrase_changes_nothing(prepared, read_back):
    retweets = [f"RT user{n}: the river has burst its banks again" for n in range(50)]
    stock = [" ".join(f"w{n}x{k}" for k in range(9)) + " at the end of the day" for n in range(5)]
    _, weights = read_back(prepared([*retweets, *stock, "said once"], energy="repeats"))
    assert_allclose(weights / weights[-1], [1 / 50] * 50 + [1] * 6)


def test_a_signature_does_not_make_its_words_alike(topic_sentences):
    signature = "violin boat bread piano lake soup drum"
    posts = [f"{text}\nfrom n{n} {signature} zork" for n, text in enumerate(topic_sentences)]
    plain, weighed = (gibbsvec.train(posts, dim=8, energy=e) for e in ("constant", "repeats"))
    assert "zork" in plain.words
    assert "zork" not in weighed.words
    once = gibbsvec.train([*topic_sentences, signature], dim=8)
    expected, found, spoilt = (m["violin"] @ m["flute"] for m in (once, weighed, plain))
    assert abs(found - expected) < abs(spoilt - expected) / 3


@pytest.mark.parametrize("entries_in_task", [20, 700, 10**6])
def test_keys_are_counted_however_little_a_task_holds(executor, monkeypatch, entries_in_task):
    monkeypatch.setattr(repeated_keys, "_ENTRIES_IN_TASK", entries_in_task)
    generator = np.random.default_rng(0)
    keys = np.append(
        generator.integers(2**64, size=1000, dtype=np.uint64), np.uint64([0, 2**64 - 1])
    )
    parts = [generator.choice(keys, size) for size in (0, 1, 500, *[40] * 20)] + [keys[-2:]] * 2
    totals = Counter(np.concatenate(parts).tolist())
    tables = find_repeated("", executor.keep("", tally, [(part,) for part in parts]), executor)
    found = executor.collect("", copies, zip(tables, parts, strict=True))
    for part, counts in zip(parts, found, strict=True):
        assert counts.tolist() == [totals[key] for key in part.tolist()]


def test_a_huge_count_does_not_spill_into_its_key(executor):
    hashes = np.full(2**20, 5 << 40, np.uint64)
    tables = find_repeated("", executor.keep("", tally, [(hashes,)] * 2), executor)
    assert_array_equal(next(executor.collect("", copies, [(tables[0], hashes[:1])])), [2**20 - 1])
