import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import Word2Vec

from gibbsvec import Embedding, InputError, export, load
from gibbsvec.vectors.loading import as_sources

PHRASES = Embedding(["new york", "a\nb", ""], np.eye(3, dtype=np.float32), np.array([5, 3, 2]))


def test_vectors_in_memory_are_not_copied():
    matrix = np.eye(2, dtype=np.float32)
    assert np.shares_memory(load((["a", "b"], matrix)).vectors, matrix)
    assert load(PHRASES) is PHRASES


def test_a_gensim_model_in_memory_or_saved(tmp_path):
    model = Word2Vec([["a", "b", "a"]], min_count=1, vector_size=4, workers=1)
    model.save(str(tmp_path / "w2v.model"))
    for source in (model, tmp_path / "w2v.model"):
        np.testing.assert_array_equal(load(source).vector("b"), model.wv["b"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("no/such/file.bin", "does not exist"),
        (3, "cannot take vectors from"),
        ((["a"], np.eye(2)), "1 words, but vectors of shape"),
        ((["a", 2], np.eye(2)), "entry 2.*not a string"),
        ((["a", "b"], [[1], [1, 2]]), "not a matrix"),
        ((["a", "b"], [[1], [np.nan]]), "entry 2.*'b'"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(InputError, match=message):
        load(source)


@pytest.mark.parametrize("name", ["x.bin", "x.vec.gz", "x.npy", "x.parquet.gz"])
def test_an_export_that_cannot_be_read_back_writes_nothing(tmp_path, name):
    (tmp_path / name).write_bytes(b"earlier")
    with pytest.raises(InputError, match=r"'new york'|end it in"):
        export(PHRASES, tmp_path / name)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize("name", ["x.parquet", "x.kv"])
def test_words_with_spaces_survive_the_other_formats(tmp_path, name):
    export(PHRASES, tmp_path / name)
    assert load(tmp_path / name).words == PHRASES.words


def test_parquet_keeps_counts(tmp_path):
    export(PHRASES, tmp_path / "x.parquet")
    assert load(tmp_path / "x.parquet").counts.tolist() == [5, 3, 2]


def test_models_and_binary_files_load_without_heavy_libraries(tmp_path):
    PHRASES.save(tmp_path / "model")
    export((["a"], [[1, 2]]), tmp_path / "x.bin")
    script = (
        "import gibbsvec, sys; gibbsvec.load('model'); gibbsvec.load('x.bin');"
        "print({'gensim', 'numba', 'pyarrow', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"


@pytest.mark.parametrize("name", ["corpus.txt", "corpus.parquet"])
def test_an_export_replaces_an_earlier_one_but_never_a_corpus(tmp_path, name):
    path, vectors = tmp_path / name, (["a"], [[1, 2]])
    export((["b"], [[3]]), path)
    export(vectors, path)
    assert load(path).words == ["a"]
    if path.suffix == ".txt":
        path.write_text("Call me Ishmael.")
    else:
        pq.write_table(pa.table({"text": ["Call me Ishmael."]}), path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="not an export"):
        export(vectors, path)
    assert path.read_bytes() == before


def test_a_file_is_not_exported_over_itself(tmp_path):
    export((["a"], [[1, 2]]), tmp_path / "x.bin")
    with pytest.raises(InputError, match="being exported"):
        export(tmp_path / "x.bin", tmp_path / "x.bin")


def test_ratings_are_not_taken_for_vectors(tmp_path):
    (tmp_path / "ratings.txt").write_text("cat dog 7.5\ncat car 1\n")
    with pytest.raises(InputError, match="rated pairs"):
        load(tmp_path / "ratings.txt")


def test_a_tuple_is_several_sources_unless_it_is_words_and_an_array():
    pair = (["a"], np.eye(1))
    assert as_sources(("x.bin", "y.bin")) == ["x.bin", "y.bin"]
    assert [len(as_sources(given)) for given in (pair, (pair, pair), [pair], "x")] == [1, 2, 1, 1]
