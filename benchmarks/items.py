"""The items preset beside a tuned skip-gram: the table of docs/items.md.

    GIBBSVEC_DATA=data python -m benchmarks.items [--only cora movielens blogcatalog]

Skip-gram's settings are chosen for each task on validation data. Ours are the defaults.
"""

import argparse
import logging
import os
import time
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from scipy.sparse import csr_array
from sklearn.linear_model import RidgeCV

import gibbsvec
from gibbsvec.vectors.lengths import unit_rows

DATA = Path(os.environ.get("GIBBSVEC_DATA", "data")) / "items"
DIMENSIONS, WALKS, STEPS, DRAWS = 128, 10, 40, 10


def graph(name):
    """Random walks, the nodes, and the scorers of a vector for each node."""
    edges, labelled = (
        np.loadtxt(DATA / name / file, int, skiprows=1) for file in ("edges.tsv", "labels.tsv")
    )
    labels = csr_array((np.ones(len(labelled)), labelled.T)).toarray()
    walks = random_walks(edges)
    scorers = {f"{share:.0%} of labels": partial(micro_f1, labels, share) for share in (0.1, 0.5)}
    return walks.astype(str).tolist(), list(map(str, range(len(labels)))), scorers


def random_walks(edges):
    links = csr_array((np.ones(2 * len(edges)), np.vstack([edges, edges[:, ::-1]]).T))
    random, degrees = np.random.default_rng(0), np.diff(links.indptr)
    steps = [random.permutation(np.tile(np.flatnonzero(degrees), WALKS))]
    while len(steps) < STEPS:
        steps.append(links.indices[links.indptr[steps[-1]] + random.integers(degrees[steps[-1]])])
    return np.stack(steps, axis=1)


def micro_f1(labels, share, units):
    """On a fifth of the nodes kept for validation, and on the other untaught ones.

    As in DeepWalk's paper, a node is given as many labels as it has.
    """
    random, found = np.random.default_rng(0), []
    validation, others = np.split(random.permutation(len(labels)), [len(labels) // 5])
    for _ in range(DRAWS):
        taught, test = np.split(random.permutation(others), [int(share * len(labels))])
        ridge = RidgeCV(np.logspace(-1, 2, 7)).fit(units[taught], labels[taught])
        ranks = (-ridge.predict(units)).argsort().argsort()
        hits = labels * (ranks < labels.sum(axis=1, keepdims=True))
        found.append([hits[part].sum() / labels[part].sum() for part in (validation, test)])
    return np.mean(found, axis=0)


def movielens():
    """Each user's last five films are the test, and the five before them the validation."""
    lines = (DATA / "movielens/sequences.txt").read_text(encoding="utf-8").splitlines()
    users = [line.split() for line in lines]
    earlier = [films[:-10] for films in users]
    known = sorted({film for films in earlier for film in films})
    return earlier, known, {"next films": partial(hit_rate, users, known)}


def hit_rate(users, known, units):
    """The share of five films that are among the 20 unseen ones nearest the three before."""
    index, found = {film: row for row, film in enumerate(known)}, []
    for end in (-10, -5):
        hits = []
        for films in users:
            seen = [index[film] for film in films[:end] if film in index]
            cosines = units @ units[seen[-3:]].sum(axis=0)
            cosines[seen] = -np.inf
            best = np.argpartition(-cosines, 20)[:20]
            hits += [index.get(film, -1) in best for film in films[end:][:5]]
        found.append(np.mean(hits))
    return np.array(found)


def ours(corpus, **options):
    model = gibbsvec.train(corpus, preset="items", dim=DIMENSIONS, threads=1, **options)
    return model.index, model.vectors


def skip_gram(corpus, **options):
    model = Word2Vec(corpus, vector_size=DIMENSIONS, sg=1, workers=1, **options).wv
    return model.key_to_index, model.vectors


def noise(corpus):
    index = {item: row for row, item in enumerate(dict.fromkeys(chain(*corpus)))}
    return index, np.random.default_rng(0).standard_normal((len(index), DIMENSIONS))


def run(task, method, **options):
    """Print a row of test scores and the CPU time. Returns the mean validation score."""
    corpus, items, scorers = task
    start = time.process_time()
    index, vectors = method(corpus, **options)
    seconds = time.process_time() - start
    rows = np.array([index.get(item, -1) for item in items])
    forms = [unit_rows(vectors)]
    if method is skip_gram:  # ours are centred already
        forms.append(unit_rows(forms[0] - forms[0].mean(axis=0)))
    forms = [units[rows] * (rows >= 0)[:, None] for units in forms]
    scores = [np.transpose([score(units) for score in scorers.values()]) for units in forms]
    validation, test = max(scores, key=lambda both: both[0].mean())
    cells = [f"{value:.3f}" for value in (validation.mean(), *test, seconds)]
    print(f"| {method.__name__} {options or ''} | {' | '.join(cells)} |", flush=True)
    return validation.mean()


def tune(task, options, changes):
    """Try each change in turn, and keep those that raise the validation score."""
    best = run(task, skip_gram, **options)
    for change in changes:
        if (score := run(task, skip_gram, **options | change)) > best:
            best, options = score, options | change
    print(f"Chosen: {options}")


def main():
    # Where skip-gram starts, and the changes that are tried.
    walks = {"window": 5, "epochs": 1}, [{"window": 10}, {"sample": 1e-4}, {"epochs": 3}]
    changes = [{"window": 30}, {"sample": 3e-5}, {"ns_exponent": 0.3}, {"min_count": 1}]
    films = {"window": 10, "epochs": 20, "sample": 1e-4}, [*changes, {"epochs": 50}]
    tasks = {
        "cora": (partial(graph, "cora"), walks),
        "movielens": (movielens, films),
        "blogcatalog": (partial(graph, "blogcatalog"), walks),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=tasks, default=list(tasks))
    logging.getLogger("gibbsvec").setLevel(logging.ERROR)
    for name in parser.parse_args().only:
        make, grid = tasks[name]
        task = make()
        print(f"\n| {name} | Validation | {' | '.join(task[2])} | CPU s |")
        ours(task[0][:200])  # loads the kernels
        run(task, noise)
        run(task, ours)
        run(task, ours, min_count=5)
        tune(task, *grid)


if __name__ == "__main__":
    main()
