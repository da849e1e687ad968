import logging
import re

import numpy as np
import pyarrow as pa
import pytest
from typer.testing import CliRunner

import gibbsvec
from gibbsvec.cli.main import app


@pytest.fixture(scope="session")
def write_documents():
    """Each sentence is about one of 12 topics. Topic 3 has the words t3w0 to t3w14."""

    def write(n_documents, seed, n_sentences=60):
        random = np.random.default_rng(seed)
        documents = []
        for _ in range(n_documents):
            topics = random.integers(12, size=(n_sentences, 1)).repeat(8, axis=1)
            stray = random.random(topics.shape) < 0.2
            topics[stray] = random.integers(12, size=stray.sum())
            words = random.integers(15, size=topics.shape)
            sentences = np.char.add(
                np.char.add("t", topics.astype(str)), np.char.add("w", words.astype(str))
            )
            documents.append("\n".join(map(" ".join, sentences)))
        return documents

    return write


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run the command line in this process, in an empty folder. Returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("gibbsvec"), "handlers", [])

    def run(*arguments):
        done = CliRunner().invoke(app, ["--quiet", *map(str, arguments)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    level = logging.getLogger("gibbsvec").level
    yield run
    logging.getLogger("gibbsvec").setLevel(level)


@pytest.fixture(scope="session")
def eras(write_documents):
    """From 2000, `mouse` moves from topic 1 to topic 2, and `fading` is five times rarer."""
    years, texts, random = list(range(1960, 2040)), [], np.random.default_rng(0)

    def fade(_):
        return "fading" if random.random() < 0.2 else "t3w14"

    for year, text in zip(years, write_documents(80, 0, n_sentences=40), strict=True):
        text = re.sub(r"t3w[01]\b", "fading" if year < 2000 else fade, text)
        texts.append(text.replace("t1w0" if year < 2000 else "t2w0", "mouse"))
    return pa.table({"text": texts, "year": years})


@pytest.fixture(scope="session")
def authors(write_documents):
    """Five authors on each side. Two on the left use `pet` in topic 2, the rest in topic 1."""
    names = [document // 12 for document in range(120)]
    texts = [
        text.replace("t2w0" if name < 2 else "t1w0", "pet") + "\nt2w1 pet t2w3" * 3 * (name < 2)
        for name, text in zip(names, write_documents(120, 0, 20), strict=True)
    ]
    sides = ["left" if name < 5 else "right" for name in names]
    return pa.table({"text": texts, "side": sides, "author": names, "day": np.arange(120) % 7})


@pytest.fixture(scope="session")
def base(write_documents):
    """A model of much more text, which also knows `outsider` from topic 2."""
    texts = [text.replace("t2w5", "outsider", 2) for text in write_documents(150, 5)]
    return gibbsvec.train(texts, dim=12)
