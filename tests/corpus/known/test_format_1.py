"""Files that release 0.3.0 wrote. known-words.json has the words that it found in some texts."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gibbsvec
from gibbsvec.corpus import encode
from gibbsvec.runtime.errors import InputError

FOLDER = Path(__file__).with_name("format-1")
FOUND = json.loads((FOLDER / "known-words.json").read_text(encoding="utf-8"))


def known_words(model):
    return [[word for word in text if word in model] for text in model.tokenize(FOUND["texts"])]


@pytest.mark.parametrize("name", ["plain", "phrases", "keep-case", "pretokenized"])
def test_a_model_finds_the_words_that_it_did_even_once_saved_again(name, tmp_path):
    gibbsvec.load(FOLDER / name).save(tmp_path / "again")
    for model in map(gibbsvec.load, (FOLDER / name, tmp_path / "again")):
        assert known_words(model) == FOUND[name]
        np.testing.assert_array_equal(model.vectors, np.load(FOLDER / name / "vectors.npy"))


def test_one_look_up_takes_no_part_for_the_whole():
    model = gibbsvec.load(FOLDER / "plain")
    assert "Same" in model
    assert not any(word in model for word in ("same-sex", "3.5", "c++", "#news"))


def test_an_encoded_corpus_trains_by_the_rules_that_it_was_read_by(read):
    model = gibbsvec.train(FOLDER / "corpus.arrow", dim=2, threads=1)
    assert model.words == gibbsvec.load(FOLDER / "plain").words
    assert known_words(model) == FOUND["plain"]
    assert read([FOLDER / "corpus.arrow", "Well-known"]).words[-2:] == ["well", "known"]


def test_encoded_corpora_mix_only_if_they_were_split_alike(read, tmp_path):
    old = FOLDER / "corpus.arrow"
    with pytest.raises(InputError, match="--split-compounds"):
        read([old, encode(["a-b"], tmp_path / "new.arrow")])
    alike = encode(["a-b"], tmp_path / "new.arrow", split_compounds=True)
    assert read([old, alike]).words[-2:] == ["a", "b"]


def test_a_folder_cannot_name_a_file_to_read(tmp_path):
    folder = shutil.copytree(FOLDER / "plain", tmp_path / "model")
    gibbsvec.load(FOLDER / "plain").save(folder)
    description = json.loads((folder / "model.json").read_text())
    assert description["format_version"] == 2
    description["text"]["stop_words"] = str(folder / "words.json")
    (folder / "model.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match="stop words are not a list"):
        gibbsvec.load(folder)
