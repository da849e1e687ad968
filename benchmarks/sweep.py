"""Every command and the public functions, on a small input and a large one.

    GIBBSVEC_DATA=data python benchmarks/sweep.py eswiki.txt enwiki-a.txt

Commands are whole processes, the faster of two runs. A function is timed beside its fastest peer in
one process. `--only` takes words from the rows' names.
"""

import argparse
import os
import subprocess
import tempfile
import timeit
from functools import partial
from itertools import islice
from pathlib import Path

from measure import measure_gibbsvec

DATA = Path(os.environ["GIBBSVEC_DATA"])
ADDRESSES = DATA / "corpora/state-of-the-union.parquet"
XKCD = DATA / "meaning/xkcd-colour-names.parquet"
COLOURS = DATA / "meaning/colors/filteredCorpus.csv"


def commands(corpus, model, scratch, is_large):
    """Each command's arguments. Those that take no corpus have inputs of their own."""
    words = ("de", "la", "en")  # in any English or Spanish corpus
    if is_large:
        table = XKCD, "--meaning", "L,a,b", "--count", "count", "--epsilon", 20
    else:
        table = COLOURS, "--utterance", "contents", "--meaning", "condition"
    return {
        "train --base": ("train", ADDRESSES, "--base", model, "-o", scratch / "extended"),
        "encode": ("encode", corpus, "-o", scratch / "corpus.arrow"),
        "similar": ("similar", model, words[0]),
        "similar, unseen": ("similar", model, "internacionalisimo", "--guess"),
        "analogy": ("analogy", model, *words),
        "plot": ("plot", model, *words, "-o", scratch / "map.png"),
        "export .bin": ("export", model, scratch / "vectors.bin"),
        "export .kv": ("export", model, scratch / "vectors.kv"),
        "embed": ("embed", model, corpus, "-o", scratch / "texts.npy"),
        "search": ("search", model, corpus, "madrid europa"),
        "evaluate": ("evaluate", model),
        "stability": ("stability", corpus, "europa", "madrid"),
        "drift": ("drift", ADDRESSES, "--by", "year", "--slices", 6 if is_large else 2),
        "trace": (
            *("trace", ADDRESSES, "energy", "--near", "oil"),
            *("--by", "year", "--slices", 6 if is_large else 2),
        ),
        "ceiling": ("ceiling", *table),
        "compare": (
            *("compare", "colors" if is_large else "homographs"),
            *("--family", model, "-o", scratch / "comparison"),
        ),
        "reproduce": (
            *("reproduce", "discrete-languages" if is_large else "packing-counterexample"),
            *("-o", scratch / "reproduction"),
        ),
    }


def functions(corpus, folder, is_large):
    """For each public function, a call of it and one of its peer, if it has one."""
    import numpy as np
    import pyarrow.csv
    from gensim.models import KeyedVectors
    from gensim.utils import simple_preprocess
    from sklearn.feature_extraction.text import CountVectorizer

    import gibbsvec
    from gibbsvec.analysis import fano_ceiling
    from gibbsvec.corpus import read_table
    from gibbsvec.embed import mean_vectors

    model = gibbsvec.load(folder)
    keyed, words = model.to_gensim(), model.words[1000:1100]
    keyed.save(saved := str(folder.with_suffix(".kv")))
    with corpus.open(encoding="utf-8") as lines:
        texts = list(islice(filter(str.strip, lines), 20_000 if is_large else 200))
    tokens, unseen = model.tokenize(texts), [f"{word}ishly" for word in words if len(word) > 5]
    vectorizer, ensemble = (
        gibbsvec.TextVectorizer(model).fit(texts),
        gibbsvec.Ensemble.from_corpus(texts),
    )

    def peer_means(lists):
        return [keyed.get_mean_vector(text, pre_normalize=False) for text in lists if text]

    def each(function, items):
        return lambda: [function(item) for item in items]

    return {
        "load": (partial(gibbsvec.load, folder), partial(KeyedVectors.load, saved, mmap="r")),
        "to_gensim": (model.to_gensim, None),
        "100 vectors": (each(model.vector, words), each(keyed.get_vector, words)),
        "unseen vectors": (partial(model.unseen_vectors, unseen), None),
        "100 analogies": (
            each(partial(model.analogy, "de", "la"), words),
            each(lambda word: keyed.most_similar(["la", word], ["de"]), words),
        ),
        "tokenize": (partial(model.tokenize, texts), each(simple_preprocess, texts)),
        "mean_vectors": (partial(mean_vectors, model, tokens), partial(peer_means, tokens)),
        "TextVectorizer": (
            partial(vectorizer.transform, texts),
            lambda: peer_means(map(simple_preprocess, texts)),
        ),
        "Ensemble.from_corpus": (
            partial(gibbsvec.Ensemble.from_corpus, texts),
            partial(CountVectorizer().fit_transform, texts),
        ),
        "Hessian product": (partial(ensemble.hessian.matvec, np.ones(len(ensemble.words))), None),
        "line_integral": (partial(ensemble.line_integral, {"de": 0.1}), None),
        "read_table": (partial(read_table, COLOURS), partial(pyarrow.csv.read_csv, COLOURS)),
        "fano_ceiling": (partial(fano_ceiling, 2, 10**6 if is_large else 10), None),
    }


def command_seconds(arguments):
    runs = (measure_gibbsvec(*arguments, stdout=subprocess.DEVNULL) for _ in range(2))
    return f"{min(run.seconds for run in runs):.2f}"


def milliseconds(call):
    return f"{1000 * min(timeit.repeat(call, number=1, repeat=2)):.3g}" if call else ""


def print_rows(title, by_size, cells_of, only):
    print(f"\n| {title} |")
    for name in by_size[0]:
        if not only or any(word in name for word in only):
            cells = [cell for cases in by_size for cell in cells_of(cases[name])]
            print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs=2, type=Path, help="a small and a large plain text file")
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sizes = [(corpus, scratch / f"model{i}", i) for i, corpus in enumerate(options.corpora)]
        for corpus, model, _ in sizes:
            measure_gibbsvec("train", corpus, "-o", model, stdout=subprocess.DEVNULL)
        print_rows(
            "Command | Small, s | Large, s",
            [commands(corpus, model, scratch, is_large) for corpus, model, is_large in sizes],
            lambda arguments: [command_seconds(arguments)],
            options.only,
        )
        print_rows(
            "Function | Small, ms | Peer | Large, ms | Peer",
            [functions(*size) for size in sizes],
            partial(map, milliseconds),
            options.only,
        )


if __name__ == "__main__":
    main()
