"""Fit and check the intervals of `gibbsvec stability` against models of disjoint samples.

python -m benchmarks.calibration fit enwiki-b.txt               rewrites coefficients.json
python -m benchmarks.calibration check CORPUS SAMPLES [BASE]    prints coverage by frequency

A corpus is a text file with a blank line between documents, or a table with a `text` column.
"""

import json
import sys
from dataclasses import asdict

import numpy as np
from gensim.test.utils import datapath
from scipy.optimize import minimize
from scipy.special import expit

import gibbsvec
from benchmarks.samples import disjoint_samples, read_documents
from gibbsvec.embed.recipe import RECIPE
from gibbsvec.embed.studies.reweighting.study import open_study
from gibbsvec.embed.studies.settings import MOST_NEIGHBOURS, StabilitySettings
from gibbsvec.embed.studies.stability import calibration
from gibbsvec.embed.studies.stability.bootstrap import bootstrap, nearest_rows

BANDS = ((5, 19), (20, 99), (100, 999), (1000, 10**12))
WORDS_IN_BAND = 50
# Into how many samples the fit cuts its corpus, and how many of them it uses.
FITTED_SPLITS = ((120, 6), (24, 4), (8, 3), (3, 2))
FITTED_QUANTILES = (0.035, 0.965)  # wider than 90%, so that every band and size stays covered


def signature():
    """Mean cosines in a small model, which move when the method does, but hardly with the seed."""
    model = gibbsvec.train(datapath("lee_background.cor"), pretokenized=True)
    nearest = -np.sort(-model.vectors @ model.vectors.T)[:, [1, 10, 30]]
    return rounded(np.ravel([part.mean(axis=0) for part in np.array_split(nearest, 2)]))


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
    from sklearn.linear_model import LogisticRegression

    documents, random, cases = read_documents(path), np.random.default_rng(0), []
    for n_samples, n_used in FITTED_SPLITS:
        first, *others = disjoint_samples(documents, n_samples, random)[:n_used]
        with open_study(first, StabilitySettings, {}) as (study, settings):
            model = study.space.model
            rows = np.concatenate(choose_rows(model.counts * model.vectors.any(axis=1), random))
            table = nearest_rows(model.vectors, rows, calibration.CANDIDATES)
            replicates = bootstrap(study, study.units("document"), table, settings.resamples)
        for other in others:
            found, in_top = outcomes(gibbsvec.train(other), np.array(model.words)[table])
            ranks = np.arange(1, 1 + found.shape[1])
            weights = np.broadcast_to(ranks**-0.5 / len(others), found.shape)
            terms = calibration.interval_terms(replicates), calibration.chance_terms(replicates)
            case = (*terms, found - replicates.observed, in_top, weights)
            cases.append([part[:, :MOST_NEIGHBOURS] for part in case])
    terms, chance_terms, moves, in_top, weights = map(np.concatenate, zip(*cases, strict=True))

    known, fitted = np.isfinite(moves), {"recipe": asdict(RECIPE), "signature": signature()}
    for name, quantile in zip(("low", "high"), FITTED_QUANTILES, strict=True):
        shares = weights[known] / weights[known].sum()
        fitted[name] = rounded(fit_quantile(terms[known], moves[known], shares, quantile))
    known = np.isfinite(in_top)
    odds = LogisticRegression(C=1000, fit_intercept=False, max_iter=1000)
    fitted["chance"] = rounded(odds.fit(chance_terms[known], in_top[known]).coef_[0])
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in fitted.items()]
    calibration.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Wrote {calibration.FILE}")


def rounded(coefficients):
    return coefficients.astype(float).round(3).tolist()


def check(path, n_samples, base=None):
    random, base = np.random.default_rng(1), base and gibbsvec.load(base)
    first, *others = disjoint_samples(read_documents(path), int(n_samples), random)[:5]
    model = gibbsvec.train(first)
    bands = choose_rows(model.counts, random)
    results = gibbsvec.stability(
        first, [model.words[row] for row in np.concatenate(bands)], base=base
    )
    table = [[result.word, *(near.word for near in result.neighbours)] for result in results]
    low, high, chances = np.moveaxis(
        [[(near.low, near.high, near.top_ten) for near in one.neighbours] for one in results], 2, 0
    )
    models = (gibbsvec.train(other, base=base) for other in others)
    found, in_top = np.stack([outcomes(other, table) for other in models], axis=1)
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
