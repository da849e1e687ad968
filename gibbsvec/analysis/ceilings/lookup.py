"""The lookup table that gets the most observations of a sample right."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.analysis.ceilings.codes import code_count, run_starts
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.settings import parse_epsilons
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True, eq=False)
class Lookup:
    """An answer, a class or a point, for each utterance code that is `seen` in a sample.

    The answers get `hits` observations right, and no others can get more than `most_hits`. For
    classes the two are equal.
    """

    answers: np.ndarray
    seen: np.ndarray
    hits: int
    most_hits: int


def best_lookup(sample: Sample, epsilon: float | None = None, *, rough: bool = False) -> Lookup:
    """Each utterance's commonest meaning, or the centre of its fullest ε-ball.

    A `rough` search for balls is quicker, finds answers nearly as good, and bounds them loosely.
    """
    pooled = sample.pooled()
    starts = run_starts(pooled.utterances)
    if epsilon is None and sample.points is None:
        found, hits = _commonest(pooled, starts)
        most_hits = hits
    elif epsilon is not None and sample.points is not None:
        from gibbsvec.analysis.ceilings.points.balls import fullest_balls  # classes need no Numba

        (radius,) = parse_epsilons(epsilon)
        found, hits, most_hits = fullest_balls(pooled.targets, pooled.counts, starts, radius, rough)
    else:
        raise InputError("meanings that are points need an epsilon, and classes take none")
    answers = np.zeros((code_count(sample.utterances), *found.shape[1:]), found.dtype)
    seen = np.zeros(len(answers), bool)
    answers[pooled.utterances[starts]] = found
    seen[pooled.utterances[starts]] = True
    return Lookup(answers, seen, hits, most_hits)


def is_hit(answers: np.ndarray, targets: np.ndarray, epsilon: float | None = None) -> np.ndarray:
    """Whether each answer is its target's class, or lies strictly within ε of its point."""
    if epsilon is None:
        return answers == targets
    return np.square(np.subtract(answers, targets, dtype=np.float64)).sum(-1) < epsilon * epsilon


def _commonest(pooled: Sample, starts: np.ndarray) -> tuple[np.ndarray, int]:
    most = np.maximum.reduceat(pooled.counts, starts)
    lengths = np.diff(starts, append=len(pooled.counts))
    winners = np.flatnonzero(pooled.counts == np.repeat(most, lengths))
    # Codes follow first appearance, so a tie tends to go to the meaning that is commoner overall.
    first_winners = winners[run_starts(pooled.utterances[winners])]
    return pooled.meanings[first_winners], int(most.sum())
