import os
import shutil
import subprocess
import sys
from pathlib import Path

import gibbsvec


def test_training_with_nowhere_to_write_a_cache(tmp_path, topic_file):
    # Files stand where the caches' folders would go, since permissions do not bind everyone.
    package, home = tmp_path / "gibbsvec", tmp_path / "home"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(gibbsvec.__file__).parent, package, ignore=skipped)
    for file in [home, *(it.with_name("__pycache__") for it in package.rglob("__init__.py"))]:
        file.touch()
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(home)) | {"NUMBA_OPT": "0"}
    program = "import gibbsvec as g; print(len(g.train('topics.txt', dim=4)), g.__file__)"
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=topic_file.parent,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == f"28 {package / '__init__.py'}", done.stderr
    assert not list(tmp_path.rglob("*.nbi"))
