"""The words that are left out, and a tokenizer that is named."""

import json
import pickle
import sys

import pytest
from typer.testing import CliRunner

import gibbsvec
from gibbsvec.cli.main import app
from gibbsvec.corpus import TextSettings, encode
from gibbsvec.corpus.text.custom import NamedTokenizer
from gibbsvec.runtime.errors import InputError

STOP_WORDS = ["The", "a", "and", "of"]


@pytest.mark.parametrize(
    "content",
    [
        "the\ndon't\nüber\n#tag\n",
        "\ufeffthe\r\n\r\n don't \r\nüber\r\n#tag",
        "the, don't; über\t#tag",
        "the don't über #tag",
        '# My list\n"the",\n"don\'t" | a comment\nüber # another\n#tag',
    ],
)
def test_a_list_as_people_save_it(tmp_path, content):
    (tmp_path / "list.txt").write_bytes(content.encode())
    assert TextSettings(stop_words=tmp_path / "list.txt").stop_words == (
        "#tag",
        "don't",
        "the",
        "über",
    )


def test_bad_lists_and_limits_are_named(tmp_path):
    (tmp_path / "latin.txt").write_bytes("über".encode("latin-1"))
    (tmp_path / "empty.txt").write_text("\n")
    for options, message in [
        ({"stop_words": "english"}, "no file english"),
        ({"stop_words": tmp_path / "latin.txt"}, "not UTF-8"),
        ({"stop_words": tmp_path / "empty.txt"}, "lists nothing"),
        ({"stop_words": [1]}, "list of strings, not 1"),
        ({"split_compounds": True, "tokenizer": str.split}, "drop --split-compounds"),
        ({"split_compounds": True, "pretokenized": True}, "drop --split-compounds"),
        ({"max_words": 0}, "--max-words must be at least 1"),
        ({"stop_words": ["a", "b"], "min_count": 1}, "one of the --stop-words"),
    ]:
        with pytest.raises(InputError, match=message):
            gibbsvec.train(["a b"], **options)


def test_stop_words_are_in_neither_the_model_nor_its_new_text(topic_sentences, topics, tmp_path):
    gibbsvec.train(topic_sentences, dim=4, stop_words=STOP_WORDS).save(tmp_path / "model")
    model = gibbsvec.load(tmp_path / "model")
    assert set(model.words) == {word for topic in topics for word in topic}
    assert model.tokenize(["The river of the moon"]) == [["river", "moon"]]


def test_max_words_keeps_the_commonest_that_are_not_stop_words(topic_sentences):
    every = gibbsvec.train(topic_sentences, dim=4).words
    options = {"stop_words": STOP_WORDS, "max_words": 10}
    assert gibbsvec.train(topic_sentences, dim=4, **options).words == every[4:14]
    assert gibbsvec.Ensemble.from_corpus(topic_sentences, **options).words == every[4:14]


def test_a_work_folder_notices_other_stop_words(topic_file, tmp_path):
    for stop_words in (["the"], ["river"]):
        resumed = gibbsvec.train(
            topic_file, dim=4, stop_words=stop_words, work_folder=tmp_path / "w"
        )
    assert (
        resumed.vectors == gibbsvec.train(topic_file, dim=4, stop_words=["river"]).vectors
    ).all()


def test_an_encoded_corpus_remembers_both(read, tmp_path):
    limited = encode(["a b c"], tmp_path / "limited.arrow", stop_words=["a"], max_words=5)
    assert (read(limited).text.stop_words, read(limited).text.max_words) == (("a",), 5)
    text = read(limited, stop_words=["b"], max_words=9).text
    assert (text.stop_words, text.max_words) == (("a", "b"), 9)
    with pytest.raises(InputError, match="--stop-words of its own"):
        read([encode(["d"], tmp_path / "plain.arrow"), limited])


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "bars.py").write_text(
        "def split(line):\n    return line.split('|')\n\ndef fail(line):\n    1 / 0\n\nsize = 3\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("bars", None)


def test_every_command_takes_the_options(own_module, tmp_path, topic_sentences):
    rows = [
        f"{text.replace(' ', '|').replace('river', '河水')},{n % 2}"
        for n, text in enumerate(topic_sentences)
    ]
    (tmp_path / "c.csv").write_text("\n".join(["text,side", *rows]), encoding="utf-8")
    (tmp_path / "stop.txt").write_text("\n".join(STOP_WORDS))
    options = ["--tokenizer", "bars:split", "--stop-words", "stop.txt", "--max-words", "24"]

    def run(*arguments):
        done = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    run("encode", "c.csv", "-o", "c.arrow", *options)
    assert "Wrote 24 words" in run("train", "c.arrow", "-o", "stored", "--dim", "4")
    assert "Wrote 24 words" in run("train", "c.csv", "-o", "model", "--dim", "4", *options)
    assert "河水" in run("stability", "c.csv", "lake", "--dim", "4", *options)
    assert json.loads(run("drift", "c.csv", "--by", "side", "--dim", "4", "--json", *options))

    assert "bars" not in (tmp_path / "model" / "model.json").read_text()
    assert gibbsvec.load("model").tokenize(["the河水lake"]) == [["河水", "lake"]]


def test_a_named_tokenizer_travels_as_its_name(own_module, tmp_path):
    assert pickle.loads(pickle.dumps(NamedTokenizer("bars:split", str(tmp_path))))("a|b") == [
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bars", "must be MODULE:FUNCTION"),
        ("absent:split", "No module named 'absent'"),
        ("bars:absent", "no attribute 'absent'"),
        ("bars:size", "not a function"),
        ("bars:fail", "failed on 'a b'.*ZeroDivisionError"),
    ],
)
def test_a_bad_tokenizer_is_named(read, own_module, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read(["a b"], tokenizer=NamedTokenizer(name, str(tmp_path)))
