"""Score the built-in energies and potentials: the tables of docs/model.md.

python -m benchmarks.schemes CORPUS WORDNET_FOLDER    every scheme, on one English corpus
GIBBSVEC_DATA=data python -m benchmarks.schemes       --energy repeats, its cost and its gain
"""

import logging
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np

import gibbsvec
from benchmarks.base import WIKI_A, few_label_accuracy
from benchmarks.measure import measure_gibbsvec
from benchmarks.texts import print_row, table
from gibbsvec.corpus.known.texts import count_words
from gibbsvec.evaluate import evaluate

ENERGIES = ("constant", "repeats")
SIMILARITIES = ("simlex-999", "wordsim-353", "men", "rare-words")


def every_scheme(corpus, wordnet):
    schemes = {
        "default": {},
        "`--energy length`": {"energy": "length"},
        "`--energy surprisal`": {"energy": "surprisal"},
        "`--energy repeats`": {"energy": "repeats"},
        "`--potential frequency`": {"potential": "frequency"},
        "`--potential WORDNET`": {"potential": wordnet},
        "`--phrases`": {"phrases": True},
        "`--microstate line`": {"microstate": "line"},
        "`--preset paper`": {"preset": "paper"},
        "`--preset paper-plain`": {"preset": "paper-plain"},
    }
    print("| Scheme | BATS (I / D / E / L) | Google | SimLex | WS-353 | MEN | Rare Words | CPU s |")
    print("|---" * 8 + "|")
    for name, options in schemes.items():
        start = time.process_time()
        embedding = gibbsvec.train(corpus, **options)
        seconds = time.process_time() - start
        bats, google, *others = evaluate(embedding, ("bats", "google", *SIMILARITIES), resamples=0)
        groups = " / ".join(f"{100 * group.score:.1f}" for group in bats.groups.values())
        cells = [name, f"{100 * bats.score:.1f} ({groups})", f"{100 * google.score:.1f}"]
        cells += [f"{result.score:.3f}" for result in others]
        print("|", " | ".join([*cells, f"{seconds:.0f}"]), "|", flush=True)


def repeats():
    print("| enwiki-a | Wall s | CPU s | Peak MB |")
    with tempfile.TemporaryDirectory() as folder:
        for energy in ENERGIES * 2:
            command = "train", WIKI_A, "--energy", energy, "-o", folder
            print_row(energy, *vars(measure_gibbsvec(*command, stdout=subprocess.DEVNULL)).values())

    posts = table("20newsgroups.tsv.xz")
    print("\n| Measure | Default | Its range over seeds | `--energy repeats` | Its range |")
    measures = {
        "echoes": partial(echoes, texts=posts["text"]),
        "ten labels a class": partial(few_label_accuracy, rows=posts),
        **{name: partial(score, name) for name in ("google", "men")},
    }
    compare(list(posts["text"]), measures, shown=("skepticism", "surrender", "shameful"))


def compare(corpus, measures, shown):
    """Print the mean and the range of each measure over three seeds, under each energy."""
    found = np.zeros((len(measures), len(ENERGIES), 3))
    for at, energy in enumerate(ENERGIES):
        for seed in range(found.shape[2]):
            model = gibbsvec.train(corpus, energy=energy, seed=seed)
            found[:, at, seed] = [measure(model) for measure in measures.values()]
        for word in shown:
            print(f"{energy}, {word}:", *(other for other, _ in model.similar(word, 4)))
    for measure, (plain, weighed) in zip(measures, found, strict=True):
        print_row(measure, plain.mean(), np.ptp(plain), weighed.mean(), np.ptp(weighed))


def score(benchmark, model):
    return evaluate(model, benchmark, resamples=0)[0].score


def echoes(model, texts, n_words=10_000):
    """The share of common words whose nearest neighbour is in over half of the same texts."""
    holders = count_words(texts, model.matcher).known.T.tocsr().sign()
    nearest = [model.index[found[0][0]] for found in model.neighbours(model.words[:n_words], 1)]
    own, other = holders[:n_words], holders[nearest]
    both = own.multiply(other).sum(axis=1)
    return np.mean(both > (own.sum(axis=1) + other.sum(axis=1) - both) / 2)


if __name__ == "__main__":
    logging.getLogger("gibbsvec").setLevel(logging.ERROR)
    every_scheme(*sys.argv[1:]) if sys.argv[1:] else repeats()
