"""Wall time, CPU time and peak memory of a whole process (POSIX only)."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure(*command, **options):
    """Run a command to its end, and fail if it fails. `options` go to `subprocess.Popen`.

    A child starts with its parent's peak memory, so call this from a process that stays small.
    """
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], **options)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    peak = usage.ru_maxrss * bytes_per_unit / 1e6
    return Measured(seconds, usage.ru_utime + usage.ru_stime, peak)


def measure_gibbsvec(*arguments, **options):
    """Measure one run of the command line."""
    return measure(sys.executable, "-m", "gibbsvec", "--quiet", *arguments, **options)
