"""The README's examples, run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from gensim.test.utils import datapath

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(f"```{language}\n(.*?)```", README, flags=re.DOTALL)


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    shutil.copy(datapath("head500.noblanks.cor"), tmp_path / "corpus.txt")
    rows = ["bank,river", "bank,money", "bank,money", "shore,river", "cash,money"] * 40
    (tmp_path / "senses.csv").write_text("\n".join(["word,sense", *rows]), encoding="utf-8")
    monkeypatch.chdir(tmp_path)


def test_commands(run_cli):
    lines = [line for block in examples("sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("gibbsvec ")]
    assert len(commands) >= 5
    for _, *arguments in commands:
        done = run_cli(*arguments)
        assert done.returncode == 0, done.stderr
        assert done.stdout


def test_python():
    [program] = examples("python")
    names = {}
    exec(program, names)
    assert names["keyed"].vector_size == 300
    assert names["best"] == pytest.approx(0.889972)


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 10
    assert [link for link in links if not link.exists()] == []
