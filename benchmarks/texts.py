"""Text vectors and search beside TF-IDF, BM25 and the plain mean: the tables of docs/texts.md.

    GIBBSVEC_DATA=data python -m benchmarks.texts MODEL [--only similarity classes search speed]

MODEL is trained on enwiki-a. The other models are trained here, with default settings.
"""

import argparse
import logging
import lzma
import os
import re
import time
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.preprocessing import normalize

import gibbsvec

DATA = Path(os.environ.get("GIBBSVEC_DATA", "data"))


def table(name):
    found = gibbsvec.corpus.read_table(DATA / "texts" / name).to_pydict()
    return {key: np.array([cell or "" for cell in cells], object) for key, cells in found.items()}


def print_row(name, *values):
    print(f"| {name} | " + " | ".join(f"{value:.3f}" for value in values) + " |", flush=True)


def at_random(model):
    vectors = np.random.default_rng(0).normal(size=model.vectors.shape).astype(np.float32)
    return gibbsvec.Embedding(model.words, vectors, model.counts, model.text)


def similarity(model):
    print("\n| STS-B | TF-IDF | Mean | Weights only | Fixed | No guesses | Default | Random |")
    rows = table("stsb.tsv")
    plain = gibbsvec.Embedding(model.words, model.vectors, model.counts, model.text)
    weighted = gibbsvec.Embedding(
        model.words, model.vectors * model.weighting.weights[:, None], text=model.text
    )
    for split in ("train", "dev", "test"):
        chosen = rows["split"] == split
        texts = [*rows["sentence1"][chosen], *rows["sentence2"][chosen]]
        ways = (
            TfidfVectorizer().fit_transform(texts),
            plain.embed(texts, pooling="mean"),
            weighted.embed(texts, pooling="mean"),
            model.embed(texts, pooling="fixed"),
            plain.embed(texts),
            model.embed(texts),
            at_random(model).embed(texts),
        )
        units, size = (sparse.csr_array(normalize(way)) for way in ways), chosen.sum()
        cosines = ((one[:size] * one[size:]).sum(axis=1) for one in units)
        ratings = rows["score"][chosen].astype(float)
        print_row(split, *(spearmanr(one, ratings)[0] for one in cosines))


def classes(model):
    print("\n| Labels | TF-IDF | Mean | Default | Default and TF-IDF | MODEL | Tested on fixed |")
    for name in ("20newsgroups.tsv.xz", "banking77.tsv", "trec.tsv"):
        rows = table(name)
        texts, labels, is_test = rows["text"], rows["label"], rows["split"] == "test"
        own = gibbsvec.train(list(texts[~is_test]), min_count=2)
        tfidf, mean, pooled, outside = (
            vectorizer.fit(texts[~is_test]).transform(texts)
            for vectorizer in (
                TfidfVectorizer(sublinear_tf=True),
                gibbsvec.TextVectorizer(own, pooling="mean", normalize=True),
                gibbsvec.TextVectorizer(own),
                gibbsvec.TextVectorizer(model),
            )
        )
        mixed = np.where(is_test[:, None], own.embed(texts, pooling="fixed"), pooled)
        ways = [tfidf, mean, pooled, sparse.hstack([pooled, tfidf], "csr"), outside, mixed]

        def accuracy(classifier, features, taught, labels=labels, is_test=is_test):
            classifier.fit(features[taught], labels[taught])
            return classifier.score(features[is_test], labels[is_test])

        draws = [ten_of_each(labels, ~is_test, seed) for seed in range(5)]
        few = (np.mean([accuracy(RidgeClassifier(), way, it) for it in draws]) for way in ways)
        print_row(f"{name}, ten a class", *few)
        logistic = LogisticRegression(C=10, max_iter=1000)
        print_row(f"{name}, all", *(accuracy(logistic, way, ~is_test) for way in ways))


def ten_of_each(labels, allowed, seed):
    random = np.random.default_rng(seed)
    rows = (np.flatnonzero(allowed & (labels == label)) for label in np.unique(labels))
    return np.concatenate([random.permutation(own)[:10] for own in rows])


def search(model):
    print("\n| nDCG@10 | BM25 | Mean | Default vectors | Two calls of embed | search |")
    documents, queries, grades = cranfield()
    own = gibbsvec.train(documents)
    rank("Cranfield", own, documents, queries, grades)
    rank("Cranfield, with random vectors", at_random(own), documents, queries, grades)
    rank("Cranfield, with MODEL", model, documents, queries, grades)
    for name in ("dewiki", "eswiki", "russian-prose"):
        path = DATA / "corpora" / f"{name}.txt.xz"
        with lzma.open(path, "rt", encoding="utf-8") as stream:
            lines = stream.readlines()
        random = np.random.default_rng(0)
        split = [re.split(r"(?<=\w{4}[.!?]) ", line.strip()) for line in lines]
        rows = random.permutation([at for at, parts in enumerate(split) if len(parts) > 3])[:3000]
        held_out, grades = [split[at] for at in rows], np.eye(len(rows))[::6]
        own = gibbsvec.train(np.delete(np.array(lines, object), rows).tolist())
        rest = [" ".join(parts[:1] + parts[2:]) for parts in held_out]
        removed = [parts[1] for parts in held_out[::6]]
        rank(f"{name}, the paragraph that a sentence was cut from", own, rest, removed, grades)
        quotations = [" ".join(sentence.split()[:5]) for sentence in removed]
        whole = list(map(" ".join, held_out))
        rank(f"{name}, the source of five quoted words", own, whole, quotations, grades)


def cranfield():
    documents, queries, judged = (
        table(f"cranfield/{name}.tsv") for name in ("corpus", "queries", "qrels")
    )
    places = [{name: at for at, name in enumerate(one["id"])} for one in (queries, documents)]
    grades = np.zeros((len(places[0]), len(places[1])))
    for query, document, grade in zip(*judged.values(), strict=True):
        grades[places[0][query], places[1][document]] = float(grade)
    return list(documents["text"]), list(queries["text"]), grades


def rank(name, model, documents, queries, grades):
    scores = [bm25(documents, queries)]
    for pooling in ("mean", "adapted"):
        vectorizer = gibbsvec.TextVectorizer(model, pooling=pooling, normalize=True)
        units = vectorizer.fit_transform(documents)
        scores.append(vectorizer.transform(queries) @ units.T)
    scores.append(model.embed(queries) @ model.embed(documents).T)
    rankings = [np.argsort(-one, axis=1)[:, :10] for one in scores]
    found = gibbsvec.search(model, documents, queries, unit="document")
    rankings.append([[hit.document for hit in hits] for hits in found])
    print_row(name, *(ndcg(ranking, grades) for ranking in rankings))


def bm25(documents, queries):
    counter = CountVectorizer()
    counts = counter.fit_transform(documents).tocoo().astype(float)
    found_in, lengths = np.bincount(counts.col), np.asarray(counts.sum(axis=1)).ravel()
    idf = np.log(1 + (len(documents) - found_in + 0.5) / (found_in + 0.5))
    halves = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())
    counts.data = idf[counts.col] * counts.data / (counts.data + halves[counts.row])
    return (counter.transform(queries) @ counts.T).toarray()


def ndcg(rankings, grades):
    """At 10, with the grades as gains."""
    discounts = 1 / np.log2(np.arange(2, 12))
    gained = [
        own[rows] @ discounts[: len(rows)] for rows, own in zip(rankings, grades, strict=True)
    ]
    return np.mean(gained / (-np.sort(-grades)[:, :10] @ discounts))


def speed(model):
    from gensim.utils import simple_preprocess

    print("\n| Texts | CPU s | gensim | Wall s | gensim |")
    with lzma.open(DATA / "corpora/enwiki-b.txt.xz", "rt", encoding="utf-8") as lines:
        paragraphs = list(islice(filter(str.strip, lines), 20_000))
    keyed, sentences = model.to_gensim(), table("stsb.tsv")

    def peer(texts):
        lists = map(simple_preprocess, texts)
        return [keyed.get_mean_vector(words, pre_normalize=False) for words in lists if words]

    for name, texts in {
        "20,000 paragraphs": paragraphs,
        "17,256 sentences": [*sentences["sentence1"], *sentences["sentence2"]],
        "18,846 posts": list(table("20newsgroups.tsv.xz")["text"]),
    }.items():
        ours, theirs = (seconds(lambda f=f, texts=texts: f(texts)) for f in (model.embed, peer))
        print_row(name, ours[0], theirs[0], ours[1], theirs[1])


def seconds(call, runs=3):
    """The least CPU time and the least wall time."""
    times = []
    for _ in range(runs):
        before = np.array([time.process_time(), time.perf_counter()])
        call()
        times.append([time.process_time(), time.perf_counter()] - before)
    return np.min(times, axis=0)


def run_parts(description, *functions):
    """Call those that the command line names, each with its MODEL."""
    parts = {part.__name__: part for part in functions}
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    logging.getLogger("gibbsvec").setLevel(logging.ERROR)
    for name in options.only:
        parts[name](gibbsvec.load(options.model))


if __name__ == "__main__":
    run_parts(__doc__, similarity, classes, search, speed)
