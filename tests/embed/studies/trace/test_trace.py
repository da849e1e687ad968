import csv
import json
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import gibbsvec

HALVES = {"dim": 12, "cuts": [2000]}


def values(result):
    return [point.value for point in result]


@pytest.fixture(scope="module")
def result(eras):
    words, near = ["mouse", "fading"], ["t2w3", "t3w3"]
    return gibbsvec.trace(
        eras, words, "year", near=near, axis="t1w1,t1w2:t2w1", passages=1, **HALVES
    )


def test_a_planted_change_is_found(result):
    (early, late), _, (on_first, on_second) = result.series[:3]
    assert (early.slice, early.word, early.measure, early.against) == (
        "1960 to 1999",
        "mouse",
        "near",
        "t2w3",
    )
    assert early.value < early.high < late.low < late.value
    assert early.p == late.p < 1e-6
    assert on_first.low > 0 > on_second.high
    assert (early.neighbours[0][:3], late.neighbours[0][:3]) == ("t1w", "t2w")
    assert int(early.passages[0].metadata["year"]) < 2000 <= int(late.passages[0].metadata["year"])


def test_words_that_only_became_rarer_show_no_change(write_documents):
    """In many dimensions, their plain cosines fall."""
    texts, random = write_documents(120, 0), np.random.default_rng(0)
    texts[60:] = [
        re.sub(r"w[01]\b", lambda it: it[0] if random.random() < 0.2 else "w14", text)
        for text in texts[60:]
    ]
    table, corrected, plain = pa.table({"text": texts, "late": np.arange(120) >= 60}), [], []
    words = [f"t{topic}w{number}" for topic in range(12) for number in (0, 1)]
    near = [f"t{topic}w2" for topic in range(12)]
    models = gibbsvec.slices(table, "late", dim=100).values()
    for points in gibbsvec.trace(table, words, "late", near=near, dim=100, top=0).series:
        word, other = points[0].word, points[0].against
        if word[:-1] == other[:-1]:
            corrected.append([*values(points), points[0].p < 0.05])
            plain.append([model[word] @ model[other] for model in models])
    early, late, differ = np.mean(corrected, axis=0)
    assert abs(early - late) < 0.03
    assert differ < 0.15
    assert np.diff(np.mean(plain, axis=0)) < -0.08


def test_intervals_cover_another_sample(write_documents):
    words = [f"t{topic}w{number}" for topic in range(12) for number in (0, 1)]
    near, sides = [f"t{topic}w2" for topic in range(0, 12, 3)], [0, 1] * 20
    one, other = (
        gibbsvec.trace(table, words, "side", near=near, dim=40, top=0)
        for table in (pa.table({"text": write_documents(40, it), "side": sides}) for it in (1, 2))
    )
    covered = [a.low <= b.value <= a.high for a, b in zip(one, other, strict=True)]
    assert np.mean(covered) >= 0.85
    assert np.median([point.high - point.low for point in one]) < 0.7
    assert np.mean([point.p < 0.05 for point in one]) < 0.1  # the sides are alike


def test_a_kernel_gives_a_smooth_trajectory(eras):
    result = gibbsvec.trace(eras, "mouse", "year", near="t2w3", dim=12)
    assert (result.smooth, result[0].slice, result[1].slice) == (10, "1960", "1965")
    assert result[0].value < 0.2 < 0.8 < result[-1].value
    assert 0.05 < np.diff(values(result)).max() < 0.45
    assert np.diff(values(result)).min() > -0.05


def test_with_nothing_to_compare_a_word_is_compared_with_itself(eras):
    mouse, fading = gibbsvec.trace(eras, ["mouse", "fading"], "year", **HALVES).series
    assert values(mouse)[0] == pytest.approx(1)
    assert mouse[1].high < 0.6 < 0.95 < fading[1].value
    assert (mouse[1].measure, mouse[1].against) == ("itself", "1960 to 1999")


def test_a_word_that_is_too_rare_is_reported(eras):
    early, late = gibbsvec.trace(eras, "t1w0", "year", near="t1w1", **HALVES)
    assert (early.value, early.low, early.high, early.p, early.neighbours) == (*[None] * 4, [])
    assert (early.too_rare, late.too_rare) == ({"t1w0": "0 uses"}, {})
    assert late.value > 0.8


def test_a_list_does_not_move_because_a_member_is_missing(eras, caplog):
    words = [["t1w0", "t5w0", "nowhere"]]
    early, late = gibbsvec.trace(eras, words, "year", near="t1w1", **HALVES)
    assert early.value == pytest.approx(late.value, abs=0.1)
    assert early.too_rare == {"nowhere": "not in the vocabulary", "t1w0": "0 uses"}
    assert "unknown word 'nowhere'" in caplog.text


def test_fixed_words_need_not_be_in_the_slice(eras):
    assert values(gibbsvec.trace(eras, "mouse", "year", near="t1w0", **HALVES))[0] is None
    early, late = gibbsvec.trace(eras, "mouse", "year", near="t1w0", fixed=True, **HALVES)
    assert early.low > late.high


def test_a_base_gives_the_other_words(eras, base):
    outside = [word.upper() for word in base.words], 3 * base.vectors
    for vectors in (base, outside):
        early, late = gibbsvec.trace(
            eras[30:50], "mouse", "year", near="outsider", cuts=[2000], base=vectors
        )
        assert early.high < late.low
        assert late.neighbours[0].lower().startswith("t2w")
    with pytest.raises(gibbsvec.UnknownWordError, match="the base has it, but the corpus does not"):
        gibbsvec.trace(eras, "outsider", "year", base=base)


def test_a_habit_of_two_authors_is_not_their_sides(authors):
    by_author, by_document = (
        gibbsvec.trace(authors, "pet", "side", near="t2w7", dim=12, block=it)
        for it in (None, "none")
    )
    assert by_author.block == "author"
    assert by_document[0].p < 0.001 < 0.05 < by_author[0].p


def test_weat_finds_an_association_and_not_its_absence(eras):
    lists = [[f"t{topic}w{number}" for number in range(5, 11)] for topic in (5, 6)]
    axes = ["t5w0,t5w1:t6w0,t6w1", (["t5w0", "t6w0"], ["t5w1", "t6w1"])]
    result = gibbsvec.trace(eras, lists, "year", axis=axes, weat=True, **HALVES)
    real, mixed = [points[0] for points in result.series if points[0].measure == "weat"]
    assert real.low > 1.5
    assert real.weat_p == pytest.approx(2 / 924)
    assert mixed.low < 0 < mixed.high


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        ([], {}, "at least one word"),
        ("absent", {}, "unknown word 'absent'"),
        ("t1w1 t1w2", {}, "name them in --phrase-list"),
        ("mouse", {"near": "absent,missing"}, "unknown word 'absent'"),
        ("mouse", {"near": ","}, "',' has none"),
        ([3], {}, "expected a word or a list of words, not 3"),
        ("mouse", {"axis": "t1w1,t1w2"}, "--axis must be two lists with a colon"),
        ("mouse", {"axis": "t1w1:T1W1"}, "both ends of --axis"),
        ("mouse", {"weat": True}, "--weat compares two lists"),
        (["mouse", "t1w1"], {"weat": True, "axis": "t1w1:t2w1"}, "at least two known words"),
        ("mouse", {"smooth": 5, "slices": 3}, "only one of --smooth"),
        ("mouse", {"fixed": True}, "--fixed is about"),
    ],
)
def test_unusable_requests_are_named(eras, words, options, message):
    with pytest.raises(gibbsvec.InputError, match=message):
        gibbsvec.trace(eras[::4], words, "year", dim=12, **options)


def test_the_command_prints_writes_and_draws(eras, tmp_path, command):
    groups = ["=1+1" if year < 2000 else "$b^" for year in eras["year"].to_pylist()]
    pyarrow.parquet.write_table(eras.append_column("group", pa.array(groups)), "eras.parquet")
    words = ("trace", "eras.parquet", "mouse", "--dim", 12, "--near", "t1w0", "--axis", "t1w1:t2w1")

    printed = command(*words, "--by", "year", "--cuts", 2000, "--json", "-o", "numbers.parquet")
    points = json.loads(printed)
    assert [(point["slice"][:4], point["measure"]) for point in points] == [
        ("1960", "near"),
        ("1960", "axis"),
        ("2000", "near"),
        ("2000", "axis"),
    ]
    assert points[1]["low"] < points[1]["value"] < points[1]["high"]
    stored = pyarrow.parquet.read_table("numbers.parquet")
    assert stored["value"].to_pylist() == [point["value"] for point in points]

    printed = command(*words, "--by", "group", "-o", "numbers.csv", "--plot", "groups.svg")
    assert "too rare: t1w0 (0 uses)" in printed
    assert "--fixed" in printed
    assert "The slices differ" in printed
    assert "=1+1" in (tmp_path / "groups.svg").read_text(encoding="utf-8")
    with (tmp_path / "numbers.csv").open(encoding="utf-8", newline="") as file:
        assert [row["slice"] for row in csv.DictReader(file)][-1] == "'=1+1"


def test_only_an_earlier_table_is_replaced(result, tmp_path):
    for name in ("numbers.csv", "numbers.parquet"):
        result.save(tmp_path / name)
        result.save(tmp_path / name)
    (tmp_path / "mine.csv").write_text("slice,word\n")
    with pytest.raises(gibbsvec.InputError, match="is not a table that trace wrote"):
        result.save(tmp_path / "mine.csv")
    with pytest.raises(gibbsvec.InputError, match=r"end it in \.csv or \.parquet"):
        result.save(tmp_path / "numbers.xlsx")


@pytest.mark.filterwarnings("error")
def test_a_figure_has_a_time_axis_and_bands(result, tmp_path):
    result.plot(tmp_path / "trace.svg")
    drawn = (tmp_path / "trace.svg").read_text(encoding="utf-8")
    assert drawn.count("PolyCollection") == len(result.series)
    assert "1960 to" in drawn
