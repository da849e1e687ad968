"""What would hold training back on more cores than this machine has.

    python benchmarks/cores.py 16 enwiki-a.txt

Trains one task at a time, and replays the tasks on that many simulated cores. The replay has the
serial steps, waits and uneven tasks, but no contest for memory or Python's lock, and not the thread
that finds relatives meanwhile. So a real machine is slower.
"""

import heapq
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch


class Replay:
    """The calling thread's clock, had its tasks run elsewhere."""

    def __init__(self, cores):
        self.free_at, self.shift = [0.0] * cores, -time.perf_counter()
        self.in_tasks = self.waiting = 0.0

    def now(self):
        return time.perf_counter() + self.shift

    def submit(self, function, *arguments):
        submitted, began = self.now(), time.perf_counter()
        value = function(*arguments)
        took = time.perf_counter() - began
        self.shift -= took
        self.in_tasks += took
        finish = max(submitted, self.free_at[0]) + took
        heapq.heapreplace(self.free_at, finish)

        def result():
            wait = max(0.0, finish - self.now())
            self.shift += wait
            self.waiting += wait
            return value

        return SimpleNamespace(result=result)

    def shutdown(self, **_):
        pass


def main(cores, corpus):
    replay = Replay(cores)
    import gibbsvec
    from gibbsvec.runtime.progress import report_progress

    steps, last = {}, Counter()

    def mark(step):
        totals = Counter(clock=replay.now(), tasks=replay.in_tasks, waiting=replay.waiting)
        steps.setdefault(step, Counter()).update(totals - last)
        last.update(totals - last)

    def train(files):
        with (
            patch("gibbsvec.runtime.threads.ThreadPoolExecutor", lambda _: replay),
            patch("gibbsvec.embed.schedule.available_cores", lambda: cores),
        ):
            return gibbsvec.train(files, threads=cores)

    # Kernels load one at a time on any machine, so a sliver of text loads them first.
    with corpus[0].open(encoding="utf-8") as file:
        gibbsvec.train(file.readlines(200_000), dim=8, threads=1)
    mark("Starting")
    with report_progress(lambda step, done, total: mark(step)):
        model = train(corpus)
    with tempfile.TemporaryDirectory() as folder:
        model.save(folder)
        mark("Saving")
    print(f"| Step | Seconds on one core | On {cores} | Of those, serial |")
    for step, took in [*steps.items(), ("All", last)]:
        serial = took["clock"] - took["waiting"]
        print(f"| {step} | {serial + took['tasks']:.2f} | {took['clock']:.2f} | {serial:.2f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
