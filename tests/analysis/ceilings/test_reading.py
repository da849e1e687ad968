import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from gibbsvec import InputError
from gibbsvec.analysis import load_task, measure_ceiling
from gibbsvec.analysis.ceilings.reading import read_sample
from gibbsvec.analysis.ceilings.settings import ColumnSettings

WORDS = np.array(["yes", "no", "yes, if / when"])
TEXTS = [f"text {number}" for number in range(200)]


def draw(raters=4, classes=3):
    random = np.random.default_rng(0)
    shares = random.dirichlet([0.4] * classes, len(TEXTS))
    return np.array([random.choice(classes, raters, p=own) for own in shares])


CODES = draw()
LABELS = WORDS[CODES].tolist()
COUNTS = [np.bincount(row, minlength=3).tolist() for row in CODES]


def read(source, points=False, **options):
    return read_sample(source, ColumnSettings(**options), points=points)


def observed(sample):
    texts = sample.utterance_labels.take(sample.utterances).to_pylist()
    labels = sample.meaning_labels.take(sample.meanings).to_pylist()
    totals = Counter()
    for text, label, count in zip(texts, labels, sample.counts, strict=True):
        totals[text, label] += count
    return totals


def expected(rows):
    return Counter((text, str(it)) for text, row in zip(TEXTS, rows, strict=True) for it in row)


def frame(**columns):
    return pd.DataFrame({"utterance": TEXTS, **columns})


def wide(rows, names):
    return frame(**dict(zip(names, zip(*rows, strict=True), strict=True))), names


LAYOUTS = {
    "a column a rater": (*wide(LABELS, ["r1", "r2", "r3", "r4"]), LABELS),
    "raters by name": (*wide(LABELS, ["ana", "bo", "cy", "di"]), LABELS),
    "numbered raters' numbers": (*wide(CODES, ["r1", "r2", "r3", "r4"]), CODES),
    "a column a label": (
        frame(**dict(zip(WORDS, np.transpose(COUNTS), strict=True))),
        'yes,no,"yes, if / when"',
        LABELS,
    ),
    **{
        f"joined by {mark!r}": (frame(meaning=list(map(mark.join, LABELS))), "meaning", LABELS)
        for mark in ("#", " | ", ";")
    },
    **{
        f"numbers joined by {mark!r}": (
            frame(meaning=[mark.join(map(str, row)) for row in rows]),
            "meaning",
            rows,
        )
        for mark, rows in ((", ", CODES - 1), (" ", CODES), (",", CODES[:, :2]))
    },
    "lists": (frame(meaning=LABELS), "meaning", LABELS),
    "lists of numbers": (frame(meaning=CODES.tolist()), "meaning", CODES),
    "arrays": (frame(meaning=list(WORDS[CODES % 2])), "meaning", WORDS[CODES % 2]),
    "counts by place": (frame(meaning=COUNTS), "meaning", CODES),
    "counts by label": (frame(meaning=[dict(Counter(row)) for row in LABELS]), "meaning", LABELS),
    "labels by rater": (
        frame(meaning=[dict(zip("abcd", row, strict=True)) for row in LABELS]),
        "meaning",
        LABELS,
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_in_every_kind_of_table_gives_the_same_labels(layout, tmp_path):
    table, meaning, rows = LAYOUTS[layout]
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    table.to_parquet(tmp_path / "t.parquet")
    for source in (table, *tmp_path.iterdir()):
        assert observed(read(source, meaning=meaning)) == expected(rows)


def test_texts_may_have_different_numbers_of_labels():
    rows = [row[: 1 + at % 4] for at, row in enumerate(CODES.tolist())]
    gappy = pd.DataFrame([{f"rater {n}": it for n, it in enumerate(row)} for row in rows]).assign(
        utterance=TEXTS
    )
    assert observed(read(gappy, meaning=list(gappy)[:4])) == expected(rows)
    assert observed(read(gappy.astype(str).fillna("NA"), meaning=list(gappy)[:4])) == expected(rows)
    assert observed(read(frame(meaning=rows))) == expected(rows)
    counts = [dict(Counter(map(str, row))) for row in rows]
    assert observed(read(frame(meaning=counts))) == expected(rows)
    columns = pd.DataFrame(counts).rename(columns={"0": "a", "1": "b", "2": "c"})
    letters = [["abc"[it] for it in row] for row in rows]
    assert observed(read(columns.assign(utterance=TEXTS), meaning="a,b,c")) == expected(letters)


def test_a_row_without_labels_is_left_out_and_counted():
    table = {"utterance": ["a", "b", None, "d"], "meaning": [["x", "x"], [], ["y"], ["y", "y"]]}
    sample = read(table)
    assert (sample.kept_rows.tolist(), sample.rows_left_out) == ([0, 0, 3, 3], 2)


def test_a_stray_word_or_a_row_of_totals_among_counts_is_named():
    stray = [["#DIV/0!", 1, 3], *COUNTS[1:]]
    for table, meaning in (wide(stray, ["c1", "c2", "c3"]), (frame(meaning=stray), "meaning")):
        with pytest.raises(InputError, match="must hold numbers, not '#DIV/0!'"):
            read(table, meaning=meaning)
    assert read(frame(meaning=[["n/a", 1, 3], *COUNTS[1:]])).size == 800
    table, meaning = wide(COUNTS, ["a", "b", "c"])
    table.loc[len(table)] = ["Total", *np.sum(COUNTS, axis=0)]
    with pytest.raises(InputError, match="'Total', adds up"):
        read(table, meaning=meaning)


def test_an_utterance_of_several_nested_keys(tmp_path):
    pairs = [("a | b", "c"), ("a", "b | c"), ("a", "b | c")]
    rows = [{"pair": {"p": p, "h": h}, "meaning": "x"} for p, h in pairs]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    sample = read(tmp_path / "t.jsonl", utterance="pair.p,pair.h")
    assert sample.utterances.tolist() == [0, 1, 1]
    assert [part.to_pylist() for part in sample.utterance_parts] == [["a | b", "a"], ["c", "b | c"]]


@pytest.mark.parametrize(
    "labels",
    [
        ["yes, if", "no", "in the middle, neither"],
        ["very very good", "very very bad", "so so", "good"],
        ["[noise]", "[no speech]", "(laughs)"],
        ["0,5", "1,0", "0,0"],
        ["the side of the river", "a place that a person pays", "the top of the hill"],
    ],
)
def test_labels_that_hold_a_separator_stay_whole(labels):
    sample = read({"utterance": ["u"] * len(labels), "meaning": labels})
    assert sample.meaning_labels.to_pylist() == labels


RANDOM = np.random.default_rng(1)
TAGS = [RANDOM.choice(list("abcdefg"), 3, replace=False).tolist() for _ in TEXTS]


@pytest.mark.parametrize(
    ("table", "meaning"),
    [
        wide(CODES % 2, ["toxic", "rude", "spam", "long"]),
        wide(np.array(["no", "yes"])[CODES % 2], ["toxic", "rude", "spam", "long"]),
        wide(RANDOM.integers(1, 6, (200, 2)), ["valence", "arousal"]),
        (frame(meaning=RANDOM.integers(4, size=(200, 3)).tolist()), "meaning"),
        (frame(meaning=TAGS), "meaning"),
        (frame(meaning=list(map("|".join, TAGS))), "meaning"),
    ],
)
def test_an_ambiguous_layout_is_refused_with_choices_that_work(table, meaning):
    with pytest.raises(InputError, match=r"--layout raters if .* --layout single if"):
        read(table, meaning=meaning)
    assert read(table, meaning=meaning, layout="single").size == len(TEXTS)
    assert read(table, meaning=meaning, layout="raters").size >= 2 * len(TEXTS)


@pytest.mark.parametrize(
    ("meanings", "options", "message"),
    [
        ([[0.3, 0.7], [0.5, 0.5]], {}, "shares"),
        ([[0.3, 0.7], [0.5, 0.5]], {"layout": "counts"}, "whole numbers"),
        ([["a", "a"], ["b", "b"]], {"layout": "counts"}, "must hold numbers"),
        ([[{"by": 1, "label": "a"}], []], {}, "plain list"),
        (["['a', 'a']", "['b', 'b']", "['b', 'c"], {}, "is neither"),
        (["a", "b"], {"layout": "raters"}, "--separator"),
        ([["a", "a"], ["b", "b"]], {"separator": "#"}, "no --separator"),
        (["a#a", "b#b"], {"count": "n"}, "--count is for rows of one label"),
        (["a", "b"], {"layout": "wide"}, "single or raters or counts"),
        (["a", "b"], {"layout": "single", "separator": "#"}, "--separator"),
    ],
)
def test_bad_annotations_name_their_cause(meanings, options, message):
    rows = list(range(len(meanings)))
    with pytest.raises(InputError, match=message):
        read(pd.DataFrame({"utterance": rows, "meaning": meanings, "n": 1}), **options)


@pytest.mark.parametrize(
    "numbers",
    [
        RANDOM.random(200).round(2),
        RANDOM.integers(1900, 2000, 200),
        [f"{n % 7},{n % 9}5" for n in range(200)],
    ],
)
def test_many_different_numbers_are_not_taken_for_classes(numbers):
    table = frame(meaning=numbers)
    with pytest.raises(InputError, match=r"different numbers.*--epsilon.*--layout single"):
        measure_ceiling(table)
    assert read(table, layout="single").points is None
    assert read(table, points=None).points.shape[1] == 1


def test_numbered_classes_are_classes_with_a_warning(caplog):
    assert read(frame(meaning=np.arange(200) % 77), points=None).points is None
    assert "77 different numbers" in caplog.text


def test_with_an_epsilon_columns_are_coordinates_and_raters_give_numbers():
    table, names = wide(CODES, ["L", "a", "b", "c"])
    assert read(table, True, meaning=names).targets.tolist() == CODES.tolist()
    ratings = CODES.reshape(-1, 1).tolist()
    assert read(table, True, meaning=names, layout="raters").targets.tolist() == ratings
    table, names = wide(CODES, [f"rater{n}" for n in range(4)])
    assert read(table, True, meaning=names).targets.tolist() == ratings
    assert read({"utterance": ["a", "b"], "meaning": ["1, 2, 2", "-3, 0"]}, True).size == 5
    with pytest.raises(InputError, match="a column of its own"):
        read(frame(meaning=CODES.tolist()), True)


def test_a_column_named_count_is_used(tmp_path):
    path = tmp_path / "senses.csv"
    path.write_text("utterance,meaning,Count\nbank,river,12\nbank,money,30\n")
    assert measure_ceiling(path).observations == load_task(path).sample.size == 42
    assert measure_ceiling(path, count="").observations == 2
    assert read(frame(meaning=LABELS, count=4)).size == 800
    for count in ("0.5", "many"):
        path.write_text(f"utterance,meaning,count\nbank,river,{count}\n")
        with pytest.raises(InputError, match="--count ''"):
            measure_ceiling(path)


def test_the_raters_of_one_sentence_are_a_group_where_its_word_recurs():
    table = frame(meaning=LABELS).assign(utterance=["bank", "bass"] * 100)
    assert len(set(read(table).groups)) == 200
    assert read(table, sampled="rows").groups is None
    table["sentence"] = [*TEXTS[:-2], *TEXTS[:2]]
    in_context = measure_ceiling(table, context="sentence").bounds[0].with_context
    assert in_context.ceiling == measure_ceiling(table, utterance="utterance,sentence").ceiling


@pytest.mark.parametrize(
    ("file", "utterance", "meaning", "size", "classes"),
    [
        ("circa/circa-data.tsv", "question-X,answer-Y", "judgements", None, 8),
        (
            "chaosnli/chaosNLI_snli.jsonl",
            "example.premise,example.hypothesis",
            "label_counter",
            151_400,
            3,
        ),
        ("chaosnli/chaosNLI_snli.jsonl", "uid", "label_count", 151_400, 3),
        ("commitmentbank/CommitmentBank-items.csv", "Target", "Reponses", 11_545, 7),
    ],
)
def test_published_tables_need_only_their_column_names(
    shared_data, file, utterance, meaning, size, classes
):
    sample = read(shared_data / "meaning" / file, utterance=utterance, meaning=meaning)
    assert len(sample.meaning_labels) == classes
    assert size in (None, sample.size)
