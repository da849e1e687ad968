"""gibbsvec and its peers on one corpus: time, peak memory and every score.

    python -m benchmarks.race enwiki-a.txt --language en --chart race.png

gibbsvec starts from raw text; the peers get that text already tokenised. Each time is a whole
process, saving included. fastText needs `pip install fasttext`.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from benchmarks.measure import measure, measure_gibbsvec

OURS = {"gibbsvec": [], "gibbsvec-no-letters": ["--species", "words,positions"]}
PEERS = ("cbow", "cbow-tuned", "skipgram", "fasttext", "ppmi-svd")
PEERS_SCRIPT = Path(__file__).with_name("peers.py")


def vectors_of(system, folder):
    return folder / (system if system in OURS else f"{system}.bin")


def run(system, corpus, folder, threads):
    output = vectors_of(system, folder)
    if system in OURS:
        command = ("train", *corpus, "-o", output, "--threads", threads, *OURS[system])
        runs = [measure_gibbsvec(*command, stdout=subprocess.DEVNULL) for _ in range(3)]
        return sorted(runs, key=lambda measured: measured.seconds)[1]
    tokens = folder / "tokens.txt"
    if not tokens.exists():
        measure(sys.executable, PEERS_SCRIPT, "tokenize", tokens, *corpus)
    return measure(sys.executable, PEERS_SCRIPT, system, tokens, output, threads)


def print_table(rows):
    titles = list(next(iter(rows.values())))
    print("| | " + " | ".join(titles) + " |\n|" + "---|" * (len(titles) + 1))
    for system, row in rows.items():
        cells = (f"{v if 'seconds' in k or 'peak' in k else 100 * v:.1f}" for k, v in row.items())
        print(f"| {system} | " + " | ".join(cells) + " |")


def draw(rows, path):
    from matplotlib.figure import Figure

    figure = Figure((9, 3.6), layout="constrained")
    panels = {
        "BATS accuracy (%)": lambda row: 100 * row["BATS"],
        "Mean ρ on four similarity sets": lambda row: (
            sum(row[name] for name in ("SimLex", "WS-353", "MEN", "Rare Words")) / 4
        ),
    }
    for axes, (title, quality) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for system, row in rows.items():
            point = row["cpu_seconds"], quality(row)
            axes.scatter(*point, s=45, color="tab:red" if system in OURS else "tab:gray")
            shift, side = ((6, -3), "left") if system in OURS else ((6, 6), "right")
            axes.annotate(system, point, shift, textcoords="offset points", fontsize=9, ha=side)
        axes.set(xscale="log", xlabel="CPU seconds to train (log scale)", title=title)
        axes.set_xlim(right=4 * axes.get_xlim()[1])
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="+", type=Path, help="plain text files")
    parser.add_argument("--language", choices=("en", "de", "ru", "es"), default="en")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, help="where vectors and measurements are kept")
    parser.add_argument(
        "--only",
        nargs="*",
        choices=[*OURS, *PEERS],
        default=[*OURS, *PEERS],
        help="train only these; the table also shows earlier runs kept in the folder",
    )
    parser.add_argument("--half", type=int, choices=(0, 1), help="score half of each benchmark")
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    name = "+".join(file.stem for file in options.corpus)
    folder = options.folder or Path(__file__).with_name("results") / name
    folder.mkdir(parents=True, exist_ok=True)

    for system in options.only:
        measured = run(system, options.corpus, folder, options.threads)
        (folder / f"{system}.json").write_text(json.dumps(asdict(measured)))
        print(system, measured, file=sys.stderr)
    # Only now, since a child inherits our peak memory.
    from benchmarks.quality import invented_share, scores_of

    rows = {
        system: json.loads(record.read_text())
        | scores_of(vectors_of(system, folder), options.language, options.half)
        for system in [*OURS, *PEERS]
        if (record := folder / f"{system}.json").exists()
    }
    print_table(rows)
    if rows.keys() >= OURS.keys():
        import gibbsvec

        models = (gibbsvec.load(vectors_of(system, folder)) for system in OURS)
        print(f"Invented neighbours: {invented_share(*models):.1%}")
    if options.chart:
        draw(rows, options.chart)


if __name__ == "__main__":
    main()
