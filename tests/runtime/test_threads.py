import pytest

from gibbsvec.execution.settings import RunSettings, open_executor


@pytest.fixture
def one_core_quota(monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 1)


def test_a_run_keeps_to_a_containers_quota(one_core_quota):
    with open_executor(RunSettings()) as executor:
        assert executor.threads == 1


def test_torch_keeps_to_it_too(one_core_quota):
    torch = pytest.importorskip("torch")
    from gibbsvec.runtime.device import choose_device

    before = torch.get_num_threads()
    torch.set_num_threads(4)
    choose_device("cpu")
    assert torch.get_num_threads() == 1
    torch.set_num_threads(before)
