from numba.core.caching import CacheImpl

from gibbsvec.runtime.kernels import kernel


def test_a_kernel_runs_with_nowhere_to_cache_it(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])

    @kernel
    def double(value):
        return 2 * value

    assert double(21) == 42
    assert double.stats.cache_path is None
