import json
import re

import numpy as np
import pyarrow as pa
import pytest

import gibbsvec
from gibbsvec.corpus.read import shard_texts

SMALL = {"dim": 12, "resamples": 50}


def changed(table, by, **options):
    return [change.word for change in gibbsvec.drift(table, by, **SMALL | options).changed]


@pytest.fixture(scope="module")
def result(eras):
    return gibbsvec.drift(eras, "year", passages=1, **SMALL)


def test_a_planted_change_is_found_and_described(result):
    assert result.slices == {"1960 to 1999": 12800, "2000 to 2039": 12800}
    assert len(result.words) > 170
    mouse, *others = result.changed
    assert len(others) <= 1
    assert mouse.word == "mouse"
    assert mouse.change > mouse.low > 0.4 > 0.05 > mouse.expected
    for use, topic, late in zip(mouse.uses, ("t1w", "t2w"), (False, True), strict=True):
        assert all(word.startswith(topic) for word in use.neighbours)
        [passage] = use.passages
        assert (int(passage.metadata["year"]) >= 2000) == late
        assert passage.text.count(topic) >= 4
    assert result.to_table().column("word")[0].as_py() == "mouse"


def test_a_word_that_only_became_rarer_has_not_changed(result):
    [fading] = [change for change in result.words if change.word == "fading"]
    assert abs(fading.change) < 0.05
    assert fading.q > 0.3


def test_shuffled_labels_give_nothing(eras):
    random = np.random.default_rng(0)
    tables = [eras.set_column(1, "year", pa.array(random.permutation(80))) for _ in range(4)]
    assert [changed(table, "year") for table in tables] == [[]] * 4


def test_threads_do_not_change_the_result(eras, result):
    assert gibbsvec.drift(eras, "year", passages=1, threads=1, **SMALL) == result


def test_a_habit_of_two_authors_is_not_their_sides(authors):
    by_default = gibbsvec.drift(authors, "side", **SMALL)
    assert (by_default.block, by_default.blocks, by_default.changed) == ("author", 10, [])
    assert by_default == gibbsvec.drift(authors, "side", block="author", **SMALL)
    assert changed(authors, "side", block="None")[0] == "pet"


def test_a_word_is_compared_in_the_slices_that_hold_it(eras):
    texts = eras["text"].to_pylist()
    texts[60:] = [text.replace("mouse", "t2w0") for text in texts[60:]]
    table = eras.set_column(0, "text", pa.array(texts))
    mouse = gibbsvec.drift(table, "year", cuts=[2000, 2020], **SMALL).changed[0]
    assert [bool(use.neighbours) for use in mouse.uses] == [True, True, False]


def test_a_word_seen_twenty_times_does_not_outrank_a_common_one(eras):
    """Both move from one topic to another."""
    texts = eras["text"].to_pylist()
    for at in range(0, 80, 2):
        topic = 5 + (at >= 40)
        texts[at] += f"\nt{topic}w1 t{topic}w2 t{topic}w3 scarce t{topic}w4 t{topic}w5 t{topic}w6"
    assert changed(eras.set_column(0, "text", pa.array(texts)), "year")[:2] == ["mouse", "scarce"]


def test_two_long_texts_are_compared_by_their_stretches(eras):
    texts = eras["text"].to_pylist()
    table = pa.table({"text": ["\n".join(texts[:40]), "\n".join(texts[40:])], "book": ["a", "b"]})
    result = gibbsvec.drift(table, "book", **SMALL)
    assert (result.blocks, result.unit) == (32, "stretches of text")
    assert result.changed[0].word == "mouse"


def test_only_is_like_leaving_the_other_documents_out(eras, monkeypatch):
    """Documents span shards, and a comma must still part a phrase."""
    monkeypatch.setattr(shard_texts, "SHARD_BYTES", 5000)
    monkeypatch.setattr(shard_texts, "MARGIN_BYTES", 100)
    texts = [text + "\nt5w1 big, cat t5w2\nt6w1 big cat t6w2" for text in eras["text"].to_pylist()]
    kinds = ["other" if at % 8 < 5 else "early" if at < 40 else "late" for at in range(80)]
    table = pa.table({"text": texts, "kind": kinds})
    options = SMALL | {"subsample": 0, "min_slice_count": 10, "phrase_list": ["big cat"]}
    chosen = gibbsvec.drift(table, "kind", only=["Early", "late"], passages=1, **options)
    alone = gibbsvec.drift(table.filter([it != "other" for it in kinds]), "kind", **options)
    found, expected = ({it.word: it.change for it in one.words} for one in (chosen, alone))
    assert found == pytest.approx(expected, abs=0.01)
    assert {"big", "big_cat"} <= found.keys()
    for use in chosen.changed[0].uses:
        [passage] = use.passages
        assert kinds[passage.document] == use.slice
        assert passage.text in texts[passage.document]


def test_a_base_serves_a_small_corpus(eras, base):
    small = eras[28:52]
    [mouse] = gibbsvec.drift(small, "year", base=base, min_slice_count=10).changed
    assert mouse.word == "mouse"
    assert [use.neighbours[0][:3] for use in mouse.uses] == ["t1w", "t2w"]


@pytest.mark.parametrize(
    ("by", "options", "message"),
    [
        ("yaer", {}, "'text', 'year', 'half'"),
        ("year", {"block": "half"}, r"2 values of 'half' can be dealt .* too few ways \(1\)"),
        ("year", {"block": "half", "unit": "line"}, "only one of --block and --unit"),
        ("year", {"min_slice_count": 1000}, "lower --min-slice-count"),
        ("year", {"fdr": 0.001}, "needs --resamples 1000"),
        ("year", {"only": [1960, 1066]}, "never holds '1066'; its values include 1960, 1961"),
        ("year", {"fdr": 5}, "--fdr must be"),
    ],
)
def test_unusable_requests_are_named(eras, by, options, message):
    table = eras.append_column("half", pa.array(np.arange(80) < 40))
    with pytest.raises(gibbsvec.InputError, match=message):
        gibbsvec.drift(table, by, dim=12, **options)


def test_the_command_reads_a_folder_with_metadata(eras, tmp_path, command):
    (tmp_path / "texts").mkdir()
    rows = ["file,era"]
    for text, year in zip(*eras.to_pydict().values(), strict=True):
        (tmp_path / "texts" / f"{year}.txt").write_text(text)
        rows.insert(1, f"{year}.txt,{'$early^' if year < 2000 else '[late$]'}")
    (tmp_path / "about.csv").write_text("\n".join(rows))
    words = ("drift", "texts", "--metadata", "about.csv", "--by", "era", "--dim", 12)
    table = command(*words, "--passages", 1, "--plot", "drift.svg")
    assert "era [late$]: 12,800 words" in table
    assert "\nmouse: change" in table
    assert re.search(r"\(19\d\d.txt, document \d+, era: \$early\^\)", table)
    assert "mouse" in (tmp_path / "drift.svg").read_text(encoding="utf-8")
    assert json.loads(command(*words, "--json"))["words"][0]["word"] == "mouse"


def test_the_addresses_in_six_periods(shared_data):
    corpus = shared_data / "corpora/state-of-the-union.parquet"
    result = gibbsvec.drift(corpus, "year", slices=6, top=5, dim=100)
    words = [change.word for change in result.changed]
    assert {"care", "energy"} <= set(words)
    assert not {"the", "of"} & set(words)
    assert len(words) < 0.15 * len(result.words)
    for change in result.changed[:5]:  # none rests on a few uses in two periods
        assert sum(use.count >= 20 for use in change.uses) > 2
