"""Does `gibbsvec drift` find planted changes, and nothing under shuffled labels?

python -m benchmarks.drift state-of-the-union.parquet
"""

import re
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet

import gibbsvec

# In one slice, the first word is written in place of the second.
PLANTED = {"ocean": "budget", "money": "senate", "river": "education", "power": "children"}
THINNED = ("treaty", "army", "schools", "labor")  # rarer in one slice, but used in the same way
SHUFFLES = 5


def plant(text, random):
    for word, replaced in PLANTED.items():
        text = re.sub(rf"(?i)\b{replaced}\b", word, text)
    rarer = rf"(?i)\b({'|'.join(THINNED)})\b"
    return re.sub(rarer, lambda found: found[0] + "x" * (random.random() > 0.15), text)


def report(name, texts, labels, watched=()):
    result = gibbsvec.drift(pa.table({"text": texts, "late": labels}), "late")
    print(f"{name}: {len(result.changed)} of {len(result.words)} words changed", flush=True)
    for rank, one in enumerate(result.words, 1):
        if one.word in watched:
            print(f"  {one.word}: rank {rank}, z {one.z:.1f}, q {one.q:.2g}")


def main(path):
    table, random = pyarrow.parquet.read_table(path), np.random.default_rng(0)
    texts, late = table["text"].to_pylist(), table["year"].to_numpy() >= 1900
    for name, labels in (("real years", late), ("shuffled years", random.permutation(late))):
        planted = [
            plant(t, random) if is_late else t for t, is_late in zip(texts, labels, strict=True)
        ]
        report(f"{name}, planted", planted, labels, {*PLANTED, *THINNED})
    for _ in range(SHUFFLES):
        report("shuffled years", texts, random.permutation(late))


if __name__ == "__main__":
    main(*sys.argv[1:])
