from dataclasses import replace

import numpy as np
import pytest

from gibbsvec.corpus.encoding import encode_corpus
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.vocabulary import build_vocabulary
from gibbsvec.embed.cells import build_cells
from gibbsvec.embed.lengths import unit_rows
from gibbsvec.embed.projection import project_cells
from gibbsvec.embed.settings import RECIPE, TrainSettings
from gibbsvec.embed.sparse import stack
from gibbsvec.embed.species import plan_species
from gibbsvec.runtime.executor import LocalExecutor
from tests.embed.test_sparse import dense_rows


def test_vectors_are_those_of_an_exact_svd():
    rng = np.random.default_rng(0)
    texts = [[f"w{rng.integers(6)}-{rng.integers(30)}" for _ in range(3)] for _ in range(500)]
    texts += [[f"w{topic}-{i}" for i in rng.integers(30, size=10)] for topic in [*range(6)] * 300]
    recipe = replace(RECIPE, core_rows=150, position_columns=40)
    executor, dim = LocalExecutor(2), 6
    corpus = encode_corpus(texts, TextSettings(), executor)
    vocabulary = build_vocabulary(corpus, 1, executor)
    species = plan_species(vocabulary.counts, TrainSettings(), recipe)
    cells = build_cells(corpus, vocabulary, species, executor, boundary=1, seed=0, recipe=recipe)
    basis, vectors = project_cells(cells, dim, 0, recipe, executor)

    blocks = list(executor.collect("", lambda block: block.cells, [(b,) for b in cells.blocks]))
    rows = [stack(parts) for parts in zip(*blocks, strict=True)]
    parts = [dense_rows(r, one.contexts.n_columns) for r, one in zip(rows, species, strict=True)]
    matrix = np.hstack(
        [p * one.share / np.linalg.norm(p[:150]) for p, one in zip(parts, species, strict=True)]
    )
    _, values, axes = np.linalg.svd(unit_rows(matrix[:150]), full_matrices=False)
    exact = unit_rows(matrix @ axes[:dim].T * values[:dim] ** (recipe.singular_power - 1))
    exact = unit_rows(exact - exact[:100].mean(axis=0))
    assert vectors @ vectors.T == pytest.approx(exact @ exact.T, abs=0.02)
    assert basis.project(rows) == pytest.approx(vectors, abs=1e-5)
