"""Training inside a memory budget, on many copies of a corpus, and on a cluster.

    python benchmarks/scale.py budget enwiki-a.txt --memory 600MB
    python benchmarks/scale.py copies enwiki-a.txt enwiki-b.txt --memory 2GB
    python benchmarks/scale.py cluster enwiki-a.txt
    python benchmarks/scale.py tail --memory 600MB

Each run is a whole `gibbsvec train` process. The exit status is 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from measure import measure_gibbsvec

from gibbsvec.execution.memory import parse_size

COPIES = 10
MOST_TIME_RATIO = 11
MOST_COSINE_GAP = 1e-3
SAMPLED_WORDS = 2000
TAIL_WORDS = 30_000_000


@contextmanager
def watching_size(folder):
    """Yield a list that fills with the size of `folder`, taken twice a second."""
    sizes, finished = [0], threading.Event()

    def watch():
        while not finished.wait(0.5):
            with suppress(OSError):
                sizes.append(sum(file.stat().st_size for file in folder.glob("*/*")))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield sizes
    finally:
        finished.set()
        watcher.join()


def train(label, corpus, model, *options):
    scratch = model.with_name("scratch")
    with watching_size(scratch) as sizes:
        run = measure_gibbsvec("train", *corpus, "-o", model, "--scratch", scratch, *options)
    tokens = json.loads((model / "model.json").read_text())["settings"]["tokens"]
    print(
        f"{label}: {tokens / 1e6:.1f}M words, {run.seconds:.1f} s, {run.cpu_seconds:.1f} CPU s, "
        f"{run.peak_megabytes:.0f} MB resident, {max(sizes) / 1e6:.0f} MB of scratch",
        flush=True,
    )
    return run


def fits(run, memory):
    return run.peak_megabytes * 1e6 <= parse_size(memory)


def agree(*models):
    """Whether two models have the same words and counts, and nearly the same similarities."""
    import numpy as np  # only now, since a child's peak memory starts from its parent's

    import gibbsvec

    first, second = map(gibbsvec.load, models)
    if first.words != second.words or not np.array_equal(first.counts, second.counts):
        print("the words or their counts differ")
        return False
    rows = np.random.default_rng(0).permutation(len(first))[:SAMPLED_WORDS]
    ours, theirs = first.vectors[rows], second.vectors[rows]
    gap = np.abs(ours @ ours.T - theirs @ theirs.T).max()
    identical = np.array_equal(first.vectors, second.vectors)
    print(f"same counts; largest gap in cosine {gap:.1e}; identical vectors: {identical}")
    return gap <= MOST_COSINE_GAP


def budget(corpus, folder, memory):
    train("in memory", corpus, folder / "whole")
    run = train(f"--memory {memory}", corpus, folder / "spilled", "--memory", memory)
    return agree(folder / "whole", folder / "spilled") and fits(run, memory)


def copies(corpus, folder, memory):
    """One copy at --min-count 5 has the same vocabulary as ten at 50."""
    model, limit = folder / "model", ("--memory", memory)
    run = train(f"{COPIES} copies", corpus * COPIES, model, "--min-count", 5 * COPIES, *limit)
    singles = {
        "one copy": train("one copy", corpus, model),
        f"one copy in {memory}": train(f"one copy in {memory}", corpus, model, *limit),
    }
    for label, single in singles.items():
        wall, cpu = run.seconds / single.seconds, run.cpu_seconds / single.cpu_seconds
        print(f"against {label}: {wall:.1f} times the seconds, {cpu:.1f} times the CPU seconds")
    fastest = min(single.seconds for single in singles.values())
    return fits(run, memory) and run.seconds <= MOST_TIME_RATIO * fastest


def cluster(corpus, folder, memory):
    """Two workers with `memory` each."""
    import psutil
    from loopback import loopback_cluster

    train("in memory", corpus, folder / "whole")
    with loopback_cluster(folder, 2, memory) as started:
        processes = [psutil.Process(one.pid) for one in (started.scheduler, *started.workers)]

        def totals():
            sent = started.client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
            return sum(sent.values()), sum(sum(one.cpu_times()[:2]) for one in processes)

        before = totals()
        train("the client", corpus, folder / "spread", "--cluster", started.address)
        sent, cpu = (now - then for now, then in zip(totals(), before, strict=True))
    print(f"workers and scheduler: {cpu:.1f} CPU s; workers sent {sent / 1e6:.0f} MB")
    return agree(folder / "whole", folder / "spread")


def tail(_corpus, folder, memory):
    """A few common words, among very many that occur once."""
    path = folder / "tail.txt"
    with path.open("w", encoding="utf-8") as file:
        for line in range(TAIL_WORDS // 10):
            rare = " ".join(f"id{line:x}x{place}" for place in range(10))
            file.write(f"word{line % 1000} word{line % 997} {rare}\n")
    label = f"{TAIL_WORDS:,} words seen once"
    return fits(train(label, [path], folder / "model", "--memory", memory), memory)


def main():
    runs = {run.__name__: run for run in (budget, copies, cluster, tail)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", choices=runs)
    parser.add_argument("corpus", nargs="*", type=Path)
    parser.add_argument("--memory", default="2GB")
    parser.add_argument("--folder", help="where models and scratch go; it must be on a disk")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        is_met = runs[given.run](given.corpus, Path(folder).resolve(), given.memory)
    sys.exit(0 if is_met else "a target was missed")


if __name__ == "__main__":
    main()
