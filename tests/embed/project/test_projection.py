from dataclasses import replace

import numpy as np
import pytest

from gibbsvec.embed.count import matrix
from gibbsvec.embed.count.matrix import AssociationMatrix, join_blocks
from gibbsvec.embed.count.sparse import TOP_LEVEL, Cells, stack
from gibbsvec.embed.count.species import plan_species
from gibbsvec.embed.project.projection import _gram, fitted_rows, project
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.vectors.lengths import unit_rows
from tests.embed.matrices import dense_cells, random_cells, sparse_rows

COMMON, CORE, WORDS = 100, 400, 500
EDGES = [0, 40, COMMON, 250, CORE, WORDS]
SPECIES = plan_species(np.full(WORDS, 30), TrainSettings(), Recipe(common_words=50))


def scaled(parts, n_rows):
    """The species side by side, each with its share of the first rows' norm, and their scales."""
    scales = [one.share / np.linalg.norm(p[:n_rows]) for p, one in zip(parts, SPECIES, strict=True)]
    return np.hstack([part * scale for part, scale in zip(parts, scales, strict=True)]), scales


def oracle_vectors(parts, dim, width, recipe):
    whole, scales = scaled(parts, COMMON)
    axes = np.linalg.svd(whole[:COMMON], full_matrices=False).Vh[:width]
    rebuilt = np.split(whole @ axes.T @ axes, [parts[0].shape[1]], axis=1)
    strength = recipe.damping * (1 - 2 * COMMON / CORE)
    damped = [
        part / (1 + strength * one.knee * (predicted / scale).clip(min=0))
        for part, one, predicted, scale in zip(parts, SPECIES, rebuilt, scales, strict=True)
    ]
    whole, _ = scaled(damped, CORE)
    _, values, axes = np.linalg.svd(whole[:CORE], full_matrices=False)
    exact = unit_rows(whole @ axes[:dim].T * values[:dim] ** (recipe.singular_power - 1))
    return unit_rows(exact - exact[:COMMON].mean(axis=0))


@pytest.fixture(scope="module")
def blocks():
    """Each row mixes a few of six topics."""
    random = np.random.default_rng(0)
    mixtures, by_species = random.random((WORDS, 6)) ** 4, []
    for one in SPECIES:
        dense = mixtures @ random.random((6, one.contexts.n_columns)) ** 6
        steps = (dense.max(axis=1) / TOP_LEVEL).astype(np.float32)
        levels = np.rint(dense / steps[:, None]).astype(np.uint8)
        parts = zip(np.split(levels, EDGES[1:-1]), np.split(steps, EDGES[1:-1]), strict=True)
        by_species.append([Cells(sparse_rows(p), s, ((p.T * s) ** 2).sum()) for p, s in parts])
    return list(zip(*by_species, strict=True))


@pytest.mark.parametrize("damping", [0, 1])
def test_vectors_are_those_of_an_exact_svd_of_the_damped_cells(blocks, damping):
    recipe, executor = Recipe(damping=damping), LocalExecutor(2)
    cells = AssociationMatrix([*map(executor.share, blocks)], EDGES, SPECIES)
    basis, vectors = project(cells, (COMMON, CORE), 6, 0, recipe, executor)
    whole = tuple(map(stack, zip(*blocks, strict=True)))
    parts = [dense_cells(p, one.contexts.n_columns) for p, one in zip(whole, SPECIES, strict=True)]

    def error(recipe):
        exact = oracle_vectors(parts, 6, 64, recipe)
        return np.abs(vectors @ vectors.T - exact @ exact.T).mean()

    assert error(recipe) < 0.03
    assert error(replace(recipe, damping=1 - damping)) > 2 * error(recipe)
    assert error(replace(recipe, singular_power=1.5)) > 2 * error(recipe)
    assert basis.project(whole) == pytest.approx(vectors, abs=0.003)


def test_joined_blocks_hold_the_same_cells_and_end_where_asked(monkeypatch):
    executor, edges = LocalExecutor(2), [*range(0, 181, 10)]
    made = [[random_cells(block + 20 * i, (10, 50)) for block in range(18)] for i in range(2)]
    monkeypatch.setattr(matrix, "_CELLS_IN_JOINED_BLOCK", 1500)
    shared = [[executor.share(cells) for cells, _ in species] for species in made]
    refs, new_edges = join_blocks(shared, edges, [20, 150], executor)
    assert {20, 150} < {*new_edges} and 3 < len(refs) < 7
    joined = list(executor.collect("", lambda block: block, [(ref,) for ref in refs]))
    assert [len(block[0]) for block in joined] == np.diff(new_edges).tolist()
    for found, species in zip(map(stack, zip(*joined, strict=True)), made, strict=True):
        expected = np.vstack([dense for _, dense in species])
        assert dense_cells(found, 50) == pytest.approx(expected)
        assert found.square == pytest.approx((expected**2).sum())


@pytest.mark.parametrize(
    ("reliable", "n_words", "dim", "rows"),
    [
        (0, 5, 5, (5, 5)),
        (100, 9000, 300, (2400, 2400)),
        (20_000, 80_000, 300, (4000, 20_000)),
        (90_000, 200_000, 4096, (16_384, 32_768)),
    ],
)
def test_the_basis_is_fitted_to_the_reliable_words(reliable, n_words, dim, rows):
    counts = np.where(np.arange(n_words) < reliable, 1000, 5)
    assert fitted_rows(counts, dim, Recipe()) == rows


def test_a_product_that_arrives_unaligned_gives_the_same_bits():
    product = np.random.default_rng(0).standard_normal((2001, 320), np.float32)
    unaligned = np.frombuffer(b" " + product.tobytes(), np.float32, offset=1).reshape(-1, 320)
    assert (_gram(unaligned) == _gram(product)).all()
