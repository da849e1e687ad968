"""The examples of the manual's pages on queries and texts, run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath

import gibbsvec

DOCS = Path(__file__).parent.parent / "docs"


@pytest.fixture(scope="module")
def users_folder(tmp_path_factory, topic_sentences):
    folder = tmp_path_factory.mktemp("guides")
    shutil.copy(datapath("head500.noblanks.cor"), folder / "corpus.txt")
    gibbsvec.train(folder / "corpus.txt", dim=50, min_count=20).save(folder / "model")
    reviews = {"text": topic_sentences[:300], "label": ["water", "music", "food"] * 100}
    pd.DataFrame(reviews).to_csv(folder / "reviews.csv", index=False)
    return folder


@pytest.fixture
def follow(users_folder, monkeypatch, run_cli):
    """Run a page's code, and return its variables."""
    monkeypatch.chdir(users_folder)

    def run(page):
        text, variables = (DOCS / page).read_text(encoding="utf-8"), {}
        for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
            if language == "python":
                exec(code, variables)
                continue
            for line in code.splitlines():
                done = run_cli(*shlex.split(line)[1:])
                assert done.returncode == 0, done.stderr
        return variables

    return run


def test_using_vectors(follow):
    assert "river" in dict(follow("using-vectors.md")["sources"])


def test_texts(follow):
    found = follow("texts.md")
    for name in ("pipeline", "both"):
        assert found[name].predict(["a violin tune", "onion soup"]).tolist() == ["music", "food"]
    assert {hit.metadata["label"] for hit in found["hits"]} == {"water"}


def assert_agree(ours, theirs):
    if isinstance(theirs, list | tuple):
        for both in zip(ours, theirs, strict=True):
            assert_agree(*both)
    elif isinstance(theirs, str | bool):
        assert ours == theirs
    else:
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_from_gensim(follow):
    variables = follow("from-gensim.md")
    queries = (DOCS / "from-gensim.md").read_text(encoding="utf-8").split("## Queries")[1]
    rows = re.findall(r"^\| `(.*)` \| `(.*)` \|$", queries, re.MULTILINE)
    assert len(rows) > 15
    for theirs, ours in rows:
        assert_agree(eval(ours, variables), eval(theirs, variables))
