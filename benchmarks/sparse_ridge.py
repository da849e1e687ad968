"""Time the sparse ridge path against scikit-learn's, on a task's TF-IDF, in CPU seconds.

python benchmarks/sparse_ridge.py TASK_OR_TABLE [--utterance COLUMN] [--meaning COLUMN]
"""

import argparse
import time

import torch
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from gibbsvec.analysis import View, load_task
from gibbsvec.analysis.comparison.splits import split_task
from gibbsvec.analysis.featurizers.families import featurize
from gibbsvec.analysis.featurizers.static import Tfidf
from gibbsvec.analysis.probes import ridge
from gibbsvec.analysis.tasks.settings import SplitSettings


def ours(features, problem, _):
    return ridge.fit_ridge(features, problem, torch.device("cpu"))[0].value


def scikit_learn(features, problem, solver):
    """The best validation score over the same penalties, at the same tolerance."""
    train, validation = problem.train, features[problem.validation.inputs]
    rows = features[train.inputs]
    squared_length = (train.counts @ rows.power(2)).sum() / train.counts.sum()
    limits = {"tol": ridge._SPARSE_TOLERANCE, "max_iter": ridge._SPARSE_STEPS}
    scores = []
    for strength in ridge._SPARSE_PENALTIES:
        model = Ridge(strength * squared_length, solver=solver, **limits)
        outputs = model.fit(rows, train.means, train.counts).predict(validation)
        scores.append(problem.score(outputs.reshape(len(outputs), -1), 0).value)
    return max(scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source")
    parser.add_argument("--utterance", default="utterance")
    parser.add_argument("--meaning", default="meaning")
    task = load_task(**vars(parser.parse_args()))
    (problem,) = split_task(task, SplitSettings(), seed=0, confidence=0.95).headline.problems
    features = featurize("tfidf", Tfidf(), task.inputs).views[View()]
    for fit, solver in ((ours, "gibbsvec"), (scikit_learn, "sparse_cg"), (scikit_learn, "lsqr")):
        with threadpool_limits(1):
            start = time.process_time()
            score = fit(features, problem, solver)
            print(f"{solver}: {time.process_time() - start:.2f} s; validation {score:.4f}")


if __name__ == "__main__":
    main()
