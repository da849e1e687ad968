from pathlib import Path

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
