from collections import Counter

import numpy as np
import pytest

from gibbsvec.vectors import spelling
from gibbsvec.vectors.lengths import unit_rows
from gibbsvec.vectors.spelling import LookAlikes


def test_an_unseen_word_takes_after_the_words_spelt_like_it():
    words = ["necessary", "accessory", "nectar", "river", "rivers"]
    letters = LookAlikes(words, np.eye(5, dtype=np.float32), np.full(5, 10))
    assert letters.build(["neccessary"])[0, 0] > 0.95
    assert np.linalg.norm(letters.build(["riverside"])[0, 3:]) > 0.99
    assert not letters.build(["zzqx"]).any()
    assert not letters.build([""]).any()


@pytest.mark.parametrize(
    ("typed", "row"), [("recieve", 0), ("teh", 2), ("recaive", 0), ("seperate", 4)]
)
def test_a_slip_leads_to_the_word_meant(typed, row):
    words = ["receive", "relieve", "the", "tech", "separate", "operate"]
    letters = LookAlikes(words, np.eye(6, dtype=np.float32), np.full(6, 10))
    assert letters.build([typed])[0, row] > 0.95
    assert not letters.build(["she"]).any()


def oracle_look_alike(word, words, counts, most_holders):
    def ngrams(text):
        return {f"<{text}>"[i : i + n] for n in (3, 4) for i in range(len(text) + 3 - n)}

    sets = list(map(ngrams, words))
    holders = Counter(ngram for one in sets for ngram in one)
    common = {ngram for ngram, count in holders.items() if count > most_holders}
    own, sets = ngrams(word) - common, [one - common for one in sets]
    resemblance = np.array([len(own & one) / np.sqrt(len(own) * len(one) or 1) for one in sets])
    weights = resemblance**4 * np.log1p(counts)
    weights[weights < max(np.sort(weights)[-10], 0.6**4 * weights.max())] = 0
    return unit_rows(weights[None])[0] * (resemblance[weights > 0] >= 0.3).any()


@pytest.mark.parametrize("most_holders", [200, 12])
def test_look_alikes_equal_brute_force_in_any_batches(monkeypatch, most_holders):
    rng = np.random.default_rng(0)
    spelt = sorted({"".join(rng.choice([*"abñи"], rng.integers(1, 7))) for _ in range(500)})
    words = [word for at, word in enumerate(spelt) if at % 3]
    unseen = [word for word in [*spelt[::3], "zzz"] if not set(spelling.swaps(word)) & set(words)]
    counts = 5 + rng.permutation(len(words))
    monkeypatch.setattr(spelling, "_MOST_HOLDERS", most_holders)
    letters = LookAlikes(words, np.eye(len(words), dtype=np.float32), counts)
    expected = [oracle_look_alike(word, words, counts, most_holders) for word in unseen]
    built = letters.build(unseen)
    assert built.any(axis=1).sum() > 20
    np.testing.assert_allclose(built, expected, atol=1e-5)
    monkeypatch.setattr(spelling, "_BATCH_WORDS", 7)
    assert (letters.build(unseen) == built).all()
