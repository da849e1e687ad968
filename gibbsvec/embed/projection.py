"""Random projection of the cells, sharpened by power iterations on the commonest rows.

With A the core rows at unit length and Y random, each iteration makes Z = AᵀY and then an
orthonormal Y from AZ (Halko, Martinsson and Tropp 2011). The last AZ is close to UΣ²Qᵀ for A's
leading singular vectors U, so a row a of any word has the vector a·Z·Q·Σ^(power − 2).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from typing import Any

import numpy as np

from gibbsvec.embed.cells import Block, Cells
from gibbsvec.embed.lengths import unit_rows
from gibbsvec.embed.settings import Recipe
from gibbsvec.embed.sparse import (
    PANEL_WIDTH,
    SparseRows,
    join_panels,
    multiply,
    pack,
    stack,
    transpose,
)
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.executor import Executor, Ref, Task

_SPARE_DIMENSIONS = 16
_CELLS_IN_STRIP = 2_500_000  # few enough for a transposition to stay in cache
_STRIPS_IN_TASK = 24  # a cluster's worker holds all of a task's input at once
_COLUMN_TASKS = 32
_STEP = "Projecting"


@dataclass(frozen=True)
class Basis:
    """Maps rows of cells to vectors. Any reweighting of the same corpus can share it."""

    columns: tuple[np.ndarray, ...]  # Z for each species, packed in panels
    rotation: np.ndarray  # float32 Q·Σ^(power − 2), a column for each dimension
    centre: np.ndarray  # float32 mean direction of the commonest words

    def project(self, cells: Sequence[SparseRows]) -> np.ndarray:
        """The unit vector of each row, given its cells of each species."""
        return _vectors(_product(cells, self.columns), self.rotation, self.centre)


def project_cells(
    cells: Cells, dim: int, seed: int, recipe: Recipe, executor: Executor
) -> tuple[Basis, np.ndarray]:
    """Fit a basis to the core rows, and give every row's unit vector on it."""
    n_rows = cells.edges[-1]
    edges = cells.edges[: cells.edges.index(min(recipe.core_rows, n_rows)) + 1]
    core = _Core(cells, edges, executor)
    width = -(-(dim + _SPARE_DIMENSIONS) // PANEL_WIDTH) * PANEL_WIDTH
    tasks = [(scales, width, seed, block) for block, scales in enumerate(core.row_scales)]
    rows = join_panels(list(executor.collect(_STEP, _random_rows, tasks)))
    for remaining in reversed(range(recipe.iterations)):
        columns = core.transposed_product(rows)
        shared = executor.share(columns)
        products = executor.keep(_STEP, _block_product, [(b, shared) for b in core.blocks])
        scaled = list(zip(products, core.row_scales, strict=True))
        axes, singular_values = _principal_axes(_total(executor, _gram, scaled))
        if remaining:
            whitening = executor.share((axes / singular_values**2).astype(np.float32))
            whitened = executor.collect(_STEP, _whitened_rows, [(*t, whitening) for t in scaled])
            rows = join_panels(list(whitened))

    rotation = (axes * singular_values ** (recipe.singular_power - 2))[:, :dim].astype(np.float32)
    del core, rows
    shared_rotation, n_common = executor.share(rotation), min(recipe.centre_rows, edges[-1])
    common = [
        (product, shared_rotation, n_common - first)
        for product, first in zip(products, edges, strict=False)
        if first < n_common
    ]
    centre = _total(executor, _direction_sum, common) / n_common
    others = [(block, shared, shared_rotation, centre) for block in cells.blocks[len(products) :]]
    parts = chain(
        executor.collect(_STEP, _vectors, [(one, shared_rotation, centre) for one in products]),
        executor.collect(_STEP, _block_vectors, others),
    )
    vectors = np.empty((n_rows, dim), np.float32)
    for part, (first, last) in zip(parts, pairwise(cells.edges), strict=True):
        vectors[first:last] = part
    return Basis(columns, rotation, centre), vectors


class _Core:
    """The rows that the basis is fitted to, also held by column, in strips of rows."""

    def __init__(self, cells: Cells, edges: list[int], executor: Executor) -> None:
        self.executor, self.blocks = executor, cells.blocks[: len(edges) - 1]
        sizes, parts = zip(
            *executor.collect(_STEP, _outline, [(b,) for b in self.blocks]), strict=True
        )
        squares = np.concatenate(parts, axis=1)
        if not squares.any():
            raise InputError(
                "no two words of the vocabulary stand near each other; give running text, "
                "lower --min-count or choose a longer --microstate"
            )
        shares = np.array([species.share for species in cells.species])
        totals = squares.sum(axis=1)
        self.species_weights = shares**2 * totals.sum() / np.where(totals > 0, totals, np.inf)
        lengths = np.sqrt(self.species_weights @ squares)
        row_scales = 1 / np.where(lengths > 0, lengths, np.inf)
        self.row_scales = np.split(row_scales.astype(np.float32)[:, None], edges[1:-1])

        self.n_columns = tuple(species.contexts.n_columns for species in cells.species)
        strip_of_block = np.cumsum(sizes) // _CELLS_IN_STRIP
        firsts = np.flatnonzero(np.diff(strip_of_block, prepend=-1)).tolist()
        tasks = [
            (self.blocks[first:last], edges[first], self.n_columns)
            for first, last in pairwise([*firsts, len(self.blocks)])
        ]
        self.strips = executor.keep(_STEP, _strip, tasks)

    def transposed_product(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """Aᵀ times the packed `rows`, for each species, with the species' scale applied twice."""
        shared: Ref = self.executor.share(rows)
        spans = [_column_spans(size) for size in self.n_columns]
        parts = [(species, *span) for species in range(len(spans)) for span in spans[species]]
        firsts = range(0, len(self.strips), _STRIPS_IN_TASK)
        *earlier, final = (self.strips[first : first + _STRIPS_IN_TASK] for first in firsts)
        sums: list[Ref] = [None] * len(parts)
        for strips in earlier:
            steps = [(strips, shared, *both) for both in zip(parts, sums, strict=True)]
            sums = self.executor.keep(_STEP, _strips_product, steps)
        tasks = [
            (self.species_weights[part[0]], final, shared, part, so_far)
            for part, so_far in zip(parts, sums, strict=True)
        ]
        packed = iter(list(self.executor.collect(_STEP, _packed_product, tasks)))
        return tuple(join_panels([next(packed) for _ in species]) for species in spans)


def _total(executor: Executor, function: Callable[..., Any], tasks: Iterable[Task]) -> np.ndarray:
    return reduce(np.add, executor.collect(_STEP, function, tasks))


def _column_spans(n_columns: int) -> list[tuple[int, int]]:
    # Early columns are the fullest, so their spans are the shortest.
    n_spans = min(_COLUMN_TASKS, -(-n_columns // 512))
    edges = np.unique(np.round(np.linspace(0, 1, n_spans + 1) ** 2 * n_columns)).astype(int)
    return list(pairwise(edges.tolist()))


def _outline(block: Block) -> tuple[int, np.ndarray]:
    return sum(len(part.columns) for part in block.cells), block.squares


def _strip(
    blocks: Iterable[Block], first_row: int, n_columns: tuple[int, ...]
) -> tuple[int, tuple[SparseRows, ...]]:
    by_species = zip(*(block.cells for block in blocks), strict=True)
    return first_row, tuple(map(transpose, map(stack, by_species), n_columns))


def _strips_product(
    strips: Iterable[tuple[int, tuple[SparseRows, ...]]],
    rows: np.ndarray,
    part: tuple[int, int, int],
    so_far: np.ndarray | None,
) -> np.ndarray:
    """The sums `so_far` carried through more strips, for a species and a span of its columns."""
    species, first, last = part
    shape = last - first, len(rows) * PANEL_WIDTH
    sums = np.zeros(shape, np.float32) if so_far is None else so_far.copy()
    for first_row, by_species in strips:
        multiply(by_species[species].between(first, last), rows, sums, first_row)
    return sums


def _packed_product(weight: float, *task: Any) -> np.ndarray:
    sums = _strips_product(*task)
    sums *= np.float32(weight)
    return pack(sums)


def _product(cells: Sequence[SparseRows], columns: Sequence[np.ndarray]) -> np.ndarray:
    sums = np.zeros((len(cells[0]), len(columns[0]) * PANEL_WIDTH), np.float32)
    for rows, panels in zip(cells, columns, strict=True):
        multiply(rows, panels, sums)
    return sums


def _block_product(block: Block, columns: Sequence[np.ndarray]) -> np.ndarray:
    return _product(block.cells, columns)


def _random_rows(scales: np.ndarray, width: int, seed: int, block: int) -> np.ndarray:
    uniform = np.random.default_rng([seed, block]).random((len(scales), width), np.float32)
    return pack((uniform - 0.5) * scales)


def _gram(product: np.ndarray, scales: np.ndarray) -> np.ndarray:
    rows = product * scales
    return rows.T @ rows


def _principal_axes(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Q and Σ from (AZ)ᵀAZ = QΣ⁴Qᵀ, largest first."""
    values, axes = np.linalg.eigh(gram.astype(np.float64))
    # A small corpus may have fewer directions than dimensions. The floor keeps the rest near zero.
    return axes[:, ::-1], values[::-1].clip(min=1e-9 * values[-1]) ** 0.25


def _whitened_rows(product: np.ndarray, scales: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    # Scaled once as the rows of AZ, and once more for the Aᵀ that follows.
    return pack(product * scales**2 @ whitening)


def _direction_sum(product: np.ndarray, rotation: np.ndarray, n_rows: int) -> np.ndarray:
    return unit_rows(product[:n_rows] @ rotation).sum(axis=0)


def _vectors(product: np.ndarray, rotation: np.ndarray, centre: np.ndarray) -> np.ndarray:
    vectors = unit_rows(product @ rotation)
    vectors[product.any(axis=1)] -= centre  # a word with no contexts keeps a zero vector
    return unit_rows(vectors)


def _block_vectors(
    block: Block, columns: Sequence[np.ndarray], rotation: np.ndarray, centre: np.ndarray
) -> np.ndarray:
    return _vectors(_product(block.cells, columns), rotation, centre)
