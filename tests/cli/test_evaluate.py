"""The commands that take any vectors: evaluate, export and plot."""

import json

import pyarrow.parquet as pq
import pytest

import gibbsvec


@pytest.fixture
def files(tmp_path):
    (tmp_path / "[red].txt").write_text("man 1 0 0\nwoman 1 1 0\nking 0 0 1\nqueen 0 1 1\n")
    (tmp_path / "fewer.txt").write_text("man 1 0 0\nwoman 1 1 0\nking 0 0 1\n")
    (tmp_path / "q.txt").write_text(": [bold]\nman woman king queen\n: other\nman woman boy girl\n")
    (tmp_path / "s.csv").write_text("a,b,score\nman,woman,9\nman,king,1\nwoman,queen,5\n")
    return tmp_path


def test_json_answers_and_heat_map(run_cli, files):
    run = run_cli(
        *("evaluate", "[red].txt", "-b", "q.txt", "--benchmark", "s.csv", "--json"),
        *("--method", "3CosMul", "--answers", "a.parquet", "--heat-map", "h.pdf"),
        cwd=files,
    )
    keys = ("vectors", "benchmark", "method", "score", "coverage")
    assert [[result[key] for key in keys] for result in json.loads(run.stdout)] == [
        ["[red].txt", "q.txt", "3cosmul", 0.5, 0.5],
        ["[red].txt", "s.csv", "spearman", 1, 1],
    ]
    assert pq.read_table(files / "a.parquet")["answer"][0].as_py() == "queen"
    assert (files / "h.pdf").read_bytes().startswith(b"%PDF")


def test_the_table_sets_vectors_side_by_side(run_cli, files):
    run = run_cli("evaluate", "[red].txt", "fewer.txt", "-b", "q.txt", "-b", "s.csv", cwd=files)
    lines = [" ".join(line.split()) for line in run.stdout.splitlines()]
    assert "[bold] 100.0 (100%) 0.0 0.0 ( 0%) 0.0" in lines
    assert "q.txt 3cosadd [red].txt 50.0 0.0 to 100.0 50.0% 100.0 4 0.0" in lines
    assert "fewer.txt 0.0 0.0 to 0.0 0.0% - 3 0.0 +0.0 0.0 to 0.0" in lines
    assert "only the 3 words that all the vectors have" in run.stdout


def test_export_and_plot(run_cli, files):
    assert run_cli("export", "[red].txt", "out.bin", cwd=files).returncode == 0
    assert gibbsvec.load(files / "out.bin").vector("queen").tolist() == [0, 1, 1]
    assert run_cli("plot", "out.bin", "king", "-o", "map.png", cwd=files).returncode == 0
    assert (files / "map.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("evaluate", "absent.bin", "-b", "q.txt"), "absent.bin does not exist"),
        (("evaluate", "fewer.txt", "-b", "q.txt", "--answers", "fewer.txt"), ".parquet"),
        (("evaluate", "v.parquet", "--answers", "./v.parquet"), "not a table of answers"),
        (("export", "fewer.txt", "out.xlsx"), ".bin, .vec, .kv or .parquet"),
    ],
)
def test_errors_are_one_line(run_cli, files, arguments, message):
    gibbsvec.export(files / "fewer.txt", files / "v.parquet")
    run = run_cli(*arguments, cwd=files)
    assert run.returncode == 1 and not run.stdout
    assert message in run.stderr and len(run.stderr.splitlines()) == 1
