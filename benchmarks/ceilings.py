"""Time `gibbsvec ceiling` on ten million rows beside pyarrow's read and group, and on XKCD names.

Run: python benchmarks/ceilings.py [FOLDER]. Tables already in FOLDER are reused. The XKCD names
are timed if GIBBSVEC_DATA holds them.
"""

import os
import subprocess
import sys
import tempfile
from multiprocessing import Process
from pathlib import Path

from measure import measure, measure_gibbsvec

ROWS = 10_000_000
UTTERANCE_TYPES = (1_000, 1_000_000)
READERS = {"csv": "read_csv", "parquet": "read_table"}
PYARROW = """
import sys
from pyarrow.{module} import {reader} as read
read(sys.argv[1]).group_by(["utterance", "meaning"]).aggregate([([], "count_all")])
"""


def write_tables(stem, types):
    """Zipfian utterances, each with a favourite among 20 meanings."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    random = np.random.default_rng(0)
    utterances = (types ** random.random(ROWS)).astype(np.int64)
    meanings = np.where(random.random(ROWS) < 0.6, utterances % 20, random.integers(20, size=ROWS))
    columns = {"utterance": utterances, "meaning": meanings}
    table = pa.table(
        {
            name: pa.array([f"{name} {code}" for code in range(codes.max() + 1)]).take(codes)
            for name, codes in columns.items()
        }
    )
    csv.write_csv(table, stem.with_suffix(".csv"))
    parquet.write_table(table, stem.with_suffix(".parquet"))


def faster_of_two(run, *arguments):
    runs = [run(*arguments, stdout=subprocess.DEVNULL) for _ in range(2)]
    return min(runs, key=lambda measured: measured.seconds)


def show(measured):
    return f"{measured.seconds:5.2f} s {measured.peak_megabytes:5.0f} MB"


def show_search_gaps():
    """How closely the search brackets the fullest balls, where the true accuracy is 0.5."""
    import numpy as np
    from scipy.stats import chi2

    from gibbsvec.analysis import best_lookup, make_sample

    random = np.random.default_rng(0)
    for dimensions in (3, 4, 5, 6, 8):
        points = random.normal(size=(20_000, dimensions))
        sample = make_sample(random.integers(4, size=len(points)), points)
        lookup = best_lookup(sample, chi2.ppf(0.5, dimensions) ** 0.5)
        print(f"{dimensions} dimensions: gap {(lookup.most_hits - lookup.hits) / sample.size:.3f}")


def main(folder):
    for types in UTTERANCE_TYPES:
        stem = folder / f"{types}-utterances"
        if not stem.with_suffix(".parquet").exists():
            writer = Process(target=write_tables, args=(stem, types))  # keeps this process small
            writer.start()
            writer.join()
        for module, reader in READERS.items():
            path = stem.with_suffix(f".{module}")
            script = PYARROW.format(module=module, reader=reader)
            peer = faster_of_two(measure, sys.executable, "-c", script, path)
            ours = faster_of_two(measure_gibbsvec, "ceiling", path)
            ratio = ours.seconds / peer.seconds
            print(f"{path.name:28} pyarrow {show(peer)}   gibbsvec {show(ours)}   {ratio:.1f}×")
    xkcd = Path(os.environ.get("GIBBSVEC_DATA", ""), "meaning/xkcd-colour-names.parquet")
    if xkcd.exists():
        options = ("--meaning", "L,a,b", "--count", "count", "--epsilon", 20)
        print(f"XKCD names: {show(faster_of_two(measure_gibbsvec, 'ceiling', xkcd, *options))}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
    show_search_gaps()  # last, since it makes this process large
