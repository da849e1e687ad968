"""Print the tables of docs/comparison-results.md.

    python benchmarks/families.py GIBBSVEC_MODEL WORD2VEC_FILE [--tasks NAME...] [--reports FOLDER]

Banking77 and STS-B are read from texts/banking77.tsv (text, label, split) and texts/stsb.tsv
(sentence1, sentence2, score, split) under GIBBSVEC_DATA. The first run takes hours on a CPU, nearly
all of it for SmolLM2. Later runs take what has not changed from GIBBSVEC_CACHE.
"""

import argparse
import os
import sys
from pathlib import Path

from gibbsvec.analysis import compare
from gibbsvec.analysis.comparison.baselines import LOOKUP

TEXTS = Path(os.environ.get("GIBBSVEC_DATA", ""), "texts")
TABLES = (
    {
        "circa": ("circa", {}),
        "circa with context": ("circa", {"with_context": True}),
        "chaosnli": ("chaosnli", {}),
        "chaosnli in 5 folds": ("chaosnli", {"folds": 5}),
        "Banking77": (
            TEXTS / "banking77.tsv",
            {"utterance": "text", "meaning": "label", "split": "split"},
        ),
        "STS-B": (
            TEXTS / "stsb.tsv",
            {"utterance": "sentence1,sentence2", "meaning": "score", "split": "split"},
        ),
    },
    {
        "colors": ("colors", {}),
        "xkcd": ("xkcd", {}),
        "homographs": ("homographs", {}),
        "homographs with context": ("homographs", {"with_context": True}),
        "zero-pronoun": ("zero-pronoun", {}),
    },
)
ANY_LANGUAGE = {"TF-IDF": "tfidf", "random": "random"}
ENGLISH = {
    "all-MiniLM-L6-v2": "hf:sentence-transformers/all-MiniLM-L6-v2",
    "SmolLM2-135M": "hf:HuggingFaceTB/SmolLM2-135M",
}
MANDARIN = {"bert-base-multilingual-cased": "hf:google-bert/bert-base-multilingual-cased"}


def cell(score, known):
    return f"{100 * score.value:z.1f}" + (f" ({100 * known.value:.1f})" if known else "")


def column(comparison):
    """In bold, the best family and those that their paired interval does not tell from it."""
    bracket, best = "", comparison.best.accuracy
    for limits in comparison.limits[:1]:
        bracket = f"{100 * limits.floor:.1f}"
        bracket += f"–{100 * limits.ceiling:.1f}" if limits.has_ceiling else " or more"
    constant, lookup = next(iter(comparison.baselines.values())), comparison.baselines[LOOKUP]
    cells = {
        "*Tested on*": f"{comparison.splits.tested_on} texts",
        "*Interval of the best*": f"±{50 * (best.high - best.low):.1f}",
        "*Floor to ceiling*": bracket,
        "*Majority or mean*": cell(constant.accuracies[0], None),
        "*Lookup table*": cell(lookup.accuracies[0], lookup.known),
    }
    for name, family in comparison.families.items():
        text = cell(family.accuracy, family.scores.known)
        cells[name] = f"**{text}**" if comparison.difference(name).high >= 0 else text
    return cells


def bits_column(comparison):
    """Cross-entropy, with the lowest and those not told from it in bold."""
    cells = {
        "*Majority or mean*": f"{comparison.baselines['majority'].metrics['cross_entropy']:.3f}"
    }
    for name, family in comparison.families.items():
        text = f"{family.scores.metrics['cross_entropy']:.3f}"
        cells[name] = f"**{text}**" if comparison.extra_bits(family).low <= 0 else text
    return cells


def on_item_ids(task):
    """The control that can only memorise: `random`, with each text replaced by a serial number."""
    sample = task.sample
    ids = [f"item{code:07}" for code in task.text_codes]  # which sort alike, and so split alike
    table = {"utterance": ids, "meaning": task.labels[sample.meanings], "count": sample.counts}
    comparison = compare(table, "random")
    print(comparison, end="\n\n", file=sys.stderr, flush=True)
    return cell(comparison.best.accuracy, comparison.best.scores.known)


def print_table(columns):
    print("| |", " | ".join(columns), "|")
    print("|---|" + "--:|" * len(columns))
    for row in dict.fromkeys(row for cells in columns.values() for row in cells):
        print("|", row, "|", " | ".join(cells.get(row, "") for cells in columns.values()), "|")
    print(flush=True)


def main():
    names = [name for table in TABLES for name in table]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("gibbsvec")
    parser.add_argument("word2vec")
    parser.add_argument("--tasks", nargs="+", choices=names, default=names)
    parser.add_argument("--reports", type=Path, help="folder for each task's report")
    arguments = parser.parse_args()
    vectors = {"gibbsvec": arguments.gibbsvec, "word2vec": arguments.word2vec}
    for table in TABLES:
        columns = {}
        for name in (name for name in table if name in arguments.tasks):
            task, options = table[name]
            is_mandarin = task == "zero-pronoun"
            families = ANY_LANGUAGE | MANDARIN if is_mandarin else vectors | ANY_LANGUAGE | ENGLISH
            report = arguments.reports and arguments.reports / name.replace(" ", "-")
            comparison = compare(task, families, report, **options)
            print(comparison, end="\n\n", file=sys.stderr, flush=True)
            columns[name] = column(comparison)
            if name in ("circa", "chaosnli"):
                columns[name]["*random, on item ids*"] = on_item_ids(comparison.task)
            if name == "chaosnli":
                columns["chaosnli, bits"] = bits_column(comparison)
        if columns:
            print_table(columns)


if __name__ == "__main__":
    main()
