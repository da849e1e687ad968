import io
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.models import Word2Vec
from gensim.test.utils import datapath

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
        np.testing.assert_array_equal(load(source, trust_pickle=True).vector("b"), model.wv["b"])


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
    with pytest.raises(InputError, match=r"'new york'|end it in"):
        export(PHRASES, tmp_path / name)
    assert not list(tmp_path.iterdir())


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


@pytest.mark.parametrize("name", ["x.bin", "x.vec", "x.txt.gz", "x.kv", "x.parquet"])
def test_an_export_replaces_an_empty_file_or_a_whole_export(tmp_path, name):
    path = tmp_path / name
    path.touch()
    export((["b", "c"], [[3], [4]]), path)
    export((["a"], [[1, 2]]), path)
    assert load(path).words == ["a"]
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(InputError, match="exists and is not"):
        export((["a"], [[1, 2]]), path)


def saved_by(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("fasttext.bin", Path(datapath("lee_fasttext_new.bin")).read_bytes()),
        ("pytorch_model.bin", b"PK\x03\x04" + bytes(60)),
        ("text.bin", b"1 2\na 1 2\n"),
        ("notes.txt", b"1 2\nbuckle my shoe\n"),
        ("edges.txt", b"1 2\n2 3\n3 4\n"),
        ("glove.txt", b"a 1 2\n"),
        ("corpus.vec", b"Call me Ishmael."),
        ("whole-model.kv", pickle.dumps(Word2Vec([["a"]], min_count=1, vector_size=2))),
        ("corpus.parquet", saved_by(partial(pq.write_table, pa.table({"text": ["Ishmael"]})))),
        (
            "x.parquet",
            saved_by(partial(pq.write_table, pa.table({"word": ["a"], "vector": ["b"]}))),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_export_replaces_nothing_else(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="exists and is not"):
        export((["a"], [[1, 2]]), tmp_path / name, trust_pickle=True)
    assert (tmp_path / name).read_bytes() == content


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
