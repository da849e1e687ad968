"""A real Dask scheduler and worker processes that listen on 127.0.0.1 only."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Client

_PRIVATE = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass(frozen=True)
class Cluster:
    address: str
    client: Client
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def loopback_cluster(folder: Path, n_workers: int, memory_limit: str = "2GB"):
    """Workers have one thread and no nanny, so one that is killed stays dead."""
    with ExitStack() as cleanup:
        log = cleanup.enter_context((folder / "cluster.log").open("w"))

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *_PRIVATE]
            process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder)
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)
            return process

        contact = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", 0, "--scheduler-file", contact)
        options = ("--nthreads", 1, "--no-nanny", "--memory-limit", memory_limit)
        workers = [
            start("worker", "--scheduler-file", contact, "--local-directory", folder, *options)
            for _ in range(n_workers)
        ]
        address = _read_address(contact, scheduler)
        client = cleanup.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(n_workers, timeout=120)
        yield Cluster(address, client, scheduler, workers)


def _read_address(contact, scheduler):
    while scheduler.poll() is None:
        try:
            return json.loads(contact.read_text())["address"]
        except (OSError, ValueError):
            time.sleep(0.05)
    raise RuntimeError(f"the scheduler did not start; see {contact.with_name('cluster.log')}")
