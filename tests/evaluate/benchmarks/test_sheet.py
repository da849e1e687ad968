"""Which columns and rows of a benchmark file are read."""

import logging

import pandas as pd
import pytest

from gibbsvec import InputError
from gibbsvec.evaluate import BENCHMARKS, load_benchmark

RATED = pd.DataFrame({"word1": ["cat", "sun", "up"], "word2": ["dog", "moon", "a"]}).assign(
    avg=[7.5, 3.25, 1.5], rating_sd=[0.5, 1.5, 0.25], sim_rank=[1, 3, 2], pos=["N", "N", "A"]
)
EXPECTED = [("cat", "dog", 7.5), ("sun", "moon", 3.25), ("up", "a", 1.5)]
PAIRS = "cat,cats\ndog,dogs\nmouse,mice\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content, name="b.csv"):
        (tmp_path / name.partition(":")[0]).write_text(content, encoding="utf-8")
        return load_benchmark(name)

    return load


@pytest.mark.parametrize(
    "columns", ["word1 word2 avg rating_sd", "sim_rank pos word1 word2 rating_sd avg"]
)
@pytest.mark.parametrize("index", [False, True])
def test_ratings_are_found_by_a_whole_name_and_reported(load, caplog, columns, index):
    with caplog.at_level(logging.INFO):
        assert load(RATED[columns.split()].to_csv(index=index)).pairs == EXPECTED
    assert "columns 'word1' and 'word2', ratings from column 'avg'" in caplog.text


@pytest.mark.parametrize(
    ("names", "choice"),
    [
        ({"avg": "human"}, "word1,word2,human"),
        ({"rating_sd": "score"}, "word1,word2,avg"),
        ({"word1": "cue", "word2": "probe"}, "Cue, probe, avg"),
        (None, "1,2,3"),
    ],
)
def test_unclear_columns_are_listed_and_can_be_named(load, names, choice):
    text = RATED.rename(columns=names or {}).to_csv(index=False, header=bool(names))
    with pytest.raises(InputError, match=r"columns begin 1 '.*6 '.*b\.csv:WORD1,WORD2,RATING"):
        load(text)
    assert load(text, f"b.csv:{choice}").pairs == EXPECTED
    assert load_benchmark("b.csv", choice.split(",")).pairs == EXPECTED


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("b.csv:word1,word2,mean", "no column 'mean'"),
        ("b.csv:1,2,9", "columns 1 to 6"),
        ("b.csv:word1", "two words and their rating"),
        ("b.xlsx", "save the benchmark as CSV"),
    ],
)
def test_wrong_choices(load, name, message):
    with pytest.raises(InputError, match=message):
        load(RATED.to_csv(index=False), name)


def test_parquet_and_json(tmp_path):
    RATED.to_parquet(tmp_path / "b.parquet")
    RATED.to_json(tmp_path / "b.jsonl", orient="records", lines=True)
    for name in ("b.parquet", "b.jsonl"):
        assert load_benchmark(tmp_path / name).pairs == EXPECTED


@pytest.mark.parametrize(
    ("above", "name"),
    [
        ("", "b.csv"),
        ("singular,plural\n", "b.csv"),
        ("singular,plural\n", "b.txt"),
        ("Plural nouns\n\nNoun,Inflected\n", "b.csv"),
        ("Einzahl,Mehrzahl\n", "b.csv:Einzahl,Mehrzahl"),
    ],
)
def test_a_header_is_not_a_pair(load, above, name):
    [relation] = load(above + PAIRS, name).relations
    assert relation.pairs == [("cat", ("cats",)), ("dog", ("dogs",)), ("mouse", ("mice",))]


def test_a_first_row_that_could_be_either_is_refused(load):
    with pytest.raises(InputError, match=r"b\.csv:foot,feet if it is one, or else :1,2"):
        load("foot,feet\n" + PAIRS)
    with pytest.raises(InputError, match="may be a header"):
        load("Plural nouns\n\n" + PAIRS.replace(",", " "), "b.txt")
    for name in ("b.csv:1,2", "b.txt"):
        assert load("foot,feet\n" + PAIRS, name).relations[0].pairs[0] == ("foot", ("feet",))


def test_four_columns_are_questions_only_if_their_header_says_so(load):
    rows = "man,woman,king,queen\nboy,girl,son,daughter\n"
    for header in ("a,b,c,d\n", "Word1,Word2,Word3,Answer\n"):
        assert load(header + rows).relations[0].size == 2
    backwards = load("d,c,b,a,notes\nqueen,king,woman,man,royal\n").relations[0]
    assert backwards.pairs == [("man", ("woman",)), ("king", ("queen",))]
    with pytest.raises(InputError, match="not clear what its columns hold"):
        load("word,answer,source,language\n" + rows)


@pytest.mark.parametrize(("language", "questions"), [("de", 95_706), ("es", 95_660)])
def test_mats(shared_data, language, questions):
    mats = load_benchmark(f"MATS-{language}")
    assert mats.name not in BENCHMARKS
    assert (len(mats.relations), len({relation.group for relation in mats.relations})) == (40, 4)
    assert sum(relation.size for relation in mats.relations) == questions
    assert all(word.split() == [word] for word in mats.words())
