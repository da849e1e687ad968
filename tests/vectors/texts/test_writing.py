import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gibbsvec import InputError, embed_corpus
from gibbsvec.vectors.texts import writing


def vectors_in(table):
    return np.array(table["vector"].to_pylist())


@pytest.mark.parametrize("pooling", ["adapted", "fixed", "mean"])
def test_a_stream_in_batches_equals_embed(model, topic_sentences, tmp_path, monkeypatch, pooling):
    monkeypatch.setattr(writing, "_BATCH_VALUES", 8 * 170)
    assert embed_corpus(model, iter(topic_sentences), tmp_path / "x.npy", pooling=pooling) == 1200
    expected = model.embed(topic_sentences, pooling=pooling)
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), expected, atol=1e-5)


def test_a_table_keeps_every_row_and_column(model, tmp_path, caplog):
    columns = {"text": ["river", None, "soup"], "stars": [5, None, 1], "vector": ["a", "b", "c"]}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    embed_corpus(model, tmp_path / "in.parquet", tmp_path / "out.parquet")
    found = pq.read_table(tmp_path / "out.parquet")
    assert found["stars"].to_pylist() == [5, None, 1]
    assert found["corpus_vector"].to_pylist() == ["a", "b", "c"]
    assert "1 of 3 texts" in caplog.text
    np.testing.assert_allclose(vectors_in(found), model.embed(["river", "", "soup"]), atol=1e-6)


def test_files_with_different_columns(model, tmp_path):
    (tmp_path / "a.csv").write_text("text,year\nriver,1999\n")
    (tmp_path / "b.csv").write_text("text,author\nsoup,Ann\n")
    embed_corpus(model, [tmp_path / "a.csv", tmp_path / "b.csv"], tmp_path / "x.npy")
    found = pq.read_table(tmp_path / "x.metadata.parquet").to_pydict()
    assert (found["year"], found["author"]) == (["1999", None], [None, "Ann"])


@pytest.mark.parametrize(
    ("unit", "lines", "texts"),
    [
        (None, [1, 2, 3, 4], ["river", "lake", "", "soup"]),
        ("paragraph", [1, 4], ["river lake", "soup"]),
    ],
)
def test_the_units_of_a_text_file(model, tmp_path, unit, lines, texts):
    (tmp_path / "in.txt").write_bytes(b"\xef\xbb\xbfriver\r\nlake\r\n\r\nsoup\r\n")
    embed_corpus(model, tmp_path / "in.txt", tmp_path / "x.parquet", unit=unit)
    found = pq.read_table(tmp_path / "x.parquet")
    assert found["line"].to_pylist() == lines
    np.testing.assert_allclose(vectors_in(found), model.embed(texts), atol=1e-6)


def test_lines_are_numbered_through_a_file_of_many_shards(model, tmp_path):
    lines = [("river" if at % 7 else "soup") + " ." * 2000 for at in range(3000)]
    (tmp_path / "in.txt").write_text("\n".join(lines))
    embed_corpus(model, tmp_path / "in.txt", tmp_path / "x.parquet", pooling="mean")
    found = pq.read_table(tmp_path / "x.parquet")
    assert found["line"].to_pylist() == list(range(1, 3001))
    assert np.array_equal(vectors_in(found), model[[line.split()[0] for line in lines]])


@pytest.mark.parametrize("name", ["x.npy", "x.parquet"])
def test_only_an_earlier_output_is_replaced(model, tmp_path, name):
    for _ in range(2):
        embed_corpus(model, ["river"], tmp_path / name)
    np.save(tmp_path / "x.npy", np.ones(3))
    pq.write_table(pa.table({"text": ["mine"]}), tmp_path / "x.parquet")
    before = (tmp_path / name).read_bytes()
    with pytest.raises(InputError, match="earlier output of embed"):
        embed_corpus(model, ["river"], tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize(
    ("corpus", "name", "options", "message"),
    [
        (["river"], "x.csv", {}, "end it in .parquet or .npy"),
        (["river"], "x.npy", {"unit": "page"}, "--unit must be one of"),
        ([], "x.npy", {"pooling": "mean"}, "empty"),
    ],
)
def test_bad_input_writes_nothing(model, tmp_path, corpus, name, options, message):
    with pytest.raises(InputError, match=message):
        embed_corpus(model, corpus, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
