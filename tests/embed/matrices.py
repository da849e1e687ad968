"""Small dense matrices as the sparse ones of training, and back."""

import numpy as np
from scipy.sparse import csr_array

from gibbsvec.corpus.shard import Break
from gibbsvec.embed.count.indexing import index_shard, index_tasks
from gibbsvec.embed.count.sparse import TOP_LEVEL, Cells, SparseRows
from gibbsvec.embed.ensemble.weights import WeighedCorpus


def sparse_rows(dense):
    matrix = csr_array(dense)
    return SparseRows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint16), matrix.data)


def random_cells(seed, shape, density=0.3):
    """Cells with an empty row, and the same as a dense matrix."""
    random = np.random.default_rng(seed)
    levels = random.integers(1, TOP_LEVEL + 1, shape) * (random.random(shape) < density)
    levels[1] = 0
    steps = random.uniform(0.01, 2, len(levels)).astype(np.float32)
    dense = levels * steps[:, None]
    return Cells(sparse_rows(levels.astype(np.uint8)), steps, (dense**2).sum()), dense


def dense_cells(cells, n_columns):
    rows = cells.levels
    levels = csr_array((rows.values, rows.columns, rows.starts), (len(rows), n_columns)).toarray()
    return levels * cells.steps[:, None].astype(float)


def index_corpus(corpus, vocabulary, contexts, executor, seed=0):
    tasks = index_tasks(WeighedCorpus(corpus, vocabulary, Break.SENTENCE), executor)
    return list(executor.collect("", index_shard, [(*task, contexts, seed) for task in tasks]))
