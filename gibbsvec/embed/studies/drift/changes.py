"""How far each word's vectors lie apart, under any assignment of folds to slices.

Two noisy copies of one vector lie apart too, and more so the rarer the word. But the noise of one
fold is independent of another's, so a product of shares from two folds is free of it. With W the
mean such product within a slice, and B the mean between slices, the change is 1 − B / W. For two
slices, that is about the cosine distance between the vectors that endless text would give.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from gibbsvec.embed.studies.reweighting.jackknife import jackknife
from gibbsvec.embed.studies.reweighting.shares import Shares


@dataclass(frozen=True)
class Changes:
    """For each word, or NaN where too few folds hold it."""

    change: np.ndarray
    error: np.ndarray  # its standard error
    freedom: np.ndarray
    statistics: np.ndarray  # (words, labellings): W − B, over the noise that is to be expected


class Comparer:
    """Row 0 of `labellings` has each fold's real slice, and the other rows are permutations.

    `is_common` says for each word and real slice whether its uses there are compared.
    """

    def __init__(self, labellings: np.ndarray, is_common: np.ndarray) -> None:
        self._is_common, self._slices = is_common, labellings[0]
        n_labellings, n_folds = labellings.shape
        self._members = np.eye(labellings.max() + 1)[labellings]  # (labellings, folds, slices)
        one, other = np.triu_indices(n_folds, 1)
        which, pairs = np.nonzero(labellings[:, one] == labellings[:, other])
        n_slices = self._members.shape[2]
        cells = which * n_slices + labellings[which, one[pairs]], (one * n_folds + other)[pairs]
        shape = n_labellings * n_slices, n_folds**2
        self._pairs_within = csr_array((np.ones(len(pairs), np.float32), cells), shape)

    def changes(self, shares: Shares) -> Changes:
        products = shares.vectors @ shares.vectors.swapaxes(1, 2)
        is_used = self._is_common[shares.rows][:, self._slices]
        products *= is_used[:, None] & is_used[..., None]
        fractions, real = shares.fractions * is_used, self._members[0]
        own_squares = np.einsum("wff->wf", products).astype(np.float64)
        np.einsum("wff->wf", products)[:] = 0

        within = (self._pairs_within @ products.reshape(len(products), -1).T).T
        within = within.reshape(len(products), len(self._members), -1).astype(np.float64)
        total = products.sum(axis=(1, 2), dtype=np.float64)[:, None] / 2
        sums, squares = (
            np.tensordot(it, self._members, (1, 1)) for it in (fractions, fractions**2)
        )
        inner, outer, noise = _mean_products(within, total, sums, squares)
        noise *= self._scatter(own_squares, fractions, within, sums)

        # The same for the real slices, without each fold in turn.
        own = products.astype(np.float64) @ real
        lost = [real * it for it in (own, fractions[..., None], fractions[..., None] ** 2)]
        rest = [it[:, :1] - less for it, less in zip((within, sums, squares), lost, strict=True)]
        inner_rest, outer_rest, _ = _mean_products(rest[0], total - own.sum(axis=2), *rest[1:])

        change = _change(inner[:, 0], outer[:, 0])
        spread = jackknife(_change(inner_rest, outer_rest) - change[:, None])
        return Changes(change, spread.error, spread.freedom, (inner - outer) / noise)

    def _scatter(
        self, own_squares: np.ndarray, fractions: np.ndarray, within: np.ndarray, sums: np.ndarray
    ) -> np.ndarray:
        """How far the folds lie from their slices' means, as in the denominator of an F ratio."""
        total = (own_squares / fractions.clip(min=1e-30)).sum(axis=1, keepdims=True)
        squared_sums = 2 * within + np.tensordot(own_squares, self._members, (1, 1))
        rest = np.maximum(total - (squared_sums / sums.clip(min=1e-30)).sum(axis=2), 1e-4 * total)
        freedom = np.count_nonzero(fractions, axis=1, keepdims=True) - np.count_nonzero(
            sums, axis=2
        )
        return np.where(rest > 0, rest, np.nan) / freedom.clip(min=1)


def _mean_products(
    within: np.ndarray, total: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """W, B, and what the standard deviation of W − B is proportional to, given the counts.

    `within` is each slice's sum of products over its pairs of folds, and `total` the sum over all
    pairs. `sums` and `squares` are each slice's sums of its folds' fractions, and of their squares.
    A pair of slices counts as much as the product of their fractions.
    """
    pairs = (sums**2 - squares) / 2
    has_pairs = pairs > 1e-6 * sums**2 + 1e-14
    weights = sums * (sums.sum(axis=-1, keepdims=True) - sums)
    pairs_between = weights.sum(axis=-1) / 2
    pairs_between[pairs_between < 1e-12] = np.nan
    weights, pairs = weights * has_pairs, np.where(has_pairs, pairs, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        weights /= weights.sum(axis=-1, keepdims=True)
        noise = np.sqrt((weights**2 / pairs).sum(axis=-1) + 1 / pairs_between)
    inner = (weights * within / pairs).sum(axis=-1)
    return inner, (total - within.sum(axis=-1)) / pairs_between, noise


def _change(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    return 1 - outer / np.where(inner > 0, inner, np.nan)
