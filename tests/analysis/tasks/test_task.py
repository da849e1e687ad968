import pyarrow as pa
import pytest

from gibbsvec.analysis import load_task
from gibbsvec.runtime.errors import InputError

TABLE = pa.table(
    {
        "utterance": ["bank", "NA", None, "bank", "bank"],
        "meaning": ["money", "007", "money", "river", "money"],
        "sentence": ["a bank loan", "NA", "x", "the Bank of the Seine", "a bank loan"],
        "before": ["We are broke.", None, "x", "Look, a swan.", "We are broke."],
        "start": [2, 0, 0, 4, 2],
        "end": [6, 2, 1, 8, 6],
    }
)


def texts_by_row(task):
    return [task.inputs.texts[code] if code >= 0 else None for code in task.inputs.table_rows]


def test_inputs_are_the_distinct_utterances_and_rows_keep_their_places():
    task = load_task(TABLE, context="before")
    assert task.inputs.texts == ["NA", "bank"] and task.inputs.spans is None
    assert texts_by_row(task) == ["bank", "NA", None, "bank", "bank"]
    assert task.labels[task.sample.meanings].tolist() == ["money", "007", "river", "money"]
    assert task.sample.rows_left_out == 1


def test_context_goes_before_the_marked_utterance():
    task = load_task(TABLE, context="before", with_context=True)
    assert texts_by_row(task)[:4] == ["We are broke.\nbank", "NA", None, "Look, a swan.\nbank"]
    assert task.inputs.parts()[0] == ["bank", "NA", "bank"]
    assert task.sample.utterances.tolist() == [2, 1, 0, 2]


def test_a_span_marks_the_utterance_inside_its_context():
    task = load_task(TABLE, context="sentence", span="start,end", with_context=True)
    assert task.inputs.parts() == [["NA", "bank", "Bank"], [" ", "a   loan", "the   of the Seine"]]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (TABLE, {"with_context": True}, "name it with --context"),
        (TABLE, {"context": "sentence", "span": "start"}, "two columns"),
        (TABLE, {"context": "sentence", "span": "end,start", "with_context": True}, "not lie in"),
        (
            TABLE[:1],
            {"context": "before", "span": "start,end", "with_context": True},
            "marks ' are'",
        ),
        ("topcis", {}, "neither a file nor one of the tasks"),
        ("topics", {"group": "speaker"}, "--group is for your own tables"),
        ("topics", {"epsilon": 0.1}, "takes no --epsilon"),
    ],
)
def test_mistakes_are_named(source, options, message):
    with pytest.raises(InputError, match=message):
        load_task(source, **options)
