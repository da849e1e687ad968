"""Where training's time goes, beside what this machine's measured rates would allow.

    python benchmarks/stages.py enwiki-a.txt

Also times the first run, one thread against all, and the commands that should feel instant.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections import Counter
from pathlib import Path
from statistics import median

from measure import measure_gibbsvec

THREADS = os.cpu_count()


def time_commands(corpus, scratch):
    model = scratch / "model"

    def seconds(*arguments, repeats=3, **options):
        runs = (
            measure_gibbsvec(*arguments, stdout=subprocess.DEVNULL, **options)
            for _ in range(repeats)
        )
        return sorted(run.seconds for run in runs)[repeats // 2]

    train = ("train", *corpus, "-o", model)
    no_cache = os.environ | {"NUMBA_CACHE_DIR": str(scratch / "numba")}
    first = seconds(*train, repeats=1, env=no_cache)
    # In turns, since a shared machine's speed drifts.
    pairs = [
        [seconds(*train, "--threads", threads, repeats=1) for threads in (THREADS, 1)]
        for _ in range(5)
    ]
    usual, alone = map(median, zip(*pairs, strict=True))
    ratios = " ".join(f"{ratio:.2f}" for ratio in sorted(one / every for every, one in pairs))
    print(f"train {usual:.2f} s; first {first:.2f} s; one thread {alone:.2f} s; ratios {ratios}")
    print(f"--help {seconds('--help'):.2f} s")


def machine_rates():
    """Bytes copied and float32 multiply-adds done in a second, by one core."""
    import numpy as np
    from threadpoolctl import threadpool_limits

    source, square = np.ones(1 << 26, np.float32), np.ones((1024, 1024), np.float32)
    target = source.copy()
    with threadpool_limits(1):
        copying = min(timeit.repeat(lambda: np.copyto(target, source), number=1))
        multiplying = min(timeit.repeat(lambda: square @ square, number=1))
    return 2 * source.nbytes / copying, 1024**3 / multiplying


def time_stages(corpus):
    from unittest.mock import patch

    import gibbsvec
    from gibbsvec.embed.project import core, damping, products
    from gibbsvec.runtime.progress import report_progress

    seconds, last, terms = Counter(), [0.0], []

    def clock(step, done, total):
        now = time.perf_counter()
        seconds[step if done else "Between parallel steps"] += now - last[0]
        last[0] = now

    def counted(product):
        def count(cells, *dense):
            width = next(len(it.steps) for it in dense if isinstance(it, products.Panels))
            terms.append(len(getattr(cells, "levels", cells).columns) * width)
            return product(cells, *dense)

        return count

    with (
        patch.object(products, "multiply", counted(products.multiply)),
        patch.object(core, "multiply", counted(core.multiply)),
        patch.object(damping, "sample_product", counted(damping.sample_product)),
    ):
        gibbsvec.train(corpus)
    last[0], own, everyone = time.perf_counter(), time.thread_time(), time.process_time()
    with report_progress(clock):
        model = gibbsvec.train(corpus)
    own, everyone = time.thread_time() - own, time.process_time() - everyone
    print(f"Once started: {own:.2f} CPU seconds in the calling thread, of {everyone:.2f}")

    per_byte, per_product = (1 / (rate * THREADS) for rate in machine_rates())
    print(f"Limits: {1e-9 / per_byte:.0f} GB/s and {1e-9 / per_product:.0f} G multiply-adds/s")
    tokens, text = model.settings["tokens"], sum(file.stat().st_size for file in corpus)
    least_bytes = {
        "Reading text": text + 4 * tokens,  # text in, ids out
        "Indexing": (4 + 2 * 6) * tokens,  # ids in; a stream and places out, for two species
        "Counting": 2 * (4 + 64) * tokens,  # a place and a cache line of context, for two species
        "Sharing letters": 2 * model.vectors.nbytes,
    }
    limits = {step: (f"{n / 1e9:.2f} GB", n * per_byte) for step, n in least_bytes.items()}
    limits["Projecting"] = (
        f"{sum(terms) / 1e9:.0f} G multiply-adds",
        sum(terms) * per_product,
    )
    for step, took in seconds.items():
        work, limit = limits.get(step, ("", None))
        print(f"| {step} | {took:.2f} | {work} | {f'{limit:.2f}' if limit else ''} |")


if __name__ == "__main__":
    files = [Path(name) for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        time_commands(files, Path(folder))
    time_stages(files)
