"""Fit and check the intervals of `gibbsvec stability` against models of disjoint samples.

python -m benchmarks.calibration fit enwiki-b.txt     prints the constants of calibration.py
python -m benchmarks.calibration check CORPUS SAMPLES  prints coverage in each frequency band

A corpus is a text file with a blank line between documents, or a table with a `text` column.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import gibbsvec
from gibbsvec.embed.studies import calibration
from gibbsvec.embed.studies.bootstrap import bootstrap, nearest_rows
from gibbsvec.embed.studies.reweighting import SETTINGS, open_reweightable_fit
from gibbsvec.embed.studies.settings import MOST_NEIGHBOURS
from gibbsvec.io.files import open_bytes

BANDS = ((5, 19), (20, 99), (100, 999), (1000, 10**12))
WORDS_IN_BAND = 50
# Into how many samples the fit cuts its corpus, and how many of them it uses.
FITTED_SPLITS = ((120, 6), (24, 4), (8, 3), (3, 2))
FITTED_QUANTILES = (0.035, 0.965)  # wider than 90%, so that every band and size stays covered


def read_documents(path):
    if Path(path).suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(path)["text"].to_pylist()
    with open_bytes(path) as stream:
        return stream.read().decode().split("\n\n")


def disjoint_samples(documents, n_samples, random):
    order = random.permutation(len(documents))
    shares = np.cumsum([len(documents[i]) for i in order])
    parts = (shares - 1) * n_samples // shares[-1]
    return [[documents[i] for i in order[parts == part]] for part in range(n_samples)]


def choose_rows(counts, random):
    """Some rows of each band."""
    bands = [np.flatnonzero((low <= counts) & (counts <= high)) for low, high in BANDS]
    return [random.permutation(band)[:WORDS_IN_BAND] for band in bands]


def outcomes(model, table):
    """In another model, each candidate's similarity and whether it is in the top ten.

    A similarity is NaN if either word is missing, and the other is NaN if the first word is.
    """
    rows = np.array([[model.index.get(word, -1) for word in words] for words in table])
    everything = model.vectors[rows[:, 0]] @ model.vectors.T
    found = np.take_along_axis(everything, rows[:, 1:], axis=1)
    found[(rows[:, :1] < 0) | (rows[:, 1:] < 0)] = np.nan
    tenth = np.partition(everything, -11, axis=1)[:, [-11]]
    return found, np.where(rows[:, :1] < 0, np.nan, found >= tenth)


def fit_quantile(terms, moves, weights, quantile, softness=0.004):
    def pinball(coefficients):
        residuals = (moves - terms @ coefficients) / softness
        loss = softness * weights @ (quantile * residuals + np.logaddexp(0, -residuals))
        return loss, (weights * (expit(-residuals) - quantile)) @ terms

    return minimize(pinball, np.zeros(terms.shape[1]), jac=True, options={"gtol": 1e-7}).x


def fit(path):
    documents, random, cases = read_documents(path), np.random.default_rng(0), []
    for n_samples, n_used in FITTED_SPLITS:
        first, *others = disjoint_samples(documents, n_samples, random)[:n_used]
        with open_reweightable_fit(
            first, [kind() for kind in SETTINGS], "document", (), {}
        ) as study:
            model = study.fit.embedding
            rows = np.concatenate(choose_rows(model.counts, random))
            table = nearest_rows(model.vectors, rows, calibration.CANDIDATES)
            replicates = bootstrap(study, table, 30)
        for other in others:
            found, in_top = outcomes(gibbsvec.train(other), np.array(model.words)[table])
            ranks = np.arange(1, 1 + found.shape[1])
            weights = np.broadcast_to(ranks**-0.5 / len(others), found.shape)
            terms = calibration.interval_terms(replicates), calibration.chance_terms(replicates)
            case = (*terms, found - replicates.observed, in_top, weights)
            cases.append([part[:, :MOST_NEIGHBOURS] for part in case])
    terms, chance_terms, moves, in_top, weights = map(np.concatenate, zip(*cases, strict=True))

    known = np.isfinite(moves)
    for name, quantile in zip(("_LOW", "_HIGH"), FITTED_QUANTILES, strict=True):
        shares = weights[known] / weights[known].sum()
        print(name, "=", rounded(fit_quantile(terms[known], moves[known], shares, quantile)))
    known = np.isfinite(in_top)
    odds = LogisticRegression(C=1000, fit_intercept=False, max_iter=1000)
    print("_CHANCE =", rounded(odds.fit(chance_terms[known], in_top[known]).coef_[0]))


def rounded(coefficients):
    return tuple(coefficients.round(3).tolist())


def check(path, n_samples):
    random = np.random.default_rng(1)
    first, *others = disjoint_samples(read_documents(path), int(n_samples), random)[:5]
    model = gibbsvec.train(first)
    bands = choose_rows(model.counts, random)
    results = gibbsvec.stability(first, [model.words[row] for row in np.concatenate(bands)])
    table = [[result.word, *(near.word for near in result.neighbours)] for result in results]
    low, high, chances = np.moveaxis(
        [[(near.low, near.high, near.top_ten) for near in one.neighbours] for one in results], 2, 0
    )
    found, in_top = np.stack([outcomes(gibbsvec.train(other), table) for other in others], axis=1)
    covered = np.where(np.isnan(found), np.nan, (low <= found) & (found <= high))

    print(f"{model.settings['tokens']:,} words in {len(first)} documents, against {len(others)}")
    print("occurrences  covered  width  comparable  top ten: predicted  found")
    band_of = np.repeat(range(len(bands)), [len(band) for band in bands])
    for band, (least, _) in enumerate(BANDS):
        own, known = band_of == band, np.isfinite(in_top[:, band_of == band])
        predicted = np.broadcast_to(chances[own], known.shape)[known].mean()
        print(
            f"{least:>10}+  {np.nanmean(covered[:, own]):7.0%}  {(high - low)[own].mean():5.2f}  "
            f"{np.isfinite(found[:, own]).mean():10.0%}  {predicted:18.0%}  "
            f"{np.nanmean(in_top[:, own]):5.0%}"
        )


if __name__ == "__main__":
    {"fit": fit, "check": check}[sys.argv[1]](*sys.argv[2:])
