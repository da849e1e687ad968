"""The fixed space in which every reweighting of a corpus is placed: its own, or a base's.

Training maps a row of cells to a vector by products, sums and scalings to length 1. With each scale
held at its value for the whole corpus the map is linear, so here it is applied to a row's shares.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from gibbsvec.embed.count.matrix import RowBlock
from gibbsvec.embed.count.sparse import Cells
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.extending.base import Base
from gibbsvec.embed.extending.method import extend
from gibbsvec.embed.extending.placement import Placement
from gibbsvec.embed.method import fit
from gibbsvec.embed.project.panels import Panels
from gibbsvec.embed.project.projection import Basis
from gibbsvec.embed.schedule import Schedule
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import Executor
from gibbsvec.vectors.embedding import Embedding
from gibbsvec.vectors.lengths import row_lengths, unit_rows


@dataclass(frozen=True)
class DividedRows:
    """Some words' cells, and how they are divided among groups of text."""

    cells: RowBlock
    fractions: np.ndarray  # float32 (words, groups): of its weighted occurrences
    # Given a species' number, its cells and a vector for each column, adds each group's part of
    # their product to an array (words, groups, dimensions).
    add_product: Callable[[int, Cells, np.ndarray, np.ndarray], None]

    def product(self, terms: Sequence[tuple[int, Cells, np.ndarray]]) -> np.ndarray:
        """The shares of the sum of some such products, scaled to add up to a unit vector."""
        shares = np.zeros((*self.fractions.shape, terms[0][2].shape[1]), np.float32)
        for term in terms:
            self.add_product(*term, shares)
        return _to_unit_sum(shares)

    def plus(self, shares: np.ndarray, constant: np.ndarray) -> np.ndarray:
        """In place, the shares of unit(vector + `constant`). A zero vector stays zero."""
        for own, fractions in zip(shares, self.fractions, strict=True):
            if own.any():
                own += np.outer(fractions, constant)
        return _to_unit_sum(shares)


@dataclass(frozen=True)
class Space:
    """What `train` would give, and the map that gave it."""

    model: Embedding  # with any words that have no contexts
    model_rows: np.ndarray  # of each word of the corpus's vocabulary, or -1
    species: Sequence[Species]
    shares: Callable[[DividedRows], np.ndarray]  # they add up to the text's own unit vectors

    @cached_property
    def vectors(self) -> np.ndarray:
        """The model's unit vector for each word of the corpus's vocabulary, or zero."""
        if np.array_equal(self.model_rows, np.arange(len(self.model))):
            return self.model.vectors
        return unit_rows(self.model.vectors[self.model_rows]) * (self.model_rows >= 0)[:, None]

    def vocabulary_rows(self, rows: np.ndarray) -> np.ndarray:
        """The inverse of `model_rows`."""
        inverse = np.full(len(self.model) + 1, -1)
        inverse[self.model_rows] = np.arange(len(self.model_rows))
        return inverse[rows]


def fit_space(
    weighed: WeighedCorpus, base: Base | None, settings: TrainSettings, executor: Executor
) -> Space:
    if base is None:
        fitted = fit(weighed, settings, Schedule(executor, will_reweight=True))
        rows = np.arange(len(fitted.embedding))
        return Space(fitted.embedding, rows, fitted.species, _on_basis(fitted.basis))
    added = extend(weighed, base, settings, executor, will_reweight=True)
    placement, index = added.placement, added.embedding.index
    rows = np.array([index.get(word, -1) for word in weighed.vocabulary.words.strings()])
    axes = np.eye(len(placement.contexts.columns[0].steps), added.embedding.dim, dtype=np.float32)
    contexts = [_times(panels, axes) for panels in placement.contexts.columns]
    shares = partial(_placed, placement, _on_basis(placement.basis), contexts)
    return Space(added.embedding, rows, added.species, shares)


def _on_basis(basis: Basis | None) -> Callable[[DividedRows], np.ndarray]:
    """`Basis.project` for shares."""
    assert basis is not None  # the schedule keeps it
    columns = [_times(panels, basis.rotation) for panels in basis.columns]

    def shares(rows: DividedRows) -> np.ndarray:
        terms = [(at, own, columns[at]) for at, own in enumerate(basis.damped(rows.cells))]
        return rows.plus(rows.product(terms), -basis.centre)

    return shares


def _placed(
    placement: Placement,
    on_basis: Callable[[DividedRows], np.ndarray],
    contexts: Sequence[np.ndarray],
    rows: DividedRows,
) -> np.ndarray:
    """`Placement.project` for shares: the predicted vector, which needs the least text."""
    own = on_basis(rows)
    sums = [rows.product([(at, cells, contexts[at])]) for at, cells in enumerate(rows.cells)]
    features = np.concatenate([*sums, own], axis=2)
    predicted = features.reshape(-1, features.shape[2]) @ placement.regression
    return rows.plus(predicted.reshape(*own.shape[:2], -1), placement.intercept)


def _to_unit_sum(shares: np.ndarray) -> np.ndarray:
    shares /= row_lengths(shares.sum(axis=1))[:, None, None]
    return shares


def _times(panels: Panels, matrix: np.ndarray) -> np.ndarray:
    levels = panels.values.swapaxes(0, 1).reshape(-1, len(panels.steps))
    return levels.astype(np.float32) @ (panels.steps[:, None] * matrix)
