import json
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gibbsvec import InputError
from gibbsvec.analysis import describe_ceiling, discrete_language, make_sample, measure_ceiling
from gibbsvec.analysis.ceilings.reading import read_sample
from gibbsvec.analysis.ceilings.settings import ColumnSettings


@pytest.fixture
def measure(tmp_path):
    def measure_text(text, **options):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return measure_ceiling(tmp_path / "table.csv", **options)

    return measure_text


def test_every_kind_of_table_gives_the_same_result(tmp_path):
    frame = pd.DataFrame({"utterance": ["NA", "007", "7"] * 40, "meaning": ["1", "1.0"] * 60})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_csv(tmp_path / "t.tsv", index=False, sep="\t")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    pq.write_table(pa.table(frame), tmp_path / "t.parquet", row_group_size=7)
    expected = measure_ceiling(frame)
    assert (expected.utterances, expected.meanings, expected.bounds[0].lookup) == (3, 2, 0.5)
    for table in [*tmp_path.iterdir(), pa.table(frame), frame.astype("category")]:
        assert measure_ceiling(table) == expected


def test_a_count_is_the_same_as_repeated_rows(measure):
    counted = measure("utterance,meaning,n\na,x,30\na,y,10\nb,y,5\na,x,2\nc,z,0\n", count="n")
    assert counted == measure("utterance,meaning\n" + "a,x\n" * 32 + "a,y\n" * 10 + "b,y\n" * 5)


@pytest.mark.parametrize("epsilon", [None, 0.5])
@pytest.mark.parametrize("rows", ["a,1,c\n", "a,1,c\nb,1,c\n" * 50, "a,1,c\nb,2,d\n" * 50])
@pytest.mark.parametrize("options", [{}, {"context": "c", "group": "c"}])
def test_one_row_one_class_and_two_classes(measure, rows, epsilon, options):
    summary = measure("utterance,meaning,c\n" + rows, epsilon=epsilon, **options)
    result = json.loads(json.dumps(summary.to_dict(), allow_nan=False))
    assert (result["ceiling"], result["fano"], result["entropy_bits"]) == (1, 1, 0)
    assert (result["floor"] > 0.85) == (summary.observations > 1 and not options)
    assert "100.0%" in describe_ceiling(summary)


def test_missing_values_are_counted(measure, tmp_path):
    summary = measure("utterance,meaning,c\na,x,k\n,x,k\na,,k\n,,k\nb,y,\n", context="c")
    assert (summary.observations, summary.rows_left_out) == (2, 3)
    assert summary.missing == {"utterance": 2, "meaning": 2, "c": 1}
    assert "2 in 'utterance', 2 in 'meaning', 1 in 'c'; 3 rows left" in describe_ceiling(summary)
    assert read_sample(tmp_path / "table.csv", ColumnSettings()).kept_rows.tolist() == [0, 4]


@pytest.mark.parametrize("other", ["Café", "café.", "cafe\u0301", "café ", "ｃafé"])
def test_lookalike_labels_stay_apart_and_are_named(other, caplog):
    table = pa.table({"utterance": ["1", "1.0"], "meaning": ["café", other]})
    assert measure_ceiling(table).meanings == 2
    (warning,) = caplog.messages
    assert "count as two meanings" in warning


def test_several_label_columns_make_one_meaning():
    table = pa.table({"utterance": ["u"] * 3, "a": ["x | y", "x", "x"], "b,c": ["z", "y | z", "z"]})
    assert measure_ceiling(table, meaning='a, "b,c"').meanings == 3


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a,x,0.5", {"count": "n"}, "whole numbers"),
        ("a,x,-1", {"count": "n"}, "whole numbers"),
        ("a,x,0", {"count": "n"}, "no observations"),
        ("a,x,inf", {"count": "n"}, "whole numbers"),
        ("a,x,2\nb,x,3\nTotal,x,5", {"count": "n"}, "'Total', adds up"),
        ("a,x,1e19", {"count": "n"}, "limit"),
        ("a,,1", {}, "every row has an empty cell in 'meaning'"),
        ("a,x,1", {"meaning": "sense"}, "utterance.*meaning"),
        ("a,x,1", {"meaning": "n,n", "epsilon": 1}, "once"),
        ("a,x,1", {"epsilon": 1}, "meaning"),
        ("a,x,1", {"count": "n", "group": "n"}, "one role"),
        ("a,1,1", {"utterance": "meaning", "epsilon": 1}, "one role"),
        ("a,1e200,1", {"epsilon": 1}, "coordinates"),
        ("a,1,1", {"epsilon": 0}, "positive"),
        ("a,1,1", {"epsilon": "nan"}, "positive"),
        ("a,1,1", {"epsilon": "wide"}, "numbers"),
        ("a,1,1", {"confidence": 95}, "--confidence"),
    ],
)
def test_bad_input_names_its_cause(measure, rows, options, message):
    with pytest.raises(InputError, match=message):
        measure(f"utterance,meaning,n\n{rows}\n", **options)


def test_what_context_adds():
    summary = measure_ceiling(discrete_language(0.4).sample(50_000))
    context = summary.bounds[0].with_context
    assert summary.floor < 0.46 < summary.ceiling
    assert 0.52 < context.least_gain < 0.54 < context.most_gain < 0.56
    text = describe_ceiling(summary)
    assert f"context adds between {int(context.least_gain * 100)}." in text
    assert "too few" not in text.lower()


def test_nothing_is_said_of_a_context_that_the_utterance_identifies():
    texts = np.arange(3000) // 5
    summary = measure_ceiling(make_sample(texts, texts % 3, contexts=texts // 10))
    assert summary.to_dict()["with_context"]["most_gain"] is None
    assert not re.search(r"adds|I\(M;C", describe_ceiling(summary))


def test_a_wide_gap_is_explained():
    random = np.random.default_rng(0)
    utterances, meanings = random.integers(3, size=(2, 3000))
    unique = np.arange(3000)
    for sample, options, reason in (
        (make_sample(unique, meanings), {}, "no bound exists"),
        (make_sample(utterances[:60], meanings[:60]), {}, "too few repeated utterances"),
        (make_sample(unique // 3, meanings), {}, "More texts, or more labels"),
        (make_sample(utterances, meanings, contexts=unique), {}, "repeat in the same context"),
        (make_sample(utterances, meanings, groups=unique % 4), {}, "too few groups"),
        (make_sample(utterances, random.normal(size=(3000, 20))), {"epsilon": 4.4}, "loose"),
    ):
        text = describe_ceiling(measure_ceiling(sample, **options))
        assert reason in text
        assert text.lower().count("too few") <= 1


def test_a_range_of_epsilon(measure):
    rows = "".join(f"a,{place}\n" for place in range(4)) * 100
    result = measure("utterance,meaning\n" + rows, epsilon="0.5,1,1.5,2").to_dict()
    assert [each["lookup"] for each in result["by_epsilon"]] == [0.25, 0.5, 0.75, 1]
    assert result["ceiling"] == result["by_epsilon"][0]["ceiling"]


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame])
def test_points_come_in_any_table(kind):
    points = [[0, 1], [2, 3], [0, 1]]
    assert make_sample(["a", "b", "a"], kind(points)).targets.tolist() == points
