import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gibbsvec import export, load
from gibbsvec.analysis import Inputs, TransformerSettings, View
from gibbsvec.analysis.featurizers.families import featurize, make_families
from gibbsvec.runtime.errors import InputError

VECTORS = (["dark", "blue", "sky"], np.array([[1, 0], [0, 1], [4, 4]], np.float32))
TABLE = Inputs(["a", "b"], table_rows=np.array([1, -1, 0, 1]))
BY_ROW = np.array([[1.0, 2], [np.nan, 0], [3, 4], [1, 2]])


def families(specs):
    return make_families(specs, TransformerSettings(), device="cpu", seed=0, controls=False)


def features(spec, inputs):
    ((name, featurizer),) = families(spec).items()
    return featurize(name, featurizer, inputs)


def matrix(spec, inputs):
    return features(spec, inputs).views[View()][:]


def test_word_vectors_are_pooled_as_by_embed_and_unknown_words_counted():
    texts = ["Dark blue!", "mauve", "blue mauve"]
    found = features(VECTORS, Inputs(texts))
    np.testing.assert_allclose(found.views[View()], load(VECTORS).embed(texts), atol=1e-6)
    assert found.words.tolist() == [[2, 2], [0, 1], [1, 2]]


def test_a_marked_word_stands_beside_the_mean_of_the_rest(tmp_path):
    export(VECTORS, tmp_path / "x.bin")
    marked = Inputs(["dark blue sky"], np.array([[5, 9]]))
    assert matrix(f"mean:{tmp_path / 'x.bin'}", marked).tolist() == [[0, 1, 2.5, 2]]


def test_random_vectors_tell_words_apart_and_no_more():
    rows = matrix("random", Inputs(["blue", "sky", "SKY", "blues"]))
    assert (rows[1] == rows[2]).all()
    assert abs(rows[0] @ rows[1]) < 0.2 and abs(rows[0] @ rows[3]) < 0.2


def test_tfidf_keeps_pairs_that_recur_and_splits_chinese():
    rows = matrix("tfidf", Inputs(["我们走", "们我走", "我们来", "a b", "b a", "?"])).toarray()
    assert (rows[0] != rows[1]).any() and (rows[3] == rows[4]).all() and not rows[5].any()


def test_features_by_row_become_features_by_input(tmp_path):
    np.save(tmp_path / "layers.npy", np.stack([BY_ROW, 2 * BY_ROW]))
    views = features(f"features:{tmp_path / 'layers.npy'}", TABLE).views
    assert [views[View(k)][:].tolist() for k in (0, 1)] == [[[3, 4], [1, 2]], [[6, 8], [2, 4]]]


@pytest.mark.parametrize(
    "columns",
    [
        {"vector": BY_ROW.tolist(), "weight": [1.0] * 4},
        {"id": range(4), "x": BY_ROW[:, 0], "y": BY_ROW[:, 1]},
        {"text": ["b", "unused", "a"], "vector": [[1, 2], [0, 0], [3, 4]]},
    ],
)
def test_parquet_features(columns, tmp_path):
    pq.write_table(pa.table(columns), tmp_path / "f.parquet")
    assert matrix(f"features:{tmp_path / 'f.parquet'}", TABLE).tolist() == [[3, 4], [1, 2]]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (BY_ROW[:3], "has 3 rows and the table has 4"),
        (BY_ROW + np.arange(4)[:, None], "gives 'b' different vectors"),
        (BY_ROW[[0, 0, 1, 0]], "holds NaN"),
        (np.arange(4), r"shape \(4,\)"),
        (np.array([[{}]] * 4), "cannot read features"),
    ],
)
def test_bad_features_are_refused(array, message, tmp_path):
    np.save(tmp_path / "f.npy", array)
    with pytest.raises(InputError, match=message):
        features(f"features:{tmp_path / 'f.npy'}", TABLE)


def test_families_keep_the_names_they_are_given_and_never_share_one():
    assert list(families(("tfidf", VECTORS, VECTORS))) == ["tfidf", "vectors", "vectors (2)"]
    assert list(families({"mine": VECTORS})) == ["mine"]
    with pytest.raises(InputError, match="tfdif does not exist; a family is"):
        families("tfdif")
