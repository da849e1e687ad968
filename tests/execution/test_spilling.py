from contextlib import closing

import numpy as np
import pyarrow as pa
import pytest

from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.execution.memory import INTERPRETER_BYTES, TASK_BYTES
from gibbsvec.execution.scratch import scratch_folder
from gibbsvec.execution.spilling import SpillStore
from gibbsvec.execution.work_folder import open_work_folder
from gibbsvec.io.ownership import MANIFEST
from gibbsvec.runtime.errors import InputError


def spilled(folder):
    return sorted(folder.glob("*/[0-9]*"))


@pytest.mark.parametrize("size", [10, 300_000], ids=["read", "mapped"])
def test_a_spilled_value_comes_back_whole_and_writable(tmp_path, size):
    value = (np.arange(size), np.ones((3, 4), np.uint16)[:, 1], np.empty(0), "é", None)
    table = pa.table({"a": ["x", None]})
    with closing(SpillStore(0, tmp_path)) as store:
        found, found_table = store.get(store.put((value, table)))
        np.testing.assert_equal(found, value)
        assert found[0] is not value[0] and found[0].flags.writeable and found_table == table


def test_the_value_used_longest_ago_is_spilled_and_dropped_ones_are_freed(tmp_path):
    arrays = [np.full(1000, i) for i in range(3)]
    with closing(SpillStore(20_000, tmp_path)) as store:
        first, second = store.put(arrays[0]), store.put(arrays[1])
        assert store.get(first) is arrays[0] and not any(tmp_path.iterdir())
        third = store.put(arrays[2])
        assert store.get(first) is arrays[0] and store.get(third) is arrays[2]
        assert store.get(second) is not arrays[1] and len(spilled(tmp_path)) == 1
        del first, second
        assert store.get(store.put(arrays[0])) is arrays[0] and not spilled(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_list_of_refs_is_loaded_as_it_is_read(tmp_path):
    with closing(LocalExecutor(2, INTERPRETER_BYTES + TASK_BYTES, tmp_path)) as executor:
        refs = executor.keep("", np.full, [(3, i) for i in range(5)])
        spilled(tmp_path)[0].unlink()
        [found] = executor.collect("", lambda all: (len(all), sum(all[1:]).tolist()), [(refs,)])
    assert found == (5, [10, 10, 10])


def test_scratch_in_use_and_lookalikes_are_left_alone(tmp_path):
    theirs = tmp_path / "gibbsvec-scratch-notes"
    theirs.mkdir()
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path) as second:
        assert {*tmp_path.iterdir()} == {theirs, first, second}
    assert [*tmp_path.iterdir()] == [theirs]


def test_scratch_that_is_a_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="--scratch"):
        SpillStore(0, tmp_path / "file").put(1)


def test_a_work_folder_keeps_the_users_files(tmp_path):
    executor, theirs = LocalExecutor(1), [tmp_path / "cells.json", tmp_path / "cells.0"]
    with open_work_folder(tmp_path, executor) as work:
        theirs.append(work.folder / "cells.notes")
        for file in theirs:
            file.write_text("mine")
        for key in (1, 2):
            assert work.stage("cells", key, lambda key=key: ([], key)) == ([], key)
    assert all(file.read_text() == "mine" for file in theirs)


def test_a_work_folder_that_is_foreign_or_busy_is_refused(tmp_path):
    executor = LocalExecutor(1)
    with (
        open_work_folder(tmp_path, executor) as work,
        pytest.raises(InputError, match="another run"),
    ):
        open_work_folder(tmp_path, executor).__enter__()
    (work.folder / MANIFEST).rename(work.folder / "cells.0")
    with pytest.raises(InputError, match="not made by your runs"):
        open_work_folder(tmp_path, executor).__enter__()


def test_a_stage_is_read_as_data_only(tmp_path, caplog):
    with open_work_folder(tmp_path, LocalExecutor(1)) as work:
        work.stage("stage", 1, lambda: ([], len))
        assert work.stage("stage", 1, lambda: ([], "made again")) == ([], "made again")
    assert "builtins.len, which is not data" in caplog.text
