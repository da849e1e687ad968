import errno
import os
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gibbsvec
from gibbsvec.embed.count import adding, matrix
from gibbsvec.embed.count.sparse import SparseRows
from gibbsvec.embed.project import core
from gibbsvec.execution import spilling as store
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.execution.memory import INTERPRETER_BYTES, TASK_BYTES
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.progress import report_progress

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# The command line, which signals itself at a chosen step once its scratch folder holds files.
SIGNALLED = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
from gibbsvec.cli import main
from gibbsvec.runtime.progress import report_progress
number, wanted = int(sys.argv.pop(1)), sys.argv.pop(1)
def watch(step, done, total):
    if step == wanted and done:
        os.kill(os.getpid(), number)
with report_progress(watch):
    main.main()
"""


def run_signalled(number, step, *arguments):
    command = [sys.executable, "-c", SIGNALLED, int(number), step, "--quiet", "train", *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def spilling(tmp_path, corpus, in_memory, tight):
    """The arguments of a run that spills, and would replace a model."""
    in_memory.save(tmp_path / "model")
    options = ("--dim", 16, "--seed", 1, "--memory", tight, "--scratch", tmp_path / "scratch")
    return (corpus, "-o", tmp_path / "model", *options)


@given(
    st.lists(
        st.lists(st.dictionaries(st.integers(0, 7), st.integers(1, 2**30)), min_size=3, max_size=3),
        min_size=1,
        max_size=5,
    ),
    st.integers(0, 30),
)
def test_adding_matches_dictionaries(parts, waiting):
    def sparse(rows):
        rows = [dict(sorted(row.items())) for row in rows]
        return SparseRows(
            np.cumsum([0, *map(len, rows)]),
            np.array([column for row in rows for column in row], np.uint16),
            np.array([value for row in rows for value in row.values()], np.float64),
        )

    expected = [{}, {}, {}]
    for part in parts:
        for total, row in zip(expected, part, strict=True):
            for column, value in row.items():
                total[column] = total.get(column, 0) + value
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(adding, "_MOST_WAITING_CELLS", waiting)
        found = adding.add_rows((adding.compact(sparse(part).between(1, 3)) for part in parts), 8)
    np.testing.assert_equal(vars(found), vars(sparse(expected[1:])))


@pytest.mark.parametrize("options", [{}, {"microstate": "document"}, {"energy": "repeats"}])
def test_segments_give_the_same_cells(corpus, cells_of, tmp_path, monkeypatch, options):
    expected = cells_of(corpus, LocalExecutor(2), **options)
    monkeypatch.setattr(adding, "_MOST_WINDOW_BYTES", 100_000)
    np.testing.assert_equal(cells_of(corpus, LocalExecutor(2), **options), expected)
    steps = set()
    with report_progress(lambda step, *_: steps.add(step)):
        executor = LocalExecutor(2, INTERPRETER_BYTES + TASK_BYTES, tmp_path)
        np.testing.assert_equal(cells_of(corpus, executor, **options), expected)
    executor.close()
    assert any(re.fullmatch(r"Counting, part 3 of \d of the words", step) for step in steps)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.usefixtures("damped")
def test_a_small_budget_gives_the_same_vectors(corpus, tight, tmp_path, preset):
    spilled = []
    with report_progress(lambda *_: spilled.extend(tmp_path.glob("*/0"))):
        found = gibbsvec.train(corpus, dim=16, preset=preset, memory=tight, scratch=tmp_path)
    assert spilled and not any(tmp_path.iterdir())
    expected = gibbsvec.train(corpus, dim=16, preset=preset)
    np.testing.assert_array_equal(found.vectors, expected.vectors)


def test_a_run_that_fits_writes_nothing(corpus, tmp_path):
    gibbsvec.train(corpus, dim=16, memory="2GB", scratch=tmp_path / "scratch")
    assert not any(tmp_path.iterdir())


def test_a_refusal_comes_before_counting_and_names_enough(corpus, tight, tmp_path):
    steps = set()
    with report_progress(lambda step, *_: steps.add(step)), pytest.raises(InputError) as refusal:
        gibbsvec.train(corpus, dim=500, memory=tight, scratch=tmp_path)
    assert "Indexing" not in steps and not any(tmp_path.iterdir())
    [needed] = re.findall(r"600 words in 500 dimensions needs --memory (\w+)", str(refusal.value))
    assert gibbsvec.train(corpus, dim=500, memory=needed, scratch=tmp_path).dim == 500


def test_a_full_disk_names_the_folder_and_the_option(corpus, tight, tmp_path, monkeypatch):
    def full(_value, path):
        path.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(store, "write_value", full)
    with pytest.raises(InputError, match=r"No space left on device; .* --scratch"):
        gibbsvec.train(corpus, dim=16, memory=tight, scratch=tmp_path)
    assert not any(tmp_path.iterdir())


@posix_only
@pytest.mark.parametrize("memory", ["252MB", "2GB"], ids=["scratch", "model"])
def test_a_failed_write_spares_the_model(spilling, run_cli, tmp_path, memory):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    before = contents(tmp_path / "model")
    done = run_cli("--quiet", "train", *spilling, "--memory", memory, preexec_fn=limit)
    assert done.returncode == 1 and re.fullmatch(r"error: .*\n", done.stderr), done.stderr
    assert contents(tmp_path / "model") == before
    assert {path.name for path in tmp_path.rglob("*")} <= {"model", "scratch", *before}


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_leaves_nothing(spilling, tmp_path, name):
    before = contents(tmp_path / "model")
    done = run_signalled(signal.Signals[name], "Counting", *spilling)
    assert done.returncode and "Traceback" not in done.stderr
    assert not any((tmp_path / "scratch").iterdir())
    assert contents(tmp_path / "model") == before


@posix_only
def test_a_killed_run_is_resumed_and_cleared_up(spilling, run_cli, corpus, tmp_path):
    import resource

    before, work = contents(tmp_path / "model"), ("--work-folder", tmp_path / "work")
    done = run_signalled(signal.SIGKILL, "Joining blocks", *spilling, *work)
    assert done.returncode == -signal.SIGKILL and any((tmp_path / "scratch").iterdir())
    assert contents(tmp_path / "model") == before

    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    done = run_cli("train", *spilling, *work, preexec_fn=few_descriptors)
    assert done.returncode == 0, done.stderr
    assert "Reading text" not in done.stderr and "Counting, part" not in done.stderr
    assert not any((tmp_path / "scratch").iterdir())
    assert not any((tmp_path / "work").rglob("counts-*"))
    expected = gibbsvec.train(corpus, dim=16, seed=1)
    np.testing.assert_array_equal(gibbsvec.load(tmp_path / "model").vectors, expected.vectors)


def test_blocks_taken_a_few_at_a_time_give_the_same_vectors(corpus, monkeypatch):
    monkeypatch.setattr(matrix, "_CELLS_IN_JOINED_BLOCK", 50_000)
    expected = gibbsvec.train(corpus, dim=16)
    monkeypatch.setattr(core, "_BLOCKS_IN_TASK", 2)
    np.testing.assert_array_equal(gibbsvec.train(corpus, dim=16).vectors, expected.vectors)
