"""Time `gibbsvec encode` on the same text in each form, and on a MediaWiki dump beside gensim.

    python benchmarks/reading.py enwiki-a.txt [--threads N] [--memory 1GB]

The dump is the sample in gensim's package, with its pages repeated twenty times.
"""

import argparse
import bz2
import csv
import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

GENSIM = """
import sys
from gensim.corpora.wikicorpus import WikiCorpus
if __name__ == "__main__":
    sum(map(len, WikiCorpus(sys.argv[1], int(sys.argv[2]), dictionary={}).get_texts()))
"""


def write_inputs(corpus: Path, folder: Path) -> list[Path]:
    from gensim.test.utils import datapath

    articles = corpus.read_text(encoding="utf-8").split("\n\n")
    table, lines, dump = (folder / name for name in ("t.csv", "t.jsonl", "dump.xml.bz2"))
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(articles)])
    lines.write_text("".join(json.dumps({"text": text}) + "\n" for text in articles))
    sample = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")
    xml = bz2.decompress(Path(sample).read_bytes())
    start, end = xml.index(b"<page>"), xml.rindex(b"</mediawiki>")
    head, pages, tail = map(bz2.compress, (xml[:start], xml[start:end], xml[end:]))
    dump.write_bytes(head + pages * 20 + tail)
    return [corpus, table, lines, dump]


def run(name: str, command: list) -> None:
    """Print wall and CPU seconds, and the peak memory of all the command's processes together."""
    before, start, peak = psutil.Process().cpu_times(), time.perf_counter(), 0
    process = psutil.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{name} failed")
    wall, after = time.perf_counter() - start, psutil.Process().cpu_times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    print(f"{name:24} {wall:6.1f} s {cpu:6.1f} CPU s {peak / 1e6:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--memory", default="1GB")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        inputs = write_inputs(given.corpus, Path(scratch))
        options = ["-o", Path(scratch, "out.arrow"), "--threads", given.threads]
        for path in inputs:
            command = ["-m", "gibbsvec", "-q", "encode", path, *options, "--memory", given.memory]
            run(path.name, command)
        run("gensim's WikiCorpus", ["-c", GENSIM, inputs[-1], given.threads])


if __name__ == "__main__":
    main()
