"""Tables as corpora."""

import json

import pandas as pd
import pytest

from gibbsvec.runtime.errors import InputError


def lines(*values):
    return "".join(json.dumps({"text": value}) + "\n" for value in values)


def test_json_as_pandas_writes_it_by_default(read):
    pd.DataFrame({"text": ["first line\nnext line", "a boat"]}).to_json("t.json")
    assert read("t.json").texts == ["first line next line", "a boat"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([None, ["New York ", "c++"], [], ["b", None]], {1: ["new york", "c++"], 3: ["b"]}),
        ([[10, 2], None, [2**53 + 1]], {0: ["10", "2"], 2: ["9007199254740993"]}),
    ],
)
def test_a_list_is_tokens(write, read, cells, expected):
    frame = pd.DataFrame({"text": cells, "n": range(len(cells))})
    frame.to_parquet("t.parquet", row_group_size=1)
    write({"t.jsonl": lines(*cells)})
    for source in (frame, "t.parquet", "t.jsonl"):
        found = read(source, columns=None, ids=isinstance(cells[-1][0], int))
        assert found.documents == expected
        assert found.text.given_tokens


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([{"en": "a"}], r"--text-column text\.KEY"),
        (["a text", ["a", "list"]], "mixes"),
        ([[{"role": "user"}]], "not of words or ids"),
        ([[["a", "b"], ["c"]]], "not of words or ids"),
        ([[0.25, -1.5]], "not of words or ids"),
        ([["How are you today?", "Fine, thank you very much."]], "not of words or ids"),
    ],
)
def test_other_values_are_refused(write, read, cells, message):
    write({"t.jsonl": lines(*cells)})
    with pytest.raises(InputError, match=message):
        read("t.jsonl")


def test_keys_inside_objects(write, read):
    write({"t.jsonl": '{"a": {"en": "one", "year": 1}, "tags": ["x"]}'})
    found = read("t.jsonl", text_column="a.en", columns=None)
    assert (found.texts, found.metadata) == (["one"], {0: {"a.year": "1", "file": "t.jsonl"}})


def test_rows_without_the_key_are_counted(write, read, caplog):
    write({"t.jsonl": '{"text": "a b"}\n{"body": "c"}\n{"title": "d"}\n'})
    assert read("t.jsonl").texts == ["a b"]
    assert "2 of 3 documents, as where a row's 'text' is missing" in caplog.text
    with pytest.raises(InputError, match="no column 'words'"):
        read("t.jsonl", text_column="words")


def test_a_text_column_is_never_ignored(write, read):
    write({"t.jsonlines": lines("a"), "j.txt": lines("a"), "c.txt": "id\ttext\n1\ta\n"})
    for name in ("t.jsonlines", "j.txt", "c.txt"):
        assert read(name, text_column="text").words == ["a"]
    write({"prose.txt": "Only prose.", "page.html": "<p>Prose."})
    for corpus in ("prose.txt", "page.html", ["a text"]):
        with pytest.raises(InputError, match=r"no column 'text'|has no table"):
            read(corpus, text_column="text")
