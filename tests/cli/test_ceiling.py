import json

import pytest


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("word,x,y,n\nbank,0,0,600\nbank,0,3,400\n", encoding="utf-8")
    return path


def test_plain_words(run_cli, table):
    done = run_cli("ceiling", table, "--utterance", "word", "--meaning", "y", "--count", "n")
    assert "1,000 observations of 1 utterance and 2 meanings" in done.stdout
    assert "and 62.6%" in done.stdout


def test_json_with_repeated_options(run_cli, table):
    options = "--utterance word --meaning y --meaning x --count n --epsilon 1 --epsilon 2 --json"
    result = json.loads(run_cli("ceiling", table, *options.split()).stdout)
    assert result["floor"] < 0.6 < result["ceiling"] < result["fano"]
    assert result["entropy_bits"] == pytest.approx(0.971, abs=1e-3)
    assert [each["lookup"] for each in result["by_epsilon"]] == [0.6, 1]


def test_a_wrong_column_is_one_line(run_cli, table):
    done = run_cli("ceiling", table)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "utterance" in line
    assert "word" in line


def test_reproduce_prints_its_finding(run_cli, tmp_path):
    done = run_cli("reproduce", "packing-counterexample", "-o", tmp_path / "out")
    assert "a decoder reaches 1.000; Theorem 2 allows 0.773" in done.stdout
    assert (tmp_path / "out/counterexample.png").exists()
