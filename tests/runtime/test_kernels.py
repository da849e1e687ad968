import shutil
import subprocess
import sys
from pathlib import Path

from numba.core.caching import CacheImpl

import gibbsvec
from gibbsvec.runtime.kernels import kernel


def test_a_kernel_runs_with_nowhere_to_cache_it(monkeypatch):
    monkeypatch.setattr(CacheImpl, "_locator_classes", [])

    @kernel
    def double(value):
        return 2 * value

    assert double(21) == 42
    assert double.stats.cache_path is None


def test_a_cached_kernel_follows_a_callee_or_a_constant_in_another_file(tmp_path):
    package = tmp_path / "gibbsvec"
    shutil.copytree(Path(gibbsvec.__file__).with_name("runtime"), package / "runtime")
    header = "from gibbsvec.runtime.kernels import kernel\n"
    callee = header + "from gibbsvec import scale\n@kernel\ndef inner(x): return x * scale.BY + %d"
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(
        header + "from gibbsvec.callee import inner\n@kernel\ndef outer(x): return inner(x)"
    )

    def run(scale, shift):
        (package / "scale.py").write_text(f"BY = {scale}")
        (package / "callee.py").write_text(callee % shift)
        program = "from gibbsvec.caller import outer as f; print(f(1), len(f.stats.cache_hits))"
        command = [sys.executable, "-B", "-c", program]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert run(2, 0) == ["2", "0"]
    assert run(2, 0) == ["2", "1"]
    assert run(2, 5) == ["7", "0"]
    assert run(3, 5) == ["8", "0"]
