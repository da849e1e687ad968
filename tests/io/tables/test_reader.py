import csv
import gzip
import json
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.io.tables import delimited, json_rows
from gibbsvec.io.tables.numbers import as_numbers
from gibbsvec.io.tables.reader import read_batches, read_table, table_columns
from gibbsvec.runtime.errors import InputError

CLEAN = "word,score\nNA,1.5\n007,\n1.0,-2\n"
EXPECTED = {"word": ["NA", "007", "1.0"], "score": [1.5, None, -2.0]}
CELLS = st.text(st.sampled_from("ab ,;|\t\"'\n\\0.") | st.characters(codec="utf-8"), min_size=1)


def saved(folder, content, name="table.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def scores(source, **options):
    return read_table(source, ["word", "score"], numeric=["score"], **options).to_pydict()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace("1.5", "1,5"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n\n,\n  \n"),
        "My words, scored,\n\n" + CLEAN,
        "My words,\n,\n" + CLEAN,
        CLEAN.replace("word,score", "WORD,Score"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("007,", "007,N/A").replace("-", "−"),
    ],
)
def test_as_people_save_it(tmp_path, content):
    path = saved(tmp_path, content)
    assert scores(path) == EXPECTED
    assert [name.lower() for name in read_table(path).column_names] == ["word", "score"]


def test_compressed_and_in_another_encoding(tmp_path):
    path = saved(tmp_path, gzip.compress(CLEAN.encode("utf-16")), "table.CSV.gz")
    assert scores(path, encoding="utf-16") == EXPECTED
    with pytest.raises(InputError, match="--encoding"):
        scores(path)


def test_tables_in_memory():
    assert scores(pd.DataFrame(EXPECTED)) == scores(pa.table(EXPECTED)) == EXPECTED
    frame = pd.DataFrame({"mixed": [1, "a", None], "kind": pd.Categorical(["x", "", None]), 3: 7})
    assert read_table(frame).to_pydict() == {
        "mixed": ["1", "a", None],
        "kind": ["x", None, None],
        "3": ["7"] * 3,
    }


@given(
    st.lists(st.tuples(CELLS, st.floats(allow_nan=False)), min_size=1, max_size=8),
    st.sampled_from([",", ";", "\t", ".jsonl", ".parquet"]),
)
def test_what_a_standard_writer_wrote_comes_back(tmp_path_factory, rows, form):
    path = tmp_path_factory.getbasetemp() / f"table{form if form[0] == '.' else '.csv'}"
    records = [{"word": word, "score": score} for word, score in rows]
    if form == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif form == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=form).writerows([("word", "score"), *rows])
    assert read_table(path, ["word", "score"], numeric=["score"]).to_pylist() == records
    batches = read_batches(path, ["word"])
    assert [word for batch in batches for word in batch["word"].to_pylist()] == [w for w, _ in rows]


@given(st.binary(max_size=60) | CELLS.map(str.encode), st.sampled_from(["csv", "jsonl", "parquet"]))
def test_any_bytes_give_a_table_or_an_input_error(tmp_path_factory, content, suffix):
    path = saved(tmp_path_factory.getbasetemp(), content, f"noise.{suffix}")
    try:
        read_table(path).validate(full=True)
    except InputError as error:
        assert "noise" in str(error)


def test_a_quote_in_plain_tsv_never_takes_in_other_rows(tmp_path):
    def written(rows):
        return saved(tmp_path, "id\ttext\n" + "".join(f"1\t{row}\n" for row in rows), "t.tsv")

    rows = ['"Well', "so", 'he said"', '"Yes" she said', "no"]
    assert read_table(written(rows))["text"].to_pylist() == rows
    for late in (rows, rows[:3], ['"Whole"', '"open']):
        assert read_table(written(["plain"] * 30_000 + late))["text"][30_000:].to_pylist() == late


def test_quoted_tsv_whose_first_quote_comes_late(tmp_path):
    frame = pd.DataFrame({"id": "1", "text": ["plain"] * 30_000 + ['say "a"', "b\nc"]})
    frame.to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    assert read_table(tmp_path / "t.tsv").to_pydict() == frame.to_dict("list")


def test_json_values_stay_as_written(tmp_path, monkeypatch):
    values = ["1", "2", "1.0", '"2020-01-01"', "true", "null", '"\\ud800"', "10" * 20]
    path = saved(tmp_path, "\ufeff" + "".join(f'{{"A": {it}}}\r\n\n' for it in values), "t.jsonl")
    expected = ["1", "2", "1.0", "2020-01-01", "true", None, "?", "10" * 20]
    assert read_table(path, ["a"])["a"].to_pylist() == expected
    monkeypatch.setattr(json_rows, "_FIRST_BYTES", 8)
    assert read_table(path, ["a"])["a"].to_pylist() == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "word,points\na,1\n", "no column 'score'; the columns are 'word', 'points'"),
        ("t.csv", "word,score,score\na,1,2\n", "2 columns are named 'score'"),
        ("t.csv", "word,score\na,1\nb,c,2\n", "'b,c,2' has 3"),
        ("t.csv", "word,score\na,high\n", "numbers, not 'high'"),
        ("t.csv", "word;score\na;1,234\n", "ambiguous"),
        ("t.csv", "word;score\na;1,5\nb;1.000\n", "ambiguous"),
        ("t.csv", 'score,word\n1,"open\n2,b\n3,c\n', "quote"),
        ("t.csv", b"word,score\ncaf\xe9,1\n", "--encoding"),
        ("t.jsonl", '{"word": "a", "score": 1}\n[1]\n', "line 2"),
        ("t.parquet", "word,score", "t.parquet"),
        ("t.xlsx", "PK", "save it as CSV"),
    ],
)
def test_faults_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        scores(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("last_row", "message"),
    [(b"caf\xe9,1", "--encoding"), (b"a" * (3 << 20) + b",1", "longer than 1 MB")],
    ids=["bytes", "length"],
)
def test_faults_far_into_a_file(tmp_path, monkeypatch, last_row, message):
    monkeypatch.setattr(delimited, "LONGEST_ROW", 1 << 20)
    with pytest.raises(InputError, match=message):
        scores(saved(tmp_path, b"word,score\n" + b"a,1\n" * 50_000 + last_row))


def test_as_numbers():
    assert as_numbers(pa.chunked_array([[" 0,25"], ["inf"]]), "x").tolist() == [0.25, float("inf")]


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (";", ["1.000", "40"], "ambiguous"),
        (";", ["1.000", "2.000"], "ambiguous"),
        ("\t", ["1.250", "40"], "ambiguous"),
        ("\t", ["1,250", "40"], "ambiguous"),
        (";", ["1.234,5", "2.5"], "ambiguous"),
        ("\t", ["1.000", "2.500"], [1, 2.5]),
        ("\t", ["1.125", "4"], [1.125, 4]),
        (";", ["1.000", "0.125"], [1, 0.125]),
        (";", ["1.000", "2.000.000"], [1000, 2e6]),
        (";", ["1.000", "1.234,5", "0,5"], [1000, 1234.5, 0.5]),
        (";", ["1,000", "1,234.5", "0.5"], [1000, 1234.5, 0.5]),
        (";", ["1\u202f000,5", "2'000"], [1000.5, 2000]),
    ],
)
def test_thousands_are_read_or_refused(tmp_path, separator, cells, expected):
    path = saved(tmp_path, "".join(f"a{separator}{cell}\n" for cell in ["n", *cells]))
    if expected == "ambiguous":
        with pytest.raises(InputError, match=expected):
            read_table(path, ["n"], numeric=["n"])
    else:
        assert read_table(path, ["n"], numeric=["n"])["n"].to_pylist() == expected


ANNOTATED = [
    {"item": {"text": "a", "by": {"id": 7}}, "votes": {"n": 2, "e": 1}, "labels": [1, 2]},
    {"item": {"text": "b"}, "votes": {"c": 3}, "labels": []},
    {"item": None, "votes": None, "labels": None},
]


@pytest.mark.parametrize("form", ["t.jsonl", "t.json", "t.parquet", "frame", "arrow"])
def test_objects_and_lists(tmp_path, form):
    saved(tmp_path, "\n".join(map(json.dumps, ANNOTATED)), "t.jsonl")
    saved(tmp_path, json.dumps(ANNOTATED, indent=2), "t.json")
    arrow = pa.Table.from_pylist(ANNOTATED)
    pq.write_table(arrow, tmp_path / "t.parquet")
    source = {"frame": pd.DataFrame(ANNOTATED), "arrow": arrow}.get(form, tmp_path / form)
    assert {"item.by.id", "votes", "votes.c", "labels"} <= set(table_columns(source))
    names = ["Item.Text", "item.by.id", "votes", "labels"]
    table = read_table(source, names, numeric=["item.by.id"], nested=names).to_pydict()
    assert table.pop("votes")[1:] == [[("c", "3")], None]
    assert list(table.values()) == [["a", "b", None], [7, None, None], [["1", "2"], [], None]]
    with pytest.raises(InputError, match=r"not single values; .* 'item\.(text|by\.id)'"):
        read_table(source, ["item"])
    with pytest.raises(InputError, match=r"no column 'text'; .*'item\.text'"):
        read_table(source, ["text"])


def test_a_list_column_that_is_empty_for_a_whole_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(json_rows, "_FIRST_BYTES", 1000)
    path = saved(tmp_path, '{"a": [1]}\n' + "{}\n" * 300_000 + '{"a": [2], "b": 3}', "t.jsonl")
    assert read_table(path, ["a"], nested=["a"])["a"].drop_null().to_pylist() == [["1"], ["2"]]
    assert read_table(path)["b"].drop_null().to_pylist() == ["3"]


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
@pytest.mark.parametrize("indent", [0, 2])
def test_json_as_pandas_writes_it(tmp_path, orient, indent):
    pd.DataFrame(EXPECTED).to_json(tmp_path / "t.json", orient=orient, indent=indent)
    assert scores(tmp_path / "t.json") == EXPECTED
    assert {"word", "score"} <= set(table_columns(tmp_path / "t.json"))


def test_periods_bins_and_dates_are_labels_as_pandas_prints_them(tmp_path):
    frame = pd.DataFrame(
        {
            "year": pd.PeriodIndex(["1969", None], freq="Y"),
            "span": pd.interval_range(0, 2),
            "day": pd.to_datetime(["2020-01-01 00:00", "2020-01-01 10:30"]),
        }
    )
    expected = {
        "year": ["1969", None],
        "span": ["(0, 1]", "(1, 2]"],
        "day": ["2020-01-01", "2020-01-01 10:30:00"],
    }
    frame.to_parquet(tmp_path / "t.parquet")
    assert read_table(frame).to_pydict() == read_table(pa.table(frame)).to_pydict() == expected
    script = "import sys, gibbsvec.corpus as c; print(c.read_table(sys.argv[1]).to_pydict())"
    command = [sys.executable, "-c", script, tmp_path / "t.parquet"]  # pandas is not yet loaded
    assert subprocess.check_output(command, text=True).strip() == str(expected)
    bins = pd.DataFrame({"bin": pd.cut([1, 5, 99], [0, 4, 10])})
    assert read_table(bins)["bin"].to_pylist() == ["(0, 4]", "(4, 10]", None]


def test_a_parquet_folder_is_one_table(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    table = pa.table({"word": ["a", "b", "c"], "year": ["007", "x/y", None]})
    pq.write_to_dataset(table, tmp_path / "t.parquet", partition_cols=["year"])
    pq.write_metadata(table.schema, tmp_path / "t.parquet/_metadata")
    assert read_table("~/t.parquet").sort_by("word") == table
    assert table_columns("~/t.parquet") == ["word", "year"]


def test_arrow_never_gets_a_python_stream(tmp_path, monkeypatch):
    """Its threads would abort the process, by freeing one while Python exits."""
    given = []
    read_csv, parquet_file = pyarrow.csv.read_csv, pq.ParquetFile
    monkeypatch.setattr(
        pyarrow.csv, "read_csv", lambda it, *a: given.append(it) or read_csv(it, *a)
    )
    monkeypatch.setattr(
        pq, "ParquetFile", lambda it, **a: given.append(it) or parquet_file(it, **a)
    )
    pq.write_table(pa.table(EXPECTED), tmp_path / "t.parquet")
    assert scores(saved(tmp_path, CLEAN)) == scores(tmp_path / "t.parquet")
    assert set(map(type, given)) == {pa.BufferReader, str}


def test_published_tables(shared_data):
    assert len(read_table(shared_data / "texts/stsb.tsv", numeric=["score"])) == 8628
    assert len(read_table(shared_data / "meaning/circa/circa-data.tsv")) == 32_773


def test_a_header_is_not_a_title_where_decimal_commas_split_every_row(tmp_path):
    with pytest.raises(InputError, match="the header has 2 cells"):
        read_table(saved(tmp_path, "word,score\na,1,5\nb,2,25\n"))
