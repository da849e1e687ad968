"""Random projection of the cells, sharpened by power iterations on the commonest rows.

With A those rows and Y random, each iteration makes Z = AᵀY and then an orthonormal Y from AZ
(Halko, Martinsson and Tropp 2011). Between two iterations, the cells are damped by what Z
predicts. AZ is close to UΣ²Qᵀ for A's leading singular vectors U, so a damped row a of any word
has the vector a·Z·Q·Σ^(power − 2).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise

import numpy as np

from gibbsvec.embed.count.matrix import AssociationMatrix, RowBlock
from gibbsvec.embed.count.species import Species
from gibbsvec.embed.project.core import STEP, CoreMatrix
from gibbsvec.embed.project.damping import Damping
from gibbsvec.embed.project.forms import form_axes
from gibbsvec.embed.project.panels import PANEL_WIDTH, join_panels, pack
from gibbsvec.embed.project.products import multiply
from gibbsvec.embed.recipe import Recipe
from gibbsvec.execution.executor import Executor, Ref, Task
from gibbsvec.execution.memory import release_freed_memory
from gibbsvec.vectors.lengths import unit_rows

_SPARE_DIMENSIONS = 16


@dataclass(frozen=True)
class Basis:
    """Maps rows of cells to vectors. Any reweighting of the same corpus can share it."""

    damping: Damping | None
    columns: tuple[np.ndarray, ...]  # Z for each species, packed in panels
    rotation: np.ndarray  # float32 Q·Σ^(power − 2), a column for each dimension
    centre: np.ndarray  # float32 mean direction of the commonest words

    def project(self, block: RowBlock) -> np.ndarray:
        """The unit vector of each row."""
        if self.damping:
            block = self.damping.apply(block, _product(block, self.damping.columns))
        return _vectors(_product(block, self.columns), self.rotation, self.centre)


@dataclass(frozen=True)
class _Iteration:
    columns: tuple[np.ndarray, ...]  # Z
    products: list[Ref]  # AZ, by blocks
    axes: np.ndarray  # Q
    singular_values: np.ndarray


def project(
    matrix: AssociationMatrix, dim: int, seed: int, recipe: Recipe, executor: Executor
) -> tuple[Basis, np.ndarray]:
    """Fit a basis to the core rows, and give every row's unit vector on it."""
    n_rows = matrix.edges[-1]
    edges = matrix.edges[: matrix.edges.index(min(recipe.core_rows, n_rows)) + 1]
    width = -(-(dim + _SPARE_DIMENSIONS) // PANEL_WIDTH) * PANEL_WIDTH
    damping, fit = _fit_core(matrix, edges, width, seed, recipe, executor)
    release_freed_memory(wait=False)  # or the vectors would come on top of the core's holes

    rotation, centre = _orient(fit, edges, dim, recipe, executor)
    basis = Basis(damping, fit.columns, rotation, centre)
    shared, shared_rotation = executor.share(basis), executor.share(rotation)
    others = [(shared, block) for block in matrix.blocks[len(edges) - 1 :]]
    parts = chain(
        executor.collect(STEP, _vectors, [(one, shared_rotation, centre) for one in fit.products]),
        executor.collect(STEP, Basis.project, others),
    )
    vectors = np.empty((n_rows, dim), np.float32)
    for part, (first, last) in zip(parts, pairwise(matrix.edges), strict=True):
        vectors[first:last] = part
    return basis, vectors


def _orient(
    fit: _Iteration, edges: list[int], dim: int, recipe: Recipe, executor: Executor
) -> tuple[np.ndarray, np.ndarray]:
    """The rotation and centre of the `Basis`."""
    n_rows, blocks = recipe.centre_rows, zip(fit.products, edges, strict=False)
    common = [(product, n_rows - first) for product, first in blocks if first < n_rows]

    def directions(rotation: np.ndarray) -> np.ndarray:
        shared = executor.share(rotation)
        tasks = [(product, shared, wanted) for product, wanted in common]
        return np.concatenate(list(executor.collect(STEP, _first_directions, tasks)))

    scales = fit.singular_values ** (recipe.singular_power - 2)
    rotation = (fit.axes * scales)[:, :dim].astype(np.float32)
    if recipe.form_stretch != 1:
        plain = directions(rotation)
        axes = form_axes(unit_rows(plain - plain.mean(axis=0)), recipe.form_axes, executor)
        rotation = rotation + (recipe.form_stretch - 1) * rotation @ axes @ axes.T
    return rotation, directions(rotation).mean(axis=0)


def _fit_core(
    matrix: AssociationMatrix,
    edges: list[int],
    width: int,
    seed: int,
    recipe: Recipe,
    executor: Executor,
) -> tuple[Damping | None, _Iteration]:
    """The damping, and the last iteration."""
    core = CoreMatrix(matrix.blocks[: len(edges) - 1], edges, matrix.species, executor)
    draws = [(n_rows, width, seed, block) for block, n_rows in enumerate(np.diff(edges).tolist())]
    rows = join_panels(executor.collect(STEP, _random_rows, draws), edges[-1], width)
    rows = _whiten(_iterate(core, rows, draws), edges, executor)
    for _ in range(recipe.first_iterations - 2):
        rows = _whiten(_iterate(core, rows), edges, executor)
    fit, damping = _iterate(core, rows), None
    rows = _whiten(fit, edges, executor)
    if any(one.damping for one in matrix.species):
        damping = _damping(fit, matrix.species, core.weights)
        shared = executor.share(damping)
        tasks = [(shared, *both) for both in zip(core.blocks, fit.products, strict=True)]
        del core  # its transposed blocks make way for the damped ones
        core = CoreMatrix(
            executor.keep(STEP, Damping.apply, tasks), edges, matrix.species, executor
        )
        del tasks
    del fit
    for _ in range(recipe.last_iterations - 1):
        rows = _whiten(_iterate(core, rows), edges, executor)
    return damping, _iterate(core, rows)


def _damping(fit: _Iteration, species: Sequence[Species], weights: np.ndarray) -> Damping:
    pairs = zip(species, weights.tolist(), strict=True)
    strengths = tuple(one.damping / weight if weight else 0 for one, weight in pairs)
    inverse_gram = fit.axes / fit.singular_values**2 @ fit.axes.T
    return Damping(fit.columns, inverse_gram.astype(np.float32), strengths)


def _iterate(core: CoreMatrix, rows: np.ndarray, draws: Sequence[Task] = ()) -> _Iteration:
    """One iteration from the packed Y. If that is random, `draws` says how each block was drawn."""
    executor, columns = core.executor, core.transposed_product(rows)
    shared = executor.share(columns)
    if draws:
        tasks = [(block, shared, *draw) for block, draw in zip(core.blocks, draws, strict=True)]
        products = executor.keep(STEP, _shifted_product, tasks)
    else:
        products = executor.keep(STEP, _product, [(block, shared) for block in core.blocks])
    gram = reduce(np.add, executor.collect(STEP, _gram, [(product,) for product in products]))
    return _Iteration(columns, products, *_principal_axes(gram))


def _whiten(fit: _Iteration, edges: list[int], executor: Executor) -> np.ndarray:
    """The orthonormal Y from AZ, packed."""
    whitening = executor.share((fit.axes / fit.singular_values**2).astype(np.float32))
    parts = executor.collect(STEP, _whitened_rows, [(one, whitening) for one in fit.products])
    return join_panels(parts, edges[-1], len(fit.axes))


def _product(block: RowBlock, columns: Sequence[np.ndarray]) -> np.ndarray:
    sums = np.zeros((len(block.cells[0]), len(columns[0]) * PANEL_WIDTH), np.float32)
    for rows, panels in zip(block.cells, columns, strict=True):
        multiply(rows, panels, sums)
    return sums


def _shifted_product(block: RowBlock, columns: Sequence[np.ndarray], *draw: int) -> np.ndarray:
    """(AAᵀ − 1)·Y. Most of a random Y lies along noise, whose eigenvalues are near that 1."""
    return _product(block, columns) - _uniform(*draw)


def _uniform(n_rows: int, width: int, seed: int, block: int) -> np.ndarray:
    return np.random.default_rng([seed, block]).random((n_rows, width), np.float32) - 0.5


def _random_rows(*draw: int) -> np.ndarray:
    return pack(_uniform(*draw))


def _gram(product: np.ndarray) -> np.ndarray:
    # A value sent between machines may be unaligned, and NumPy would then round another way.
    rows = np.require(product, requirements="A")
    return rows.T @ rows


def _principal_axes(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Q and Σ from (AZ)ᵀAZ = QΣ⁴Qᵀ, largest first."""
    values, axes = np.linalg.eigh(gram.astype(np.float64))
    # A small corpus may have fewer directions than dimensions. The floor keeps the rest near zero.
    return axes[:, ::-1], values[::-1].clip(min=1e-9 * values[-1]) ** 0.25


def _whitened_rows(product: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    return pack(product @ whitening)


def _first_directions(product: np.ndarray, rotation: np.ndarray, n_rows: int) -> np.ndarray:
    return unit_rows(product[:n_rows] @ rotation)


def _vectors(product: np.ndarray, rotation: np.ndarray, centre: np.ndarray) -> np.ndarray:
    vectors = unit_rows(product @ rotation)
    vectors[product.any(axis=1)] -= centre  # a word with no contexts keeps a zero vector
    return unit_rows(vectors)
