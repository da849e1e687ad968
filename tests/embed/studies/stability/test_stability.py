import json
from dataclasses import asdict

import pytest

import gibbsvec
from benchmarks.calibration import signature
from gibbsvec.embed.recipe import RECIPE
from gibbsvec.embed.studies.stability.calibration import FITTED

SMALL = {"dim": 12, "resamples": 20}


@pytest.fixture(scope="module")
def texts(write_documents):
    """`steady` is used in every document, and `lone` as often but in one."""
    texts = [text.replace("t3w1 ", "steady ", 1) for text in write_documents(30, 0)]
    texts[4] += "\nt3w2 t3w5 lone t3w7 t3w9" * 30
    return texts


@pytest.fixture(scope="module")
def results(texts):
    return gibbsvec.stability(texts, ["T3W0", "steady", "lone"], top=20, passages=2, **SMALL)


def test_the_neighbours_are_the_trained_models(texts, results):
    expected = gibbsvec.train(texts, dim=12).similar("t3w0", 20)
    found = [
        (near.word, pytest.approx(near.similarity, abs=1e-5)) for near in results[0].neighbours
    ]
    assert found == expected


def test_intervals_cover_another_sample(write_documents, results):
    other = gibbsvec.train(write_documents(30, 1), dim=12)
    mates = [near for near in results[0].neighbours if near.word.startswith("t3")]
    covered = [near.low <= other["t3w0"] @ other[near.word] <= near.high for near in mates]
    assert len(mates) == 14
    assert sum(covered) >= 12
    assert max(near.high - near.low for near in mates) < 0.5


def test_other_topics_have_little_chance_of_the_top_ten(results):
    assert results[0].neighbours[0].top_ten > 0.5
    assert results[0].neighbours[-1].top_ten < 0.1


def test_a_word_from_one_document_is_trusted_less(results):
    _, steady, lone = results
    assert (lone.count, lone.effective_units, lone.unit) == (30, 1, "document")
    assert steady.effective_units > 25
    assert max(near.low for near in lone.neighbours) < steady.neighbours[9].low
    assert lone.neighbours[0].top_ten < steady.neighbours[0].top_ten


def test_passages_come_from_different_documents(texts, results):
    _, steady, lone = results
    assert list(map(str, lone.passages)) == ["t3w2 t3w5 [lone] t3w7 t3w9 (document 5)"]
    for one in (steady, steady.neighbours[0]):
        assert len({passage.document for passage in one.passages}) == 2
        for passage in one.passages:
            assert passage.text[passage.start : passage.end] == one.word
            assert passage.text in texts[passage.document].splitlines()


def test_threads_do_not_change_the_result(texts):
    one, two = (gibbsvec.stability(texts, "steady", threads=n, **SMALL) for n in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ("absent", {}, "unknown word 'absent'"),
        ([], {}, "at least one word"),
        ("lone", {"preset": "paper"}, "default preset only"),
        ("lone", {"unit": "line", "microstate": "document"}, "--unit line is smaller"),
        ("lone", {"unit": "book"}, "--unit must be"),
    ],
)
def test_unusable_requests_are_named(texts, words, options, message):
    with pytest.raises(gibbsvec.InputError, match=message):
        gibbsvec.stability(texts, words, **options)


def test_one_document_cannot_be_resampled(texts):
    with pytest.raises(gibbsvec.InputError, match="one document"):
        gibbsvec.stability(texts[:1], "t3w0", unit="document")


def test_the_command_reads_a_folder(texts, tmp_path, command):
    for number, text in enumerate(texts):
        (tmp_path / f"{number:02}.txt").write_text(text)
    words = ("stability", tmp_path, "lone", "--dim", 12, "--resamples", 20, "--passages", 1)
    table = command(*words)
    assert "lone: 30 occurrences, concentrated in about 1 document\n" in table
    assert "[lone] t3w7 t3w9" in table
    assert "(04.txt, document 5)" in table
    [result] = json.loads(command(*words, "--json"))
    assert f"{result['neighbours'][0]['similarity']:.3f}" in table


def test_only_training_takes_a_work_folder():
    with pytest.raises(TypeError, match="unknown option 'work_folder'"):
        gibbsvec.stability(["a b"], ["a"], work_folder="work")


def test_the_coefficients_were_fitted_to_this_recipe():
    remedy = "training has changed; run python -m benchmarks.calibration fit enwiki-b.txt"
    assert FITTED["recipe"] == asdict(RECIPE), remedy
    assert FITTED["signature"] == pytest.approx(signature(), abs=0.01), remedy


@pytest.mark.parametrize(("joint", "unit"), [("\n\n", "paragraph"), ("\n", "line")])
def test_one_file_is_resampled_by_its_largest_parts(texts, joint, unit):
    assert gibbsvec.stability([joint.join(texts)], "steady", **SMALL)[0].unit == unit


def test_a_word_with_no_contexts_is_unknown(texts):
    texts = [*texts, "hermit\n" * 9]
    with pytest.raises(gibbsvec.UnknownWordError, match="'hermit': it never stands near"):
        gibbsvec.stability(texts, "hermit", **SMALL)


def test_a_base_lends_its_words_and_steadies_the_others(texts, base):
    small = texts[:8]
    [alone], [based] = (
        gibbsvec.stability(small, "t2w0", top=15, dim=12, base=it) for it in (None, base)
    )
    expected = gibbsvec.train(small, base=base).similar("t2w0", 15)
    assert [
        (it.word, pytest.approx(it.similarity, abs=1e-5)) for it in based.neighbours
    ] == expected
    assert {it.word: it.count for it in based.neighbours}["outsider"] == 0
    widths = [sum(it.high - it.low for it in one.neighbours) for one in (alone, based)]
    assert widths[1] < 0.7 * widths[0]


def test_war_is_not_near_ward(shared_data):
    [war] = gibbsvec.stability(shared_data / "corpora/state-of-the-union.parquet", "war", top=30)
    near = [neighbour.word for neighbour in war.neighbours]
    assert "conflict" in near
    assert "ward" not in near
