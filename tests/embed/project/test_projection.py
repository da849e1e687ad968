from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.count import matrix
from gibbsvec.embed.count.matrix import AssociationMatrix, RowBlock, associate
from gibbsvec.embed.count.moments import SecondMoments
from gibbsvec.embed.count.sparse import SparseRows, stack
from gibbsvec.embed.count.species import plan_species
from gibbsvec.embed.ensemble.weights import WeighedCorpus
from gibbsvec.embed.project.projection import _gram, project
from gibbsvec.embed.recipe import Recipe
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.vectors.lengths import unit_rows
from tests.embed.count.test_sparse import dense_rows

CORE = 150


def scaled(parts, species):
    """The species side by side, each with its share of the core's norm, and their scales."""
    scales = [one.share / np.linalg.norm(p[:CORE]) for p, one in zip(parts, species, strict=True)]
    return np.hstack([part * scale for part, scale in zip(parts, scales, strict=True)]), scales


def oracle_vectors(parts, species, dim, width, recipe):
    matrix, scales = scaled(parts, species)
    axes = np.linalg.svd(matrix[:CORE], full_matrices=False).Vh[:width]
    rebuilt = np.split(matrix @ axes.T @ axes, [parts[0].shape[1]], axis=1)
    damped = [
        part / (1 + one.damping * (predicted / scale).clip(min=0))
        for part, one, predicted, scale in zip(parts, species, rebuilt, scales, strict=True)
    ]
    matrix, _ = scaled(damped, species)
    _, values, axes = np.linalg.svd(matrix[:CORE], full_matrices=False)
    exact = unit_rows(matrix @ axes[:dim].T * values[:dim] ** (recipe.singular_power - 1))
    return unit_rows(exact - exact[: recipe.centre_rows].mean(axis=0))


@pytest.fixture(scope="module")
def topics():
    rng = np.random.default_rng(0)
    texts = [[f"w{rng.integers(6)}-{rng.integers(30)}" for _ in range(3)] for _ in range(500)]
    texts += [[f"w{topic}-{i}" for i in rng.integers(30, size=10)] for topic in [*range(6)] * 300]
    recipe = replace(
        Recipe(),
        core_rows=CORE,
        position_columns=40,
        first_iterations=6,
        last_iterations=2,
        form_stretch=1,
    )
    executor = LocalExecutor(2)
    corpus = encode_corpus(texts, TextSettings(), executor)
    vocabulary = build_vocabulary(corpus, 1, executor)
    species = plan_species(vocabulary.counts, TrainSettings(), recipe)
    cells = associate(
        SecondMoments(WeighedCorpus(corpus, vocabulary, 1), species, recipe.core_rows, 0, executor)
    )
    return cells, recipe, executor


def whole(cells, executor):
    blocks = list(executor.collect("", lambda block: block.cells, [(b,) for b in cells.blocks]))
    return tuple(stack(parts) for parts in zip(*blocks, strict=True))


def dense_parts(cells, executor):
    pairs = zip(whole(cells, executor), cells.species, strict=True)
    return [dense_rows(rows, one.contexts.n_columns) for rows, one in pairs]


def test_vectors_are_those_of_an_exact_svd_of_the_damped_cells(topics):
    cells, recipe, executor = topics
    basis, vectors = project(cells, 6, 0, recipe, executor)
    parts = dense_parts(cells, executor)
    exact = oracle_vectors(parts, cells.species, 6, 64, recipe)
    assert vectors @ vectors.T == pytest.approx(exact @ exact.T, abs=0.007)
    assert basis.project(RowBlock(whole(cells, executor), ())) == pytest.approx(vectors, abs=1e-4)

    undamped = [replace(one, damping=0) for one in cells.species]
    plain = oracle_vectors(parts, undamped, 6, 64, recipe)
    assert np.abs(plain @ plain.T - exact @ exact.T).max() > 0.02


def test_stretching_forms_is_one_linear_map_that_the_basis_shares(topics):
    cells, recipe, executor = topics
    plain, _ = project(cells, 6, 0, recipe, executor)
    stretched = replace(recipe, form_axes=2, form_stretch=3)
    basis, vectors = project(cells, 6, 0, stretched, executor)
    mapping = np.linalg.lstsq(plain.rotation, basis.rotation, rcond=None)[0]
    assert np.linalg.svd(mapping, compute_uv=False) == pytest.approx([3, 3, 1, 1, 1, 1], abs=1e-3)
    assert basis.project(RowBlock(whole(cells, executor), ())) == pytest.approx(vectors, abs=1e-4)


def test_merged_blocks_hold_the_same_cells_and_end_with_the_core(monkeypatch, topics):
    cells, _, executor = topics
    rows, edges = whole(cells, executor), [*range(0, 181, 10)]
    blocks = [
        executor.share(RowBlock(tuple(copy_of(part, *span) for part in rows), (1.0, 2.0)))
        for span in pairwise(edges)
    ]
    monkeypatch.setattr(
        matrix, "_CELLS_IN_MERGED_BLOCK", sum(len(part.columns) for part in rows) // 3
    )
    merged = matrix.merge_blocks(AssociationMatrix(blocks, edges, cells.species), CORE, executor)
    assert CORE in merged.edges
    assert 3 < len(merged.blocks) < 6
    for found, part in zip(*(dense_parts(one, executor) for one in (merged, cells)), strict=True):
        assert (found == part).all()
    squares = executor.collect("", lambda block: block.squares, [(b,) for b in merged.blocks])
    assert np.sum(list(squares), axis=0).tolist() == [18, 36]


def copy_of(rows, first, last):
    cells = slice(rows.starts[first], rows.starts[last])
    starts = rows.starts[first : last + 1] - cells.start
    return SparseRows(starts, rows.columns[cells], rows.values[cells])


def test_only_a_corpus_of_millions_of_words_is_damped():
    strengths = [Recipe().for_corpus(n, 300).word_damping for n in (3 * 10**6, 4 * 10**6, 10**9)]
    assert strengths == pytest.approx([0, Recipe().word_damping / 2, Recipe().word_damping])


def test_sizes_between_the_anchors_get_constants_between_theirs():
    sized = [Recipe().for_corpus(int(n * 1e6), 300) for n in (0.1, 1, 4, 16, 32, 64, 10_000)]
    assert sized[3] == Recipe()
    assert (sized[0], sized[5]) == (sized[1], sized[6])
    cores = [recipe.core_rows for recipe in sized[1:6]]
    assert cores == sorted(set(cores))
    assert Recipe().for_corpus(1000, 4096).core_rows > 4096


def test_a_product_that_arrives_unaligned_gives_the_same_bits():
    product = np.random.default_rng(0).standard_normal((2001, 320), np.float32)
    unaligned = np.frombuffer(b" " + product.tobytes(), np.float32, offset=1).reshape(-1, 320)
    assert (_gram(unaligned) == _gram(product)).all()
