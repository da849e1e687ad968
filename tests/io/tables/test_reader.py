import csv
import gzip
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gibbsvec.io.tables import json_lines
from gibbsvec.io.tables.columns import as_numbers
from gibbsvec.io.tables.delimited import LONGEST_ROW
from gibbsvec.io.tables.reader import read_batches, read_table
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
    with pytest.raises(InputError, match="quote"):
        read_table(written(["plain"] * 30_000 + rows))


def test_quoted_tsv_whose_first_quote_comes_late(tmp_path):
    frame = pd.DataFrame({"id": "1", "text": ["plain"] * 30_000 + ['say "a"', "b\nc"]})
    frame.to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    assert read_table(tmp_path / "t.tsv").to_pydict() == frame.to_dict("list")


def test_json_values_stay_as_written(tmp_path, monkeypatch):
    values = ["1", "2", "1.0", '"2020-01-01"', "true", "null", '"\\ud800"', "10" * 20]
    path = saved(tmp_path, "\ufeff" + "".join(f'{{"A": {it}}}\r\n\n' for it in values), "t.jsonl")
    expected = ["1", "2", "1.0", "2020-01-01", "true", None, "?", "10" * 20]
    assert read_table(path, ["a"])["a"].to_pylist() == expected
    monkeypatch.setattr(json_lines, "_BATCH_BYTES", 8)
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
    [(b"caf\xe9,1", "--encoding"), (b"a" * 3 * LONGEST_ROW + b",1", "longer than 4 MB")],
    ids=["bytes", "length"],
)
def test_faults_far_into_a_file(tmp_path, last_row, message):
    with pytest.raises(InputError, match=message):
        scores(saved(tmp_path, b"word,score\n" + b"a,1\n" * 50_000 + last_row))


def test_as_numbers():
    assert as_numbers(pa.chunked_array([[" 0,25"], ["inf"]]), "x").tolist() == [0.25, float("inf")]
