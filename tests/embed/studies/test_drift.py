import json

import numpy as np
import pyarrow as pa
import pytest

import gibbsvec

SMALL = {"dim": 12, "resamples": 50}
YEARS = list(range(1980, 2020))


@pytest.fixture(scope="module")
def texts(write_documents):
    """From 2000, `mouse` moves from topic 1 to topic 2."""
    return [
        text.replace("t1w0" if year < 2000 else "t2w0", "mouse")
        for year, text in zip(YEARS, write_documents(40, 0), strict=True)
    ]


@pytest.fixture(scope="module")
def result(texts):
    return gibbsvec.drift(pa.table({"text": texts, "year": YEARS}), "year", passages=1, **SMALL)


def test_a_planted_change_is_found_and_described(result):
    assert result.slices == {"1980 to 1999": 9600, "2000 to 2019": 9600}
    assert len(result.words) > 170
    assert 1 <= len(result.changed) <= 2
    mouse = result.changed[0]
    assert mouse.word == "mouse"
    assert mouse.change > 5 * mouse.expected
    for use, topic, documents in zip(
        mouse.uses, ("t1w", "t2w"), (range(20), range(20, 40)), strict=True
    ):
        assert all(word.startswith(topic) for word in use.neighbours)
        [passage] = use.passages
        assert passage.document in documents
        assert passage.text.count(topic) >= 4
    assert result.to_table().column("word")[0].as_py() == "mouse"


def test_shuffled_labels_give_next_to_nothing(texts):
    random = np.random.default_rng(0)
    tables = [pa.table({"text": texts, "year": random.permutation(YEARS)}) for _ in range(3)]
    assert sum(len(gibbsvec.drift(table, "year", **SMALL).changed) for table in tables) <= 1


def test_blocks_keep_an_authors_habit_from_counting_as_change(write_documents):
    authors = np.arange(120) // 15
    texts = [
        text.replace("t1w0" if author else "t2w0", "pet")
        + "\nt2w1 t2w2 pet t2w3" * 5 * (not author)
        for author, text in zip(authors, write_documents(120, 0, 20), strict=True)
    ]
    table = pa.table({"text": texts, "author": authors, "side": authors < 4})
    by_document = gibbsvec.drift(table, "side", **SMALL)
    by_author = gibbsvec.drift(table, "side", block="author", **SMALL)
    assert by_document.changed[0].word == "pet"
    assert by_author.blocks == 8
    assert "pet" not in [change.word for change in by_author.changed]


def test_a_word_is_compared_in_the_slices_that_hold_it(texts):
    texts = [*texts[:30], *(text.replace("mouse", "t2w0") for text in texts[30:])]
    result = gibbsvec.drift(
        pa.table({"text": texts, "year": YEARS}),
        "year",
        cuts=[2000, 2010],
        min_slice_count=15,
        **SMALL,
    )
    assert result.changed[0].word == "mouse"
    assert [bool(use.neighbours) for use in result.changed[0].uses] == [True, True, False]


@pytest.mark.parametrize(
    ("by", "options", "message"),
    [
        ("yaer", {}, "'text', 'year', 'half'"),
        ("year", {"block": "half"}, r"2 blocks can be dealt .* too few ways \(1\)"),
        ("year", {"min_slice_count": 1000}, "lower --min-slice-count"),
        ("year", {"fdr": 0.001}, "needs --resamples 1000"),
        ("year", {"fdr": 5}, "--fdr must be"),
    ],
)
def test_unusable_requests_are_named(texts, by, options, message):
    table = pa.table({"text": texts, "year": YEARS, "half": [year < 2000 for year in YEARS]})
    with pytest.raises(gibbsvec.InputError, match=message):
        gibbsvec.drift(table, by, **options)


def test_the_command_reads_a_folder_with_metadata(texts, tmp_path, run_cli):
    (tmp_path / "texts").mkdir()
    rows = ["file,era"]
    for year, text in zip(YEARS, texts, strict=True):
        (tmp_path / "texts" / f"{year}.txt").write_text(text)
        rows.insert(1, f"{year}.txt,{'$early^' if year < 2000 else '[late$]'}")
    (tmp_path / "about.csv").write_text("\n".join(rows))
    command = ("drift", "texts", "--metadata", "about.csv", "--by", "era", "--dim", 12)
    table = run_cli(*command, "--passages", 1, "--plot", "drift.svg", cwd=tmp_path).stdout
    assert "era [late$]: 9,600 words" in table
    assert "\nmouse: distance" in table
    assert ".txt, document " in table
    assert "mouse" in (tmp_path / "drift.svg").read_text(encoding="utf-8")
    assert (
        json.loads(run_cli(*command, "--json", cwd=tmp_path).stdout)["words"][0]["word"] == "mouse"
    )


def test_a_planted_change_is_found_in_real_speeches(shared_data):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(shared_data / "corpora/state-of-the-union.parquet")[-60:]
    sides = np.arange(len(table)) % 2
    texts = [
        text.replace(" budget ", " peace ") if side else text
        for side, text in zip(sides, table["text"].to_pylist(), strict=True)
    ]
    result = gibbsvec.drift(pa.table({"text": texts, "side": sides}), "side", dim=100, resamples=30)
    assert result.changed[0].word == "peace"
    assert len(result.changed) < 10
