"""Comparisons whose right outcome is known, with features that should pass or should fail."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import spearmanr

pytest.importorskip("torch")

from gibbsvec import TextVectorizer
from gibbsvec.analysis import compare, load_probe, load_task, pair_features

RANDOM = np.random.default_rng(0)
WORDS = [
    f"w{first}{second}" for first in "abcdefghijklmnopqrst" for second in "abcdefghijklmnopqrst"
]
VECTORS = RANDOM.normal(size=(len(WORDS), 4)).astype(np.float32)
FAMILIES = {"meaningful": (WORDS, VECTORS), "random": "random"}


def rows_by_family(comparison):
    return {row["family"]: row for row in comparison.results.to_pylist()}


@pytest.fixture(scope="module")
def rated():
    """Twenty labels a word, nine in ten of which follow its vector."""
    agrees = RANDOM.random((len(WORDS), 20)) < 0.9
    labels = np.where(agrees == (VECTORS[:, :1] > 0), "up", "down")
    return pa.table({"utterance": np.repeat(WORDS, 20), "meaning": labels.ravel()})


def test_memorising_scores_only_on_known_texts(rated):
    comparison = compare(rated, FAMILIES, probes="ridge")
    good, random = rows_by_family(comparison).values()
    assert good["tested_on"] == "new" and good["lookup"] == good["baseline"] < 0.6
    assert random["low"] < 0.5 < random["high"] < good["low"]
    assert random["difference_high"] < -0.1 and good["difference"] == 0
    assert random["extra_bits_low"] > 0.2 and good["cross_entropy"] < 0.7
    assert random["known_accuracy"] > 0.8 and random["known_lookup"] > 0.88
    assert "Agreement between labels of one text: 8" in str(comparison)
    sizes, values = zip(*comparison.families["meaningful"].scores.curve, strict=True)
    assert sizes == (10, 30, 100, 280) and values[0] < values[-1] == good["accuracy"]


def test_folds_score_every_label_once(rated):
    comparison = compare(rated, FAMILIES, probes="ridge", folds=3)
    good, random = rows_by_family(comparison).values()
    assert 0.44 < random["accuracy"] < 0.56 and random["high"] - random["low"] < 0.1
    rows = comparison.predictions[: 3 * len(rated)].to_pydict()
    assert (np.bincount(rows["row"], rows["test"]) == 1).all()
    assert np.average(rows["hit"], weights=rows["test"]) == pytest.approx(good["accuracy"])


def test_senses_are_tested_on_known_words_and_the_text_says_so():
    words = np.repeat(WORDS[:30], 20)
    senses = np.char.add(words, RANDOM.choice(["1", "2"], len(words), p=[0.8, 0.2]))
    comparison = compare(pa.table({"utterance": words, "meaning": senses}), "tfidf", probes="ridge")
    (row,) = rows_by_family(comparison).values()
    assert "Tested on known texts, because most labels belong to one text" in str(comparison)
    assert row["low"] < 0.8 < row["high"] and row["lookup"] > 0.7 > 0.1 > row["baseline"]


def test_one_label_a_text_gives_a_floor_and_an_estimate_but_no_ceiling():
    table = pa.table({"utterance": WORDS, "meaning": VECTORS[:, 0] > 0})
    comparison = compare(table, FAMILIES, probes="ridge")
    good, text = rows_by_family(comparison)["meaningful"], str(comparison)
    assert good["floor"] == good["low"] > 0.85
    assert "no bound exists" in text and "–100.0%." not in text
    assert "An estimate, not a bound: a text's nearest neighbour by meaningful" in text


@pytest.fixture(scope="module")
def similarities():
    """Pairs of words, and the cosine of their vectors."""
    first, second = RANDOM.integers(len(WORDS), size=(2, 600))
    units = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    columns = {"first": np.take(WORDS, first), "second": np.take(WORDS, second)}
    return first, second, pa.table(columns | {"score": (units[first] * units[second]).sum(1)})


def test_pairs_with_numbers_are_ranked_with_no_epsilon(similarities, tmp_path):
    first, second, table = similarities
    options = {"utterance": "first,second", "meaning": "score", "probes": "ridge"}
    comparison = compare(table, FAMILIES, tmp_path / "out", **options)
    good, random = rows_by_family(comparison).values()
    assert good["metric"] == "spearman" and good["ceiling"] is None
    assert good["accuracy"] > 0.99 and good["r2"] > 0.99 and random["low"] < 0.1
    assert abs(good["control"]) < 0.1

    rows = pq.read_table(tmp_path / "out" / "predictions.parquet")[: len(table)].to_pydict()
    texts = load_task(table, utterance="first,second", meaning="score").inputs.pairs.inputs.texts
    pooled = TextVectorizer((WORDS, VECTORS)).fit(texts).transform(WORDS)
    answers = load_probe(tmp_path / "out" / "probe-1-meaningful.npz").predict(
        pair_features(pooled[first], pooled[second])
    )
    np.testing.assert_allclose(answers, rows["prediction"], atol=1e-4)
    tested = np.array(rows["test"]) > 0
    expected = spearmanr(answers[tested], np.array(table["score"])[tested]).statistic
    assert good["accuracy"] == pytest.approx(expected, abs=1e-4)


def test_a_file_gives_vectors_of_whole_pairs_or_of_their_texts(similarities, tmp_path):
    table = similarities[2]
    np.save(tmp_path / "rows.npy", np.array(table["score"])[:, None])
    pq.write_table(pa.table({"text": WORDS, "vector": VECTORS.tolist()}), tmp_path / "t.parquet")
    families = [f"features:{tmp_path / name}" for name in ("rows.npy", "t.parquet")]
    comparison = compare(table, families, utterance="first,second", meaning="score", probes="ridge")
    assert all(family.accuracy.value > 0.99 for family in comparison.families.values())


def test_a_short_scale_is_read_as_numbers_on_request():
    table = pa.table({"utterance": WORDS, "meaning": np.clip(VECTORS[:, 0].round(), -2, 2)})
    metrics = [
        compare(table, FAMILIES, probes="ridge", numbers=one).metric for one in (False, True)
    ]
    assert metrics == ["accuracy", "spearman"]
