import pytest

from gibbsvec.execution import memory
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.execution.memory import container_limits, format_size, parse_size
from gibbsvec.execution.settings import RunSettings
from gibbsvec.runtime.errors import InputError


@pytest.mark.parametrize(
    ("typed", "size"),
    [("2GB", 2e9), (" 1.5 g ", 1.5e9), ("600mb", 6e8), ("512MiB", 2**29), ("2Gi", 2**31), (7, 7)],
)
def test_sizes(typed, size):
    assert parse_size(typed) == size


@pytest.mark.parametrize("typed", ["", "2", "lots", "-1GB", "1,5GB", "nanGB", "100MB", 0])
def test_unusable_budgets_name_the_option(typed):
    with pytest.raises(InputError, match="--memory"):
        RunSettings(memory=typed)


@pytest.mark.parametrize("size", [1, 999_999_999, 10**9, 1_000_000_001, 123_456_789_012])
def test_an_amount_that_we_name_is_enough(size):
    assert size <= parse_size(format_size(size)) <= size + 10**8


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "900"}, [900]),
        ("0::/", {"memory.max": "700\n"}, [700]),
        ("4:memory:/docker/x\n3:cpu:/", {"memory/memory.limit_in_bytes": "500"}, [500]),
        ("0::/", {}, []),
    ],
)
def test_container_limits(tmp_path, groups, files, limits):
    named = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{k}": v for k, v in files.items()}
    for name, text in named.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert container_limits(tmp_path) == limits


def test_the_default_is_inside_the_container(monkeypatch):
    monkeypatch.setattr(memory, "container_limits", lambda: [4 * 10**8, 2**63])
    assert 3 * 10**8 < memory.default_budget() < 4 * 10**8


def test_threads_and_kept_values_make_way_for_the_caller():
    executor = LocalExecutor(64, 10**9)
    for reserved in (0, 500 * 10**6, 750 * 10**6):
        executor.reserve(reserved)
        tasks = executor.threads * memory.TASK_BYTES
        assert 0.9e9 < memory.INTERPRETER_BYTES + tasks + reserved + executor.room <= 1e9
    assert executor.threads == 1
