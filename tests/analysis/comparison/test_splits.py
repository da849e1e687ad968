import numpy as np
import pyarrow as pa
import pytest

from gibbsvec.analysis import load_task
from gibbsvec.analysis.comparison.splits import split_task
from gibbsvec.analysis.tasks.settings import PARTS, SplitSettings
from gibbsvec.runtime.errors import InputError

RANDOM = np.random.default_rng(0)
ITEMS, RATERS = np.divmod(np.arange(2000), 20)
COLUMNS = {
    "utterance": np.char.add("item ", ITEMS.astype(str)),
    "meaning": RANDOM.choice(["yes", "no"], 2000),
    "sense": np.char.add(np.char.add("s", ITEMS.astype(str)), RANDOM.choice(["a", "b"], 2000)),
    "rater": RATERS,
    "document": ITEMS // 2,
    "speaker": np.where(ITEMS < 10, RATERS, ITEMS),  # ten common texts, and rare ones
    "by_item": np.where(ITEMS < 80, "Train", " TEST"),
    "by_row": np.where(RATERS < 15, "train", "test"),
    "overlapping": np.where(np.arange(2000) < 1610, "train", "dev"),
}
TABLE = pa.table(COLUMNS)


def split(table=TABLE, *, folds=1, test_on="auto", **options):
    settings = SplitSettings(options.get("split"), folds, test_on)
    return split_task(load_task(table, **options), settings, 0, 0.95)


def rows(problem):
    return [getattr(problem, part).sample.counts > 0 for part in PARTS]


def assert_apart(problem, column):
    train, validation, test = (set(column[own]) for own in rows(problem))
    assert train and validation and test
    assert not (train & validation or train & test or validation & test)


def test_test_texts_are_new_and_known_texts_stand_beside_them():
    splits = split()
    (new,), (known,) = splits.headline.problems, splits.known.problems
    assert splits.tested_on == "new" and sum(rows(new)).all()
    assert_apart(new, ITEMS)
    assert_apart(known, np.arange(2000))
    assert set(known.test.inputs) <= set(known.train.inputs)


def test_case_and_punctuation_do_not_make_a_text_new():
    spellings = [
        text.upper() if row % 2 else f"{text} !" for row, text in enumerate(COLUMNS["utterance"])
    ]
    assert_apart(split(pa.table(COLUMNS | {"utterance": spellings})).headline.problems[0], ITEMS)


@pytest.mark.parametrize("folds", [1, 3])
@pytest.mark.parametrize("group", ["document", "rater", "speaker"])
def test_groups_and_texts_are_both_kept_apart(group, folds):
    for problem in split(group=group, folds=folds).headline.problems:
        assert_apart(problem, ITEMS)
        assert_apart(problem, COLUMNS[group])


@pytest.mark.parametrize("test_on", ["new", "known"])
def test_folds_test_every_row_once(test_on):
    problems = split(folds=4, test_on=test_on).headline.problems
    assert (sum(rows(problem)[2] for problem in problems) == 1).all()
    for problem in problems:
        assert_apart(problem, ITEMS if test_on == "new" else np.arange(2000))


def test_an_official_test_part_stays_whole_and_its_texts_leave_training():
    splits = split(split="by_item")
    assert (rows(splits.headline.problems[0])[2] == (ITEMS >= 80)).all()
    assert not sum(rows(splits.known.problems[0]))[ITEMS >= 80].any()

    (problem,) = split(split="overlapping").headline.problems
    assert (rows(problem)[2] == (COLUMNS["overlapping"] == "dev")).all()
    assert_apart(problem, ITEMS)


@pytest.mark.parametrize(
    ("table", "options", "reason"),
    [
        (TABLE, {"meaning": "sense"}, "belong to one text"),
        (TABLE[:100], {}, "only 5 different texts"),
        (TABLE, {"split": "by_row"}, "--split puts most"),
        (TABLE, {"test_on": "known"}, "--test-on"),
    ],
)
def test_known_texts_are_the_headline_only_for_a_reason(table, options, reason):
    splits = split(table, **options)
    assert splits.tested_on == "known" and reason in splits.why_known


def test_texts_that_never_repeat_are_new_however_few():
    assert split(TABLE.take(np.arange(0, 120, 20))).tested_on == "new"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE[:80], {"group": "document"}, "2 groups are too few"),
        (TABLE, {"folds": 30, "group": "rater"}, "too few .* in 30 folds"),
        (TABLE, {"split": "by_row", "test_on": "new"}, "cannot test on new texts"),
        (TABLE, {"split": "by_item", "folds": 5}, "give only one"),
        (TABLE, {"split": "rater"}, "must say train, .* but it has '0'"),
        (TABLE[:100], {"split": "by_item"}, "has no test row"),
        ("topics", {"split": "part"}, "--split is for your own tables"),
    ],
)
def test_impossible_splits_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        split(table, **options)
