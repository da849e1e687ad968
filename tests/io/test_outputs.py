import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gibbsvec import InputError
from gibbsvec.io.outputs import writing_file, writing_folder


def write(folder, kind="model", **files):
    with writing_folder(folder, kind) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if not file.suffix}


def test_replacing_drops_our_old_files_and_keeps_the_users(tmp_path):
    write(tmp_path / "out", a="1", b="1")
    (tmp_path / "out" / "notes").write_text("mine")
    write(tmp_path / "out", a="2")
    assert contents(tmp_path / "out") == {"a": "2", "notes": "mine"}
    assert [entry.name for entry in tmp_path.iterdir()] == ["out"]


def test_what_is_not_ours_is_never_replaced(tmp_path):
    (tmp_path / "thesis").write_text("mine")
    write(tmp_path / "report", "report", a="1")
    (tmp_path / "report" / "b").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis", tmp_path / "report", tmp_path / "thesis" / "in"):
        with pytest.raises(InputError):
            write(target, a="2")
    with pytest.raises(InputError, match="move it"):
        write(tmp_path / "report", "report", b="2")
    assert (tmp_path / "thesis").read_text() == "mine"
    assert contents(tmp_path / "report") == {"a": "1", "b": "mine"}


def test_an_interrupted_write_changes_nothing(tmp_path):
    write(tmp_path / "out", a="1")
    with pytest.raises(KeyboardInterrupt), writing_folder(tmp_path / "out", "model") as draft:
        (draft / "a").write_text("2")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), writing_file(tmp_path / "out" / "a") as draft:
        draft.write_text("2")
        raise KeyboardInterrupt
    assert contents(tmp_path / "out") == {"a": "1"}
    assert not list(tmp_path.rglob(".*"))


def test_a_failed_swap_puts_the_old_folder_back(tmp_path, monkeypatch):
    write(tmp_path / "out", a="1")
    rename = Path.rename

    def fail_for_draft(self, target):
        if self.suffix == ".draft":
            raise OSError("no room")
        return rename(self, target)

    monkeypatch.setattr(Path, "rename", fail_for_draft)
    with pytest.raises(OSError, match="no room"):
        write(tmp_path / "out", a="2")
    assert contents(tmp_path / "out") == {"a": "1"}


def test_the_working_folder_is_not_swapped_from_under_the_shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="working folder"):
        write(".", a="1")


KILLED = """
import os, pathlib, sys
from gibbsvec.io.outputs import writing_folder

rename, left = pathlib.Path.rename, [int(sys.argv[2])]

def count_down(*paths):
    if not left[0]:
        os._exit(9)
    left[0] -= 1
    return rename(*paths)

pathlib.Path.rename = count_down
with writing_folder(sys.argv[1], "model") as draft:
    (draft / "a").write_text("2")
"""


@pytest.mark.parametrize(("renames", "kept"), [(0, "1"), (1, "1"), (2, "2"), (3, "2")])
def test_the_next_save_clears_up_after_a_kill_and_loses_nothing(tmp_path, renames, kept):
    write(tmp_path / "out", a="1")
    (tmp_path / "out" / "notes").write_text("mine")
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "out", str(renames)])
    assert killed.returncode == 9 and list(tmp_path.glob(".out.*"))
    write(tmp_path / "other", a="3")
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["other", "out"]
    assert contents(tmp_path / "out") == {"a": kept, "notes": "mine"}


def test_only_abandoned_drafts_are_removed(tmp_path):
    for name in (".model.0a1b2c3d.draft", ".thesis.draft"):
        (tmp_path / name).mkdir()
    with writing_folder(tmp_path / "model", "model") as live:
        (live / "a").write_text("1")
        write(tmp_path / "model", a="2")
    assert contents(tmp_path / "model") == {"a": "1"}
    assert sorted(entry.name for entry in tmp_path.iterdir()) == [".thesis.draft", "model"]


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="a pipe"), writing_file(tmp_path / "pipe") as draft:
        draft.touch()
    assert (tmp_path / "pipe").is_fifo()


def test_a_full_disk_is_named_and_the_earlier_output_stays(tmp_path):
    write(tmp_path / "out", a="1")
    refused = pytest.raises(InputError, match=r"cannot write .*out: no space left")
    with refused, writing_folder(tmp_path / "out", "model"):
        raise OSError(errno.ENOSPC, "")
    assert contents(tmp_path / "out") == {"a": "1"}


def test_numpys_short_write_is_named(tmp_path):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, before[1]))
    try:
        with (
            pytest.raises(InputError, match="disk space"),
            writing_file(tmp_path / "x.npy") as draft,
        ):
            np.save(draft, np.zeros(2**20))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
