"""One sweep of the vocabulary that answers every question, a tile at a time."""

from dataclasses import dataclass

import numpy as np

from gibbsvec.evaluate.lexicon import Lexicon
from gibbsvec.evaluate.solve.kernels import Questions, Tile, count_rivals, find_leaders
from gibbsvec.execution.executor import LocalExecutor
from gibbsvec.runtime.threads import single_threaded_blas

_TILE_WIDTH = 1024
_MOST_PRODUCTS = 2**22  # of one tile, which bounds a thread's memory
_MOST_THREADS = 24  # so that all of them together stay under 1 GB


@dataclass(frozen=True)
class Found:
    """What the sweep found for each question."""

    ranks: np.ndarray  # of the best right answer, from 1; 0 if none may be given
    leaders: np.ndarray  # the candidate given, or -1


def search(
    questions: Questions, probes: np.ndarray, lexicon: Lexicon, threads: int, *, in_full: bool
) -> Found:
    """Rank each question's answer among the candidates.

    Unless `in_full`, a question is dropped once a rival beats its answer, and a probe once no
    question needs it. Then only a rank of 1 is exact, and no other leader is known.
    """
    has_answer = questions.answers >= 0
    rivals = np.zeros(len(has_answer), np.int64)
    leaders = np.full(len(rivals), -1)
    leading_scores = np.full(len(rivals), -np.inf, np.float32)
    height = int(_probes_in_use(questions.terms, probes).sum()) or 1
    width = min(max(_MOST_PRODUCTS // height, 32), _TILE_WIDTH)

    def scan(start: int) -> tuple[np.ndarray, ...]:
        # These reads race with the merge below; a stale value only costs work.
        live = np.arange(len(rivals)) if in_full else np.flatnonzero(has_answer & (rivals == 0))
        in_use = _probes_in_use(questions.terms.take(live, axis=0), probes)
        span = slice(start, start + width)
        units = lexicon.candidates.units(span)
        products = probes[in_use] @ units.T
        tile = Tile(start, units, lexicon.candidate_lexemes[span], products, in_use.cumsum() - 1)
        counts = count_rivals(questions, live, probes, tile)
        beaten, counts = live[counts > 0], counts[counts > 0]
        if not in_full:
            return beaten, counts
        scores = leading_scores[beaten]
        return beaten, counts, scores, find_leaders(questions, beaten, tile, scores)

    executor = LocalExecutor(min(threads, _MOST_THREADS))
    tasks = [(start,) for start in range(0, len(lexicon.candidates), width)]
    with single_threaded_blas:
        for beaten, counts, *leading in executor.collect("Solving", scan, tasks):
            rivals[beaten] += counts
            if leading:
                scores, candidates = leading
                better = scores > leading_scores[beaten]
                leading_scores[beaten[better]] = scores[better]
                leaders[beaten[better]] = candidates[better]
    return Found((rivals + 1) * has_answer, np.where(rivals == 0, questions.answers, leaders))


def _probes_in_use(terms: np.ndarray, probes: np.ndarray) -> np.ndarray:
    in_use = np.zeros(len(probes), bool)
    in_use[terms] = True
    return in_use
