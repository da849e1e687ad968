"""A Bayesian bootstrap of similarities (Rubin 1981).

A replicate gives each fold of units the random energy −ln Exp(1) / β, which multiplies its weight
by Exp(1).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gibbsvec.embed.studies.reweighting.folds import FOLDS, Groups, deal
from gibbsvec.embed.studies.reweighting.shares import WordIndex
from gibbsvec.embed.studies.reweighting.study import Study
from gibbsvec.runtime.progress import report_progress, track
from gibbsvec.vectors.lengths import row_lengths, unit_rows
from gibbsvec.vectors.query.ranking import highest

_WORDS_IN_BATCH = 10


@dataclass(frozen=True)
class Replicates:
    """Each word's similarity to each of its candidate neighbours."""

    observed: np.ndarray  # (words, candidates)
    resampled: np.ndarray  # (replicates, words, candidates)
    counts: np.ndarray  # (words, 1 + candidates): occurrences of the word, then of each candidate
    support: np.ndarray  # likewise, the effective number of units that hold them: (Σ n)² / Σ n²
    movable: np.ndarray  # likewise, the corpus's part in their vectors; a base has the rest


def nearest_rows(vectors: np.ndarray, rows: Iterable[int], count: int) -> np.ndarray:
    """A table with each of `rows`, followed by its `count` nearest others that have a vector."""
    table, lengths = [], np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    others = np.flatnonzero(lengths)
    for row in rows:
        order = others[highest((vectors @ vectors[row])[others] / lengths[others], count + 1)]
        table.append([row, *order[order != row][:count]])
    return np.array(table)


def bootstrap(study: Study, units: np.ndarray, table: np.ndarray, resamples: int) -> Replicates:
    """Resample the similarities in `table`: rows of the model, a word and then its candidates.

    `units` has each microstate's unit. What letters or a base give to a vector stays as it is.
    """
    random, n_units = np.random.default_rng(study.settings.seed), units[-1] + 1
    folds = Groups(deal(np.zeros(n_units), FOLDS, random)[units], min(n_units, FOLDS))
    weights = random.exponential(size=(resamples, folds.count)).astype(np.float32)
    space, rows = study.space, study.space.vocabulary_rows(table)
    index = WordIndex(study, np.unique(rows[rows >= 0]))

    observed, resampled, movable = [], [], []
    for first in track(range(0, len(table), _WORDS_IN_BATCH), "Resampling"):
        batch = slice(first, first + _WORDS_IN_BATCH)
        with report_progress(None):
            shares = index.shares(np.unique(rows[batch][rows[batch] >= 0]), folds)
        places = shares.rows.searchsorted(rows[batch])  # any place serves a word that cannot move
        for words, own in zip(table[batch], places, strict=True):
            vectors, whole = unit_rows(space.model.vectors[words]), shares.whole[own]
            movable.append(_movable(study, words, vectors, whole))
            moves = (unit_rows(weights @ shares.vectors[at]) - shares.whole[at] for at in own)
            terms = zip(vectors, movable[-1], moves, strict=True)
            word, *others = (unit_rows(vector + part * move) for vector, part, move in terms)
            observed.append(vectors[1:] @ vectors[0])
            resampled.append([np.einsum("ij,ij->i", word, other) for other in others])
    return Replicates(
        observed=np.array(observed),
        resampled=np.transpose(resampled, (2, 0, 1)),
        counts=np.where(rows < 0, 0, study.vocabulary.counts[rows]),
        support=np.where(rows < 0, 0, index.support(units)[index.rows.searchsorted(rows)]),
        movable=np.array(movable),
    )


def _movable(study: Study, rows: np.ndarray, vectors: np.ndarray, own: np.ndarray) -> np.ndarray:
    """How far the model's `vectors` have come from a base's towards the corpus's `own`, up to 1."""
    parts = np.ones(len(rows), np.float32)
    if study.base is not None:
        is_old = rows < len(study.base.embedding)
        old = unit_rows(study.base.embedding.vectors[rows[is_old]])
        moved = np.linalg.norm(vectors[is_old] - old, axis=1)
        parts[is_old] = np.minimum(moved / row_lengths(own[is_old] - old), 1)
    return parts
