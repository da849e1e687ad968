import subprocess
import sys

import pytest

FAILING = """
import gibbsvec.vectors.loading, numpy
from gibbsvec.cli.main import main

def load(*_):
    {}

gibbsvec.vectors.loading.load = load
main()
"""


@pytest.mark.parametrize(
    "failure",
    [
        "numpy.empty(2**60, 'u1')",
        "raise RuntimeError('DefaultCPUAllocator: can\\'t allocate memory')",
    ],
)
def test_running_out_of_memory_is_one_line(failure):
    command = [sys.executable, "-c", FAILING.format(failure), "similar", "model", "river"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 1
    assert run.stderr.startswith("error: out of memory") and run.stderr.count("\n") == 1
