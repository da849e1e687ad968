import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from gibbsvec.embed.ensemble.ensemble import Ensemble
from gibbsvec.embed.ensemble.wordnet import sense_counts
from gibbsvec.runtime.errors import InputError


@pytest.fixture
def wordnet(tmp_path):
    files = {
        "index.noun": "  1 The licence\nbank n 10 0\ngoose n 3 0\nfly n 5 0\n",
        "index.verb": "bank v 8 0\nbake v 4 0\n",
        "noun.exc": "geese goose\n",
    }
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"index.{part}", f"{part}.exc"):
            (tmp_path / name).write_text(files.get(name, ""))
    return tmp_path


def test_senses_add_over_parts_of_speech_and_follow_inflections(wordnet):
    words = ["Bank", "banks", "banked", "geese", "flies", "baking", "the"]
    assert sense_counts(wordnet, words).tolist() == [18, 18, 8, 3, 5, 4, 0]


def test_more_senses_mean_less_potential(wordnet):
    ensemble = Ensemble.from_corpus(["bank bank the", "goose"], potential=wordnet)
    assert ensemble.words == ["bank", "goose", "the"]
    assert_allclose(ensemble.potentials, -np.log([18, 3, 1]) * 2 / np.log(18 * 18 * 3))


def test_another_folder_is_not_wordnet(tmp_path):
    with pytest.raises(InputError, match="is not a WordNet folder"):
        Ensemble.from_corpus(["aa"], potential=tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "word,potential\nNA,0.5\nbb,-1\n",
        "term;mu\r\nna;0.5\r\nbb;-1\r\n",
        "Potential,note,Word\n0.5,x,na\n-1,y,bb\n",
    ],
)
def test_a_table_gives_potentials(tmp_path, content):
    (tmp_path / "table.csv").write_text(content)
    ensemble = Ensemble.from_corpus(["bb cc na"], potential=tmp_path / "table.csv")
    assert ensemble.potentials.tolist() == [-1, 0, 0.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("aa,0.5\nbb,1\n", "header"),
        ("word,potential\naa,1\nbb,\n", "row 2"),
        ("a,b,c\naa,1,2\n", "this one has a, b, c"),
    ],
)
def test_a_bad_table_is_explained(tmp_path, content, message):
    (tmp_path / "table.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        Ensemble.from_corpus(["aa bb"], potential=tmp_path / "table.csv")


def test_a_column_gives_energies_and_two_copies_may_differ(sharding):
    table = pa.table({"text": ["aa bb " * 40, "", "aa bb " * 40], "age": [0, 9, np.log(3)]})
    assert_allclose(Ensemble.from_corpus(table, energy="age").probabilities, [0.75, 0.25])


@pytest.mark.parametrize(
    ("energy", "message"),
    [
        ("age", "column 'age' in row 3 is missing"),
        ("agee", "'text', 'age', 'name'"),
        ("name", "'name'"),
    ],
)
def test_a_bad_column_is_explained(energy, message):
    table = pa.table({"text": ["aa", "", "bb"], "age": [0, 1, None], "name": ["x", "y", "z"]})
    with pytest.raises(InputError, match=message):
        Ensemble.from_corpus(table, energy=energy)
