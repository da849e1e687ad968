"""A first `~` means the home folder in every path, and no folder is ever named `~`."""

import pytest

import gibbsvec
from gibbsvec import InputError
from gibbsvec.corpus import encode
from gibbsvec.evaluate import evaluate, heat_map, write_answers
from gibbsvec.io.downloads import cache_folder, find_local


@pytest.fixture
def home(tmp_path, monkeypatch):
    home, work = tmp_path / "home", tmp_path / "work"
    home.mkdir()
    work.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.chdir(work)
    (home / "v.txt").write_text("a 1 0\nb 1 1\nc 0 1\n")
    yield home
    assert not list(work.iterdir())


def test_training(home, topic_file):
    encoded = encode(topic_file, "~/corpus.arrow", scratch="~/scratch")
    assert encoded.path == home / "corpus.arrow"
    model = gibbsvec.train("~/corpus.arrow", dim=4, work_folder="~/stages")
    model.save("~/model")
    assert gibbsvec.load("~/model").words == gibbsvec.load(home / "model").words
    assert (home / "stages").is_dir()
    with pytest.raises(InputError, match="not an encoded corpus"):
        encode(topic_file, "~/v.txt")


def test_exports_answers_and_figures(home):
    (home / "rated.csv").write_text("a,b,2\na,c,1\n")
    gibbsvec.export("~/v.txt", "~/v.parquet")
    results = evaluate("~/v.parquet", "~/rated.csv", answers=True, resamples=0)
    write_answers(results, "~/answers.parquet")
    heat_map(results, "~/map.png")
    assert (home / "answers.parquet").exists() and (home / "map.png").exists()
    with pytest.raises(InputError, match="exists"):
        write_answers(results, "~/v.parquet")


def test_comparing(home):
    pytest.importorskip("torch")
    (home / "task.csv").write_text("utterance,meaning\n" + "a,x\nb,y\nc,x\n" * 20)
    comparison = gibbsvec.analysis.compare("~/task.csv", "~/v.txt", "~/report", probes="ridge")
    assert comparison.report == home / "report" / "report.html"
    probe = next((home / "report").glob("*.npz"))
    assert gibbsvec.analysis.load_probe(f"~/report/{probe.name}").layers


def test_the_environments_folders(home, monkeypatch):
    monkeypatch.setenv("GIBBSVEC_CACHE", "~/cache")
    monkeypatch.setenv("GIBBSVEC_DATA", "~")
    assert (cache_folder(), find_local("v.txt")) == (home / "cache", home / "v.txt")


def test_the_command_line(home, run_cli):
    assert run_cli("export", "~/v.txt", "~/v.bin").returncode == 0
    assert gibbsvec.load(home / "v.bin").words == ["a", "b", "c"]
