"""What adding text to a base gains and costs: the tables of docs/extending.md.

    GIBBSVEC_DATA=data python -m benchmarks.base MODEL [--only large small tasks speed]

MODEL is trained on enwiki-a, by gibbsvec or by another tool.
"""

import lzma
import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from sklearn.linear_model import RidgeClassifier

import gibbsvec
from benchmarks.measure import measure_gibbsvec
from benchmarks.texts import DATA, cranfield, ndcg, print_row, run_parts, table, ten_of_each
from gibbsvec.evaluate import evaluate
from gibbsvec.evaluate.settings import BENCHMARKS
from gibbsvec.vectors.lengths import unit_rows

WIKI_A, WIKI_B = (DATA / f"corpora/enwiki-{part}.txt.xz" for part in "ab")


def scores(model):
    return np.array([result.score for result in evaluate(model, resamples=0)])


def first_words(texts, n_words):
    for text in texts:
        yield text
        if (n_words := n_words - len(text.split())) <= 0:
            return


def shuffled(texts):
    """Within each million words, in lines of 20."""
    texts = iter(texts)
    while words := " ".join(first_words(texts, 10**6)).split():
        random.Random(0).shuffle(words)
        yield "\n".join(" ".join(words[at : at + 20]) for at in range(0, len(words), 20))


def random_like(model):
    noise = np.random.default_rng(0).standard_normal(model.vectors.shape, np.float32)
    return gibbsvec.Embedding(model.words, unit_rows(noise), model.counts, model.text)


def large(base):
    print(f"\n| Vectors | {' | '.join(BENCHMARKS)} |")
    print_row("The base", *scores(base))
    print_row("Trained on both", *scores(gibbsvec.train([WIKI_A, WIKI_B])))
    print_row("enwiki-b added", *scores(gibbsvec.train(WIKI_B, base=base)))
    with lzma.open(WIKI_B, "rt", encoding="utf-8") as lines:
        control = gibbsvec.train(shuffled(lines), base=base)
    print_row("enwiki-b shuffled, and added", *scores(control))


def small(base):
    print(f"\n| Change from adding 100,000 words of | {' | '.join(BENCHMARKS)} |")
    addresses = pq.read_table(DATA / "corpora/state-of-the-union.parquet")["text"].to_pylist()
    before = scores(base)
    for name, texts in {
        "Cranfield": cranfield()[0],
        "Banking77": table("banking77.tsv")["text"],
        "20 Newsgroups": table("20newsgroups.tsv.xz")["text"][::30],
        "State of the Union": addresses[::-1],
    }.items():
        print_row(name, *scores(gibbsvec.train(first_words(texts, 100_000), base=base)) - before)


def tasks(base):
    print("\n| Task | Base | Text alone | Added | Added, shuffled | Added to random vectors |")
    noise = random_like(base)

    def models(texts):
        yield base
        yield gibbsvec.train(texts)
        yield gibbsvec.train(texts, base=base)
        yield gibbsvec.train(shuffled(texts), base=base)
        yield gibbsvec.train(texts, base=noise)

    documents, queries, grades = cranfield()
    by_vectors, by_search = [], []
    for model in models(documents):
        vectorizer = gibbsvec.TextVectorizer(model).fit(documents)
        cosines = vectorizer.transform(queries) @ vectorizer.transform(documents).T
        by_vectors.append(ndcg(np.argsort(-cosines, axis=1)[:, :10], grades))
        found = gibbsvec.search(model, documents, queries, unit="document")
        by_search.append(ndcg([[hit.document for hit in hits] for hits in found], grades))
    print_row("Cranfield, embed", *by_vectors)
    print_row("Cranfield, search", *by_search)
    rows = table("banking77.tsv")
    texts = list(rows["text"][rows["split"] != "test"])
    print_row("Banking77", *(few_label_accuracy(model, rows) for model in models(texts)))


def few_label_accuracy(model, rows):
    """Of a ridge classifier with ten labels a class, over five draws."""
    features, labels, is_test = model.embed(rows["text"]), rows["label"], rows["split"] == "test"
    draws = (ten_of_each(labels, ~is_test, seed) for seed in range(5))
    fitted = (RidgeClassifier().fit(features[taught], labels[taught]) for taught in draws)
    return np.mean([one.score(features[is_test], labels[is_test]) for one in fitted])


def speed(base):
    print("\n| Whole command | Wall s | CPU s | Peak MB |")
    with tempfile.TemporaryDirectory() as folder:
        text, saved, out = (Path(folder, name) for name in ("new.txt", "base", "out"))
        text.write_text("\n".join(first_words(cranfield()[0], 100_000)), encoding="utf-8")
        base.save(saved)
        command = "train", text, "--base", saved, "-o", out
        for name in ("warming up", "100,000 words"):
            print_row(name, *vars(measure_gibbsvec(*command, stdout=subprocess.DEVNULL)).values())


if __name__ == "__main__":
    run_parts(__doc__, speed, large, small, tasks)
