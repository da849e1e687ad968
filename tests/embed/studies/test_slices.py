import numpy as np
import pytest

import gibbsvec


@pytest.fixture(scope="module")
def halves(eras):
    return gibbsvec.slices(eras, "year", dim=12)


def test_slices_share_one_space(halves):
    assert list(halves) == ["1960 to 1999", "2000 to 2039"]
    early, late = halves.values()
    steady = [word for word in early if word in late and word != "mouse"]
    assert min(early[word] @ late[word] for word in steady) > 0.85
    assert early["mouse"] @ late["mouse"] < 0.3
    assert [model.similar("mouse")[0][0][:3] for model in (early, late)] == ["t1w", "t2w"]


def test_counts_are_the_slices_own_and_rare_words_are_listed(eras, halves):
    early, words = halves["1960 to 1999"], " ".join(eras["text"][:40].to_pylist()).split()
    assert early.counts.tolist() == [words.count(word) for word in early]
    assert np.all(np.diff(early.counts) <= 0)
    assert early.settings["too_rare"] == {"t1w0": 0}
    with pytest.raises(gibbsvec.UnknownWordError):
        early["t1w0"]


def test_a_slice_can_be_saved(halves, tmp_path):
    late = halves["2000 to 2039"]
    late.save(tmp_path / "late")
    assert gibbsvec.load(tmp_path / "late").similar("mouse") == late.similar("mouse")


def test_with_a_base_they_lie_in_its_space(eras, base):
    late = gibbsvec.slices(eras, "year", base=base)["2000 to 2039"]
    assert late["mouse"] @ base["outsider"] > 0.8


def test_a_slice_with_no_word_is_refused(eras):
    with pytest.raises(gibbsvec.InputError, match="no word occurs 30 times where year is 1960;"):
        gibbsvec.slices(eras, "year", cuts=[1961], min_slice_count=30, dim=12)
