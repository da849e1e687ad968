import numpy as np
import pytest


@pytest.fixture
def filler():
    random = np.random.default_rng(0)
    return [[f"w{word}" for word in row] for row in random.integers(30, size=(400, 8))]


def test_only_strongly_correlated_neighbours_are_joined(sharding, filler, prepared, read_back):
    sentences = [[*row[:3], "new", "york", *row[3:]] for row in filler[:40]] + filler[40:]
    sentences += [["new"], ["york", "new_york"], ["new", "york"]]
    found, _ = read_back(prepared(sentences, phrases=True))
    assert found == [" ".join(s).replace("new york", "new_york").split() for s in sentences]


@pytest.mark.parametrize(("common", "joined"), [("aa", ["aa", "bb_cc"]), ("cc", ["aa_bb", "cc"])])
def test_the_stronger_of_two_overlapping_pairs_wins(filler, prepared, read_back, common, joined):
    sentences = [["aa", "bb", "cc"]] * 20 + [[common]] * 20 + filler
    assert read_back(prepared(sentences, phrases=True))[0][0] == joined


def test_a_corpus_without_pairs_is_unchanged(prepared, read_back):
    assert read_back(prepared([["aa"], ["bb"]], phrases=True))[0] == [["aa"], ["bb"]]
