"""Random projection of the matrix, sharpened by power iterations on its commonest rows.

With A those rows and Y random, an iteration makes Z = AᵀY and then an orthonormal Y from AZ
(Halko, Martinsson and Tropp 2011). Two iterations on a few common rows give a first basis, by which
the cells are damped. A last one runs on all the reliable rows. Its AZ is close to UΣ²Qᵀ for A's
leading singular vectors U, so a damped row a of any word has the vector a·Z·Q·Σ^(power − 2).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import getitem

import numpy as np

from gibbsvec.embed.count.matrix import AssociationMatrix, RowBlock
from gibbsvec.embed.project.core import STEP, CoreMatrix, pack_for_transpose, product
from gibbsvec.embed.project.damping import Damping
from gibbsvec.embed.project.panels import PANEL_WIDTH, Panels
from gibbsvec.embed.recipe import Recipe
from gibbsvec.execution.executor import Executor, Ref
from gibbsvec.execution.memory import release_freed_memory
from gibbsvec.vectors.lengths import unit_rows

_SPARE_DIMENSIONS = 16


@dataclass(frozen=True)
class Basis:
    """Maps rows of cells to vectors. Any reweighting of the same corpus can share it."""

    damping: Damping | None
    columns: tuple[Panels, ...]  # Z for each species
    rotation: np.ndarray  # float32 Q·Σ^(power − 2), a column for each dimension
    centre: np.ndarray  # float32 mean direction of the commonest words

    def damped(self, block: RowBlock) -> RowBlock:
        """The cells as they are projected."""
        if self.damping is None:
            return block
        return self.damping.apply(block, _coordinates(self.damping, block))

    def project(self, block: RowBlock) -> np.ndarray:
        """The unit vector of each row."""
        return _vectors(product(self.damped(block), self.columns), self.rotation, self.centre)


@dataclass(frozen=True)
class _Iteration:
    columns: tuple[Panels, ...]  # Z
    products: list[Ref]  # AZ, by blocks
    axes: np.ndarray  # Q
    singular_values: np.ndarray


def fitted_rows(counts: np.ndarray, dim: int, recipe: Recipe) -> tuple[int, int]:
    """How many of the commonest words the first basis is fitted to, and how many the last."""
    core = recipe.core_rows(counts, dim)
    return min(max(recipe.common_words, 4 * dim), core), core


def project(
    matrix: AssociationMatrix,
    rows: tuple[int, int],
    dim: int,
    seed: int,
    recipe: Recipe,
    executor: Executor,
) -> tuple[Basis, np.ndarray]:
    """Fit a basis to the `fitted_rows`, and give every row's unit vector. Uses up the blocks."""
    n_common, n_core = (matrix.edges.index(n_rows) for n_rows in rows)
    common = CoreMatrix(matrix.blocks[:n_common], rows[0], matrix.species, executor)
    width = -(-(dim + _SPARE_DIMENSIONS) // PANEL_WIDTH) * PANEL_WIDTH
    first = _first_basis(common, width, seed)

    # A first basis that rests on most of the reliable words rebuilds their noise too.
    strength = recipe.damping * max(1 - 2 * rows[0] / rows[1], 0)
    pairs = zip(matrix.species, common.weights.tolist(), strict=True)
    strengths = tuple(strength * one.knee / weight if weight else 0 for one, weight in pairs)
    inverse_gram = first.axes / first.singular_values**2 @ first.axes.T
    damping = Damping(first.columns, inverse_gram.astype(np.float32), strengths)
    known = [*first.products, *[None] * (n_core - n_common)]
    del common, first

    blocks, factors = _damp_core(damping, matrix.blocks, known, executor)
    last = _iterate(CoreMatrix(blocks, rows[1], matrix.species, executor), factors)
    del blocks, factors
    release_freed_memory(wait=False)  # or the vectors would come on top of the core's holes

    scales = last.singular_values ** (recipe.singular_power - 2)
    rotation = (last.axes * scales)[:, :dim].astype(np.float32)
    tasks = [(one, executor.share(rotation)) for one in last.products[:n_common]]
    centre = sum(executor.collect(STEP, _summed_directions, tasks), np.zeros(dim)) / rows[0]
    basis = Basis(damping if strength else None, last.columns, rotation, centre.astype(np.float32))
    return basis, _all_vectors(basis, last.products, matrix, executor)


def _first_basis(core: CoreMatrix, width: int, seed: int) -> _Iteration:
    draws = [(block, width, seed, number) for number, block in enumerate(core.blocks)]
    rough = _iterate(core, core.executor.keep(STEP, _random_factors, draws), seed)
    whitening = core.executor.share((rough.axes / rough.singular_values**2).astype(np.float32))
    tasks = [(*both, whitening) for both in zip(core.blocks, rough.products, strict=True)]
    del rough
    return _iterate(core, core.executor.keep(STEP, _whitened_factors, tasks))


def _iterate(core: CoreMatrix, factors: list[Ref], seed: int | None = None) -> _Iteration:
    """One iteration from Y. If that is random, `seed` is what it was drawn with."""
    executor, columns = core.executor, core.transposed_product(factors)
    shared = executor.share(columns)
    if seed is None:
        products = executor.keep(STEP, product, [(block, shared) for block in core.blocks])
    else:
        tasks = [(block, shared, seed, number) for number, block in enumerate(core.blocks)]
        products = executor.keep(STEP, _shifted_product, tasks)
    gram = reduce(np.add, executor.collect(STEP, _gram, [(one,) for one in products]))
    values, axes = np.linalg.eigh(gram.astype(np.float64))  # (AZ)ᵀAZ = QΣ⁴Qᵀ
    # A small corpus may have fewer directions than dimensions. The floor keeps the rest near zero.
    singular_values = values[::-1].clip(min=1e-9 * values[-1]) ** 0.25
    return _Iteration(columns, products, axes[:, ::-1], singular_values)


def _damp_core(
    damping: Damping, blocks: list[Ref], products: list[Ref], executor: Executor
) -> tuple[list[Ref], list[Ref]]:
    """Take a block from `blocks` for each of `products`, which are None where not yet known.

    Returns the damped blocks, and their coordinates on the first basis as the next Y.
    """
    shared = executor.share(damping)
    tasks = ((shared, blocks.pop(0), products.pop(0)) for _ in range(len(products)))
    pairs = executor.keep(STEP, _damp_block, tasks)
    damped, factors = ([(pair, side) for pair in pairs] for side in (0, 1))
    return executor.keep(STEP, getitem, damped), executor.keep(STEP, getitem, factors)


def _damp_block(
    damping: Damping, block: RowBlock, known_product: np.ndarray | None
) -> tuple[RowBlock, tuple[Panels, ...]]:
    coordinates = _coordinates(damping, block, known_product)
    damped = damping.apply(block, coordinates)
    return damped, pack_for_transpose(damped, coordinates)


def _coordinates(
    damping: Damping, block: RowBlock, known_product: np.ndarray | None = None
) -> np.ndarray:
    found = product(block, damping.columns) if known_product is None else known_product
    return found @ damping.inverse_gram


def _all_vectors(
    basis: Basis, products: list[Ref], matrix: AssociationMatrix, executor: Executor
) -> np.ndarray:
    """From the core's `products` and the other rows' blocks, each freed once it is used."""

    def parts() -> Iterator[np.ndarray]:
        shared, rotation = executor.share(basis), executor.share(basis.rotation)
        core = ((products.pop(0), rotation, basis.centre) for _ in range(len(products)))
        yield from executor.collect(STEP, _vectors, core)
        others = ((shared, matrix.blocks.pop(0)) for _ in range(len(matrix.blocks)))
        yield from executor.collect(STEP, Basis.project, others)

    vectors = np.empty((matrix.edges[-1], len(basis.centre)), np.float32)
    for part, (first, last) in zip(parts(), pairwise(matrix.edges), strict=True):
        vectors[first:last] = part
    return vectors


def _uniform(block: RowBlock, width: int, seed: int, number: int) -> np.ndarray:
    return np.random.default_rng([seed, number]).random((len(block[0]), width), np.float32) - 0.5


def _random_factors(block: RowBlock, *draw: int) -> tuple[Panels, ...]:
    return pack_for_transpose(block, _uniform(block, *draw))


def _shifted_product(block: RowBlock, columns: tuple[Panels, ...], *draw: int) -> np.ndarray:
    """(AAᵀ − 1)·Y. Most of a random Y lies along noise, whose eigenvalues are near that 1."""
    return product(block, columns) - _uniform(block, len(columns[0].steps), *draw)


def _whitened_factors(
    block: RowBlock, rows: np.ndarray, whitening: np.ndarray
) -> tuple[Panels, ...]:
    return pack_for_transpose(block, rows @ whitening)


def _gram(rows: np.ndarray) -> np.ndarray:
    # A value sent between machines may be unaligned, and NumPy would then round another way.
    rows = np.require(rows, requirements="A")
    return rows.T @ rows


def _summed_directions(rows: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    return unit_rows(rows @ rotation).sum(axis=0, dtype=np.float64)


def _vectors(rows: np.ndarray, rotation: np.ndarray, centre: np.ndarray) -> np.ndarray:
    vectors = unit_rows(rows @ rotation)
    has_contexts = rows.any(axis=1, keepdims=True)
    return unit_rows(np.subtract(vectors, centre, out=vectors, where=has_contexts))
