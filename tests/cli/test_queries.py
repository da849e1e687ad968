"""similar, embed and search."""

import json

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "v.txt").write_text("man 1 0 0\nwoman 1 1 0\nking 0 0 1\nqueen 0 1 1\nx 1 0 1\n")
    (tmp_path / "rows.csv").write_text('id,body\n7,A man.\n8,"The \x1b[2J Queen, [red]"\n')


def test_similar_adds_subtracts_and_guesses_only_when_asked(run_cli):
    query = "similar", "v.txt", "kings", "woman", "--minus", "man"
    refused, guessed = run_cli(*query), run_cli(*query, "--guess")
    assert refused.returncode and "did you mean 'king'?" in refused.stderr
    assert guessed.stdout.startswith("queen\t") and "guessed from king" in guessed.stderr


def test_embed(run_cli):
    options = "--text-column", "body", "--pooling", "mean"
    assert run_cli("embed", "v.txt", "rows.csv", "-o", "x.npy", *options).returncode == 0
    assert np.load("x.npy").tolist() == [[1, 0, 0], [0, 1, 1]]


def test_search_prints_no_control_codes_and_keeps_them_in_json(run_cli):
    query = "search", "v.txt", "rows.csv", "king", "--text-column", "body", "--top", 1
    heading, text = run_cli(*query).stdout.splitlines()[:2]
    assert "id=8" in heading and text == "The \ufffd[2J Queen, [red]"
    assert json.loads(run_cli(*query, "--json").stdout)[0]["text"] == "The \x1b[2J Queen, [red]"
