"""Where a word's contexts in new text put it in the space of a base.

There are two estimates. Both are fitted to anchors: words that the text and the base share.

- The predicted vector is a ridge regression of the base's vector on the word's own vector and on
  the sums of its contexts' base vectors. It needs few occurrences, but can say only
  what the base already can.
- The turned vector is the word's own, under the rotation that best fits the base (orthogonal
  Procrustes). It keeps every distinction that the text makes, and all of its noise.

A word's estimate goes over from the first to the second as its count grows, and the sooner the
better the text agrees with the base.
"""

import logging
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gibbsvec.embed.count.matrix import AssociationMatrix, RowBlock
from gibbsvec.embed.extending.contexts import ContextVectors
from gibbsvec.embed.extending.evidence import Evidence, reliability
from gibbsvec.embed.project.projection import Basis
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.errors import InputError
from gibbsvec.vectors.lengths import unit_rows

logger = logging.getLogger(__name__)

_RIDGE = 1.0  # in reliable anchors, since each kind of feature has length 1
_PRIOR_SLOPE = 0.4  # about the cosine of a word's vector and the sum of its contexts'
_PREDICTED_WORTH = 3  # in occurrences, of a text that agrees fully
_MOST_ANCHORS = 30_000
_CHECKED_ANCHORS = 6_000
_AXES_FOR_ONE_LEFT_OUT = 60
_LEAST_AGREEMENT = 0.35  # shuffled text has about 0.2, and 10,000 words of prose 0.5


@dataclass(frozen=True)
class Placement:
    """Maps rows of cells into the base's space. Any reweighting of the same text can share it."""

    contexts: ContextVectors
    regression: np.ndarray  # float32, a row for each feature
    intercept: np.ndarray
    rotation: np.ndarray  # float32, a row for each of the text's own dimensions
    agreement: float  # from 0 to 1, how well the anchors determine that rotation
    basis: Basis | None  # of the text's own space, kept if the text will be reweighted

    def project(self, block: RowBlock, counts: np.ndarray | None = None) -> np.ndarray:
        """Like `Basis.project`, but into the base's space. The base's own vectors are not mixed in.

        `counts` say how far each row goes over to its turned vector; with none, it is the predicted
        one, which suits small slices. Give the same counts for every reweighting, or a word that
        only became rarer would seem to move.
        """
        assert self.basis is not None
        own = self.basis.project(block)
        return self.place(block, own, np.zeros(len(own)) if counts is None else counts)

    def place(self, block: RowBlock, own: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The unit vector of each row, given its `own`. A row with no cell gets zeros."""
        predicted = unit_rows(self.contexts.features(block, own) @ self.regression + self.intercept)
        share = self.turned_shares(counts)[:, None]
        mixed = share * (own @ self.rotation) + (1 - share) * predicted
        return unit_rows(mixed) * own.any(axis=1, keepdims=True)

    def useful(self, counts: np.ndarray) -> np.ndarray:
        """What occurrences are worth. Those in text with no order are worth next to nothing."""
        return self.agreement**2 * counts

    def turned_shares(self, counts: np.ndarray) -> np.ndarray:
        """The turned vector's share in the estimate of a word that is seen so often."""
        useful = self.useful(counts)
        return (useful / (useful + _PREDICTED_WORTH)).astype(np.float32)


def fit_placement(
    matrix: AssociationMatrix,
    own: np.ndarray,
    basis: Basis | None,
    evidence: Evidence,
    executor: Executor,
) -> Placement:
    """Fit both estimates to the commonest anchors, each weighted by how well both sides know it."""
    weights = reliability(evidence.new) * reliability(evidence.old) * own.any(axis=1)
    if not weights.any():
        raise InputError(
            "no word of the base has both a vector there and a neighbour in the text; give "
            "running text, and a base whose vectors are not zero"
        )
    agreement = _agreement(own, evidence, weights)
    weights *= evidence.rarity  # or a short text would teach that every word is a function word
    contexts = ContextVectors.of(evidence, matrix.species)
    shared, parts = executor.share(contexts), (slice(*span) for span in pairwise(matrix.edges))
    tasks = (
        (shared, block, own[part], evidence.directions(part), weights[part])
        for block, part in zip(matrix.blocks, parts, strict=True)
        if np.count_nonzero(weights[: part.start]) < _MOST_ANCHORS
    )
    moments = sum(executor.collect("Matching the base", _moments, tasks), np.zeros((1, 1)))

    dim = evidence.base.dim
    left, _, right = np.linalg.svd(moments[-dim - own.shape[1] : -dim, -dim:], full_matrices=False)
    rotation = (left @ right).astype(np.float32)
    # With few anchors, the regression falls back on putting a word among its nearby words.
    priors = (_PRIOR_SLOPE * contexts.axes.T * (one.name == "words") for one in matrix.species)
    fitted = _regress(moments, np.vstack([evidence.centre, *priors, np.zeros((own.shape[1], dim))]))
    return Placement(contexts, fitted[1:], fitted[0], rotation, agreement, basis)


def _moments(
    contexts: ContextVectors,
    block: RowBlock,
    own: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Σ weight · zzᵀ over the rows, where z is 1, a row's features, and its target."""
    rows = np.hstack([np.ones((len(own), 1), np.float32), contexts.features(block, own), targets])
    rows *= np.sqrt(weights)[:, None]
    return rows.T @ rows


def _regress(moments: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The intercept and the coefficients, shrunk towards `prior`."""
    size = len(prior)
    gram, cross = moments[:size, :size] + _RIDGE * np.eye(size), moments[:size, size:]
    return np.linalg.solve(gram, cross + _RIDGE * prior).astype(np.float32)


def _agreement(own: np.ndarray, evidence: Evidence, weights: np.ndarray) -> float:
    """How much of the covariance of own and base vectors is signal, as a correlation.

    That is the root of its cosine between two halves of the anchors. Its main axes are left out,
    since even shuffled text knows which words are common.
    """
    part = slice(_CHECKED_ANCHORS)
    targets, halves = evidence.directions(part), []
    for half in (slice(0, None, 2), slice(1, None, 2)):
        shares, rows = weights[part][half], own[part][half]
        halves.append((rows - shares @ rows / (shares.sum() or 1)).T * shares @ targets[half])
    left, _, right = np.linalg.svd(halves[0], full_matrices=False)
    n_main = -(-len(right) // _AXES_FOR_ONE_LEFT_OUT)
    rest = [(left[:, n_main:].T @ one @ right[n_main:].T).ravel() for one in halves]
    one, other = unit_rows(np.array(rest))
    if (agreement := max(float(one @ other), 1e-4) ** 0.5) < _LEAST_AGREEMENT:
        logger.warning(
            "The text and the base hardly agree about the words that they share (%.2f on a scale "
            "to 1), so old vectors move little and new ones are rough; is the text very short, "
            "or out of order?",
            agreement,
        )
    return agreement
