"""The ways to solve "a is to a′ as b is to x", each as probes and a formula for the kernels.

All vectors have length 1, and x is the word that maximises:

3cosadd       cos(x, a′ − a + b)                            Mikolov, Yih and Zweig 2013
3cosmul       s(x, a′) s(x, b) / (s(x, a) + 0.001), with s = (1 + cos) / 2
                                                            Levy and Goldberg 2014
pairdistance  cos(x − b, a′ − a)                            the same, as PairDirection
neighbour     cos(x, b)                                     Linzen 2016, as Only-b
3cosadd-open  3cosadd, but x may be a, a′ or b              the same, as Vanilla
3cosavg       cos(x, b + the mean of a′ − a)                Drozd, Gladkova and Matsuoka 2016
lrcos         P(x is like the a′) cos(x, b)                 the same

The last two learn from all the other pairs of a relation, and ask one question a pair.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gibbsvec.evaluate.benchmarks.kinds import Analogies
from gibbsvec.evaluate.lexicon import Lexicon
from gibbsvec.evaluate.solve.kernels import CLASS, DIRECTION, NO_BAN, RATIO, SUM
from gibbsvec.evaluate.solve.logistic import fit_logistic
from gibbsvec.runtime.errors import InputError

MAX_QUESTIONS = 2_000_000
NO_EXAMPLE = -1

_FORMULAS = {"3cosmul": RATIO, "pairdistance": DIRECTION, "lrcos": CLASS}
_FROM_ALL_PAIRS = ("3cosavg", "lrcos")
_QUERIES_AT_ONCE = 256
# vecto's LRCos has each a′ once, each a four times and as many random words as pairs, and
# balances the two classes.
_LRCOS_WEIGHTS = (3.0, 2.4, 0.6)


@dataclass(frozen=True)
class Pairs:
    """All the pairs of a benchmark, relation after relation, as ids of a lexicon."""

    starts: np.ndarray  # each relation's first pair, then the number of pairs
    words: np.ndarray
    first_answers: np.ndarray

    @classmethod
    def of(cls, benchmark: Analogies, lexicon: Lexicon) -> "Pairs":
        pairs = [pair for relation in benchmark.relations for pair in relation.pairs]
        return cls(
            np.cumsum([0, *(len(relation.pairs) for relation in benchmark.relations)]),
            lexicon.ids_of(word for word, _ in pairs),
            lexicon.ids_of(answers[0] for _, answers in pairs),
        )


@dataclass(frozen=True)
class Posed:
    """One method's questions on one benchmark."""

    examples: np.ndarray  # a pair, or NO_EXAMPLE
    queries: np.ndarray  # a pair
    askable: np.ndarray  # whether the words to ask with have vectors
    formula: int
    terms: np.ndarray  # rows of the lexicon's units followed by `probes`
    shifts: np.ndarray
    bans: np.ndarray
    probes: np.ndarray


def pose(method: str, benchmark: Analogies, lexicon: Lexicon, seed: int) -> Posed:
    """Turn a benchmark into the questions of `method`."""
    pairs = Pairs.of(benchmark, lexicon)
    if method in _FROM_ALL_PAIRS:
        return _pose_from_all_pairs(method, pairs, lexicon, seed)
    examples, queries = _list_questions(benchmark, pairs.starts)
    words = np.column_stack(
        [pairs.words[examples], pairs.first_answers[examples], pairs.words[queries]]
    )
    shifts = np.zeros(len(words), np.float32)
    if method == "pairdistance":
        for start in range(0, len(words), 4096):
            a, a_prime, b = lexicon.units[words[start : start + 4096].T]
            shifts[start : start + 4096] = np.einsum("ij,ij->i", a - a_prime, b)
    return Posed(
        examples,
        queries,
        askable=lexicon.known[words].all(axis=1),
        formula=_FORMULAS.get(method, SUM),
        terms=words[:, [2, 2, 2]] if method == "neighbour" else words,
        shifts=shifts,
        bans=np.full_like(words, NO_BAN) if method == "3cosadd-open" else lexicon.lexemes[words],
        probes=lexicon.units[:0],
    )


def _list_questions(benchmark: Analogies, starts: np.ndarray) -> np.ndarray:
    if (size := sum(relation.size for relation in benchmark.relations)) > MAX_QUESTIONS:
        raise InputError(
            f"{benchmark.name} makes {size:,} questions, and the limit is {MAX_QUESTIONS:,}; "
            f"use fewer pairs, or {' or '.join(_FROM_ALL_PAIRS)}, which ask one question a pair"
        )
    parts = [
        np.argwhere(~np.eye(len(relation.pairs), dtype=bool))
        if relation.questions is None
        else np.array(relation.questions)
        for relation in benchmark.relations
    ]
    return np.concatenate(
        [part + start for part, start in zip(parts, starts, strict=False)]
    ).T.copy()


def _pose_from_all_pairs(method: str, pairs: Pairs, lexicon: Lexicon, seed: int) -> Posed:
    size = len(pairs.words)
    probes = np.zeros((size, lexicon.units.shape[1]), np.float32)
    shifts, askable = np.zeros(size, np.float32), np.zeros(size, bool)
    for queries, examples, usable in _leave_one_out(pairs, lexicon):
        askable[queries] = True
        a = lexicon.units[pairs.words[examples]]
        a_prime = lexicon.units[pairs.first_answers[examples]]
        if method == "3cosavg":
            mean_offsets = usable @ (a_prime - a) / usable.sum(axis=1, keepdims=True)
            probes[queries] = lexicon.units[pairs.words[queries]] + mean_offsets
        else:
            drawn = np.random.default_rng(seed).integers(len(lexicon.candidates), size=len(a))
            samples = np.concatenate([a_prime, a, lexicon.candidates.units(drawn)])
            labels = np.repeat([1, 0, 0], len(a))
            weights = np.hstack([weight * usable for weight in _LRCOS_WEIGHTS])
            probes[queries], shifts[queries] = fit_logistic(samples, labels, weights)
    own = len(lexicon.units) + np.arange(size, dtype=np.int32)
    return Posed(
        examples=np.full(size, NO_EXAMPLE),
        queries=np.arange(size),
        askable=askable,
        formula=_FORMULAS.get(method, SUM),
        terms=np.column_stack([own, own, pairs.words if method == "lrcos" else own]),
        shifts=shifts,
        bans=np.repeat(lexicon.lexemes[pairs.words][:, None], 3, axis=1),
        probes=probes,
    )


def _leave_one_out(
    pairs: Pairs, lexicon: Lexicon
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield queries of one relation, its known pairs, and which of those each may learn from."""
    lexemes = lexicon.lexemes[pairs.words]
    for relation in np.split(np.arange(len(lexemes)), pairs.starts[1:-1]):
        known = relation[lexicon.known[pairs.words[relation]]]
        examples = known[lexicon.known[pairs.first_answers[known]]]
        for start in range(0, len(known), _QUERIES_AT_ONCE):
            queries = known[start : start + _QUERIES_AT_ONCE]
            usable = lexemes[queries, None] != lexemes[examples]
            if (taught := usable.any(axis=1)).any() and len(lexicon.candidates):
                yield queries[taught], examples, usable[taught]
