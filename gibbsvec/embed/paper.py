"""The paper's vectors: columns of the Hessian of ln Z under a random projection.

With X the microstate-by-word counts and R a random matrix (Enderle, "Implementation"),

    H·R / β² = Xᵀ diag(p) X R − ⟨N⟩⟨N⟩ᵀ R

which takes time linear in tokens and never forms H.
"""

from dataclasses import dataclass

import numpy as np

from gibbsvec.corpus.hashing import scramble, word_hashes
from gibbsvec.corpus.shard import Corpus, Shard, WordList
from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.count.subsampling import keep_probabilities, thin_out
from gibbsvec.embed.ensemble.microstates import Microstates, ShardMicrostates
from gibbsvec.execution.executor import Executor
from gibbsvec.runtime.kernels import kernel

PAPER_SUBSAMPLE = 1e-4


def random_signs(words: WordList, dim: int) -> np.ndarray:
    """√dim · R as int8: for each word a row of ±1 that depends only on its spelling."""
    blocks = np.arange(-(-dim // 64), dtype=np.uint64)
    bits = scramble(word_hashes(words)[:, None] + blocks).astype("<u8").view(np.uint8)
    return np.unpackbits(bits, axis=1, count=dim).view(np.int8) * np.int8(2) - np.int8(1)


@dataclass(frozen=True)
class _Moments:
    """One shard's sums over microstates, each weighted by its w."""

    rows: np.ndarray  # the words that `occupation` and `products` are for
    occupation: np.ndarray  # Σ w N
    products: np.ndarray  # Σ w N (N·R), over the microstates that lie wholly in the shard
    weight: float  # Σ w
    open_states: dict[int, tuple[float, np.ndarray]]  # of the others: w and N, by microstate


def paper_vectors(
    corpus: Corpus,
    vocabulary: Vocabulary,
    executor: Executor,
    *,
    boundary: int,
    dim: int,
    subsample: float,
    seed: int,
    plain: bool = False,
) -> np.ndarray:
    """(H/β² − diag⟨N⟩)·R for a prepared corpus, or H·R/β² if `plain`.

    A word's count with itself swamps its row of H, so the plain vectors are nearly random.
    """
    microstates = Microstates(corpus, boundary, executor)
    signs = random_signs(vocabulary.words, dim)
    keep = keep_probabilities(vocabulary.counts, subsample)
    places = np.cumsum([0, *corpus.sizes[:-1]]).tolist()
    runs_on = [*(states.before > 0 for states in microstates.by_shard[1:]), False]
    shared = (*map(executor.share, (vocabulary, keep, signs)), seed)
    tasks = microstates.tasks(places, runs_on, shared=shared)

    vectors = np.zeros((len(vocabulary), dim), np.float32)
    occupation, total_weight = np.zeros(len(vocabulary)), 0.0
    spanning = np.zeros(len(vocabulary))  # N so far of the microstate that runs across shards
    found = executor.collect("Projecting the Hessian", _shard_moments, tasks)
    for moments, next_first in zip(found, _next_firsts(microstates), strict=True):
        _add_rows(vectors, moments.rows, moments.products)
        occupation[moments.rows] += moments.occupation
        total_weight += moments.weight
        for number, (weight, counts) in moments.open_states.items():
            spanning[moments.rows] += counts
            if number < next_first:
                rows = np.flatnonzero(spanning)
                projected = _project(spanning[rows], signs[rows])
                vectors[rows] += np.outer(weight * spanning[rows], projected)
                spanning[rows] = 0
    means = occupation / total_weight
    _centre(vectors, total_weight, means, _project(means, signs), signs, 0 if plain else 1)
    return vectors


def _next_firsts(microstates: Microstates) -> list[int]:
    return [*(states.first for states in microstates.by_shard[1:]), microstates.count]


def _project(counts: np.ndarray, signs: np.ndarray) -> np.ndarray:
    return np.einsum("i,ij->j", counts, signs)  # unlike @, makes no float64 copy of `signs`


def _shard_moments(
    shard: Shard,
    states: ShardMicrostates,
    place: int,
    runs_on: bool,
    vocabulary: Vocabulary,
    keep: np.ndarray,
    signs: np.ndarray,
    seed: int,
) -> _Moments:
    word_rows = vocabulary.rows(shard.words)
    known = word_rows >= 0
    rows, bounds = word_rows[known], states.bounds(shard)
    numbers = np.where(known, known.cumsum() - 1, -1).astype(np.int32)
    tokens, bounds = thin_out(numbers[shard.tokens], bounds, keep[rows], False, seed, place)
    n_states = len(bounds) - 1
    weights = np.ones(n_states)
    if shard.weights is not None:
        weights = shard.weights[states.sentences(shard)[:-1]]

    closed_weights, open_states = weights.astype(np.float32), {}
    for state, is_open in ((0, states.before), (n_states - 1, runs_on)):
        if is_open:
            counts = np.bincount(tokens[bounds[state] : bounds[state + 1]], minlength=len(rows))
            open_states[states.first + state] = (weights[state], counts)
            closed_weights[state] = 0
    products = np.zeros((len(rows), signs.shape[1]), np.float32)
    _add_products(tokens, bounds, closed_weights, signs[rows], products)
    occupation = np.bincount(tokens, np.repeat(weights, np.diff(bounds)), len(rows))
    return _Moments(rows, occupation, products, weights[states.own].sum(), open_states)


@kernel
def _add_products(
    tokens: np.ndarray, bounds: np.ndarray, weights: np.ndarray, signs: np.ndarray, out: np.ndarray
) -> None:
    dim = signs.shape[1]
    projected = np.empty(dim, np.float32)
    for state in range(len(weights)):
        words = tokens[bounds[state] : bounds[state + 1]]
        projected[:] = 0
        for word in words:
            row = signs[word]
            for axis in range(dim):
                projected[axis] += row[axis]
        projected *= weights[state]
        for word in words:
            target = out[word]
            for axis in range(dim):
                target[axis] += projected[axis]


@kernel
def _add_rows(totals: np.ndarray, rows: np.ndarray, terms: np.ndarray) -> None:
    for index, row in enumerate(rows):
        total, term = totals[row], terms[index]
        for axis in range(len(term)):
            total[axis] += term[axis]


@kernel
def _centre(
    vectors: np.ndarray,
    total_weight: float,
    means: np.ndarray,
    projected_means: np.ndarray,
    signs: np.ndarray,
    diagonal: int,
) -> None:
    dim = vectors.shape[1]
    for row in range(len(vectors)):
        for axis in range(dim):
            expected = means[row] * (projected_means[axis] + diagonal * signs[row, axis])
            vectors[row, axis] = (vectors[row, axis] / total_weight - expected) / np.sqrt(dim)
