import os

import numpy as np
import pytest
from typer.testing import CliRunner

import gibbsvec
from gibbsvec.cli.main import COMMANDS, app


def test_train_then_query(run_cli, topic_file, tmp_path, topics):
    model = tmp_path / "model"
    trained = run_cli("train", topic_file, "-o", model, "--dim", 4)
    assert "28 words" in trained.stdout
    assert "Counting" in trained.stderr
    assert np.array_equal(gibbsvec.load(model).vectors, gibbsvec.train(topic_file, dim=4).vectors)
    lines = run_cli("similar", model, "River", "--top", 3).stdout.splitlines()
    assert [line.split("\t")[0] in topics[0] for line in lines] == [True] * 3
    assert run_cli("analogy", model, "river", "piano", "lake").stdout.split()[0] in topics[1]
    unknown = run_cli("similar", model, "zzqx")
    assert (unknown.returncode, unknown.stdout) == (1, "")
    assert unknown.stderr.startswith("error: unknown word 'zzqx'")


@pytest.mark.parametrize(
    ("text", "message"), [(None, "does not exist"), ("", "empty"), ("one two", "--min-count")]
)
def test_bad_input_is_one_line_and_spares_the_model(run_cli, topic_file, tmp_path, text, message):
    gibbsvec.train(topic_file, dim=4).save(tmp_path / "model")
    if text is not None:
        (tmp_path / "bad.txt").write_text(text)
    failed = run_cli("--quiet", "train", tmp_path / "bad.txt", "-o", tmp_path / "model")
    [line] = failed.stderr.splitlines()
    assert failed.returncode == 1
    assert message in line
    assert gibbsvec.load(tmp_path / "model").dim == 4


def test_a_foreign_output_is_refused_before_training(run_cli, topic_file, tmp_path):
    failed = run_cli("train", topic_file, "-o", tmp_path)
    [line] = failed.stderr.splitlines()
    assert "not a gibbsvec model" in line
    assert list(tmp_path.iterdir()) == [topic_file]


def test_hash_seed_and_locale_change_nothing(run_cli, tmp_path):
    corpus = tmp_path / "tied.txt"
    corpus.write_text("é b c d\nd c ñ f\nf ñ b é\n" * 5, encoding="utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for name, variables in (("1", {}), ("2", ascii_locale)):
        env = os.environ | variables | {"PYTHONHASHSEED": name}
        run_cli("train", corpus, "-o", tmp_path / name, "--dim", 3, env=env, check=True)
    for file in ("words.json", "vectors.npy"):
        assert (tmp_path / "1" / file).read_bytes() == (tmp_path / "2" / file).read_bytes()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"  gibbsvec {command}" in CliRunner().invoke(app, [command, "--help"]).output


def test_version(run_cli):
    assert run_cli("--version").stdout == f"gibbsvec {gibbsvec.__version__}\n"
