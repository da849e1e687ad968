import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared_data():
    """The folder of real data that GIBBSVEC_DATA names."""
    folder = os.environ.get("GIBBSVEC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("GIBBSVEC_DATA does not name a folder of real data")
    return Path(folder)


@pytest.fixture
def run_cli():
    """Run the command line in a new process, as a user would."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "gibbsvec", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run
