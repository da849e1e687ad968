"""fastText's binary models, against gensim's reading of them."""

from pathlib import Path

import numpy as np
import pytest
import smart_open
from gensim.models.fasttext import FastText, load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

from gibbsvec import InputError, load
from gibbsvec.vectors.files import fasttext

SAMPLES = [
    "lee_fasttext.bin",
    "lee_fasttext_new.bin",
    "non_ascii_fasttext.bin",
    "cp852_fasttext.bin",
]


def assert_equal(embedding, keyed):
    assert embedding.words == keyed.index_to_key
    np.testing.assert_array_equal(embedding.vectors, keyed.vectors)
    np.testing.assert_array_equal(embedding.guess("governmentž").vector, keyed["governmentž"])


@pytest.mark.parametrize("name", SAMPLES)
def test_models_build_unseen_words_and_can_be_saved(name, tmp_path, monkeypatch):
    monkeypatch.setattr(fasttext, "BATCH_BYTES", 999)
    keyed, embedding = load_facebook_vectors(datapath(name)), load(datapath(name))
    assert_equal(embedding, keyed)
    assert_equal(load(keyed), keyed)
    embedding.save(tmp_path / "model")
    np.testing.assert_array_equal(load(tmp_path / "model").vectors, keyed.vectors)


@pytest.mark.parametrize("name", ["x.bin.gz", "x.bin.zst", "x.model"])
@pytest.mark.parametrize("sample", SAMPLES[:2])
def test_compressed_or_under_another_name(name, sample, tmp_path):
    with smart_open.open(tmp_path / name, "wb") as stream:
        stream.write(Path(datapath(sample)).read_bytes())
    assert_equal(load(tmp_path / name), load_facebook_vectors(datapath(sample)))


@pytest.mark.parametrize("bucket", [0, 5])
def test_a_cut_anywhere_is_an_error_unless_the_vectors_are_whole(tmp_path, bucket):
    path = tmp_path / "x.bin"
    model = FastText([["river", "lake"]], vector_size=2, min_count=1, bucket=bucket, workers=1)
    save_facebook_model(model, str(path))
    content, output_layer = path.read_bytes(), 17 + 2 * 2 * 4
    np.testing.assert_allclose(load(path).vectors, model.wv.vectors)
    for size in range(4, len(content) - output_layer):
        path.write_bytes(content[:size])
        with pytest.raises(InputError, match="cut off"):
            load(path)


def test_a_supervised_model_is_refused():
    with pytest.raises(InputError, match="supervised"):
        load(datapath("pang_lee_polarity_fasttext.bin"))
