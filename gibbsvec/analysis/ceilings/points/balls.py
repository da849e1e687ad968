"""The fullest ε-ball of each utterance's points: a good centre, and a bound on every centre."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.points.ball_search import search_utterances
from gibbsvec.runtime.progress import track
from gibbsvec.runtime.threads import available_cores, run_ahead

# Work is counted in coordinates compared, so that a result never depends on the machine's speed.
_WORK_IN_ALL = 10**10
_WORK_PER_POINT = (20_000, 300_000)
_ROUGH_WORK_SHARE = 0.1
_POINTS_PER_TASK = 4096


def fullest_balls(
    points: np.ndarray, counts: np.ndarray, starts: np.ndarray, epsilon: float, rough: bool
) -> tuple[np.ndarray, int, int]:
    """Search each run of points that begins at one of `starts`.

    Returns a centre for each run, the count strictly within ε of those centres, and a count that
    no centres can exceed. Time is linear in the points: a search that runs out of work returns
    the looser bound that it has proved by then.
    """
    work_per_point = np.clip(_WORK_IN_ALL / max(len(points), 1), *_WORK_PER_POINT)
    work_per_point *= _ROUGH_WORK_SHARE if rough else 1
    borders = np.append(starts, len(points))
    centres = np.empty((len(starts), points.shape[1]))
    cuts = np.append(np.unique(starts // _POINTS_PER_TASK, return_index=True)[1], len(starts))
    shared = (points, counts, epsilon, float(work_per_point), rough)
    tasks = [(borders[a : b + 1], centres[a:b], *shared) for a, b in pairwise(cuts)]
    threads = min(pa.cpu_count(), available_cores()) if len(tasks) > 1 else 1
    results = run_ahead(search_utterances, tasks, threads)
    totals = list(track(results, "Searching for the fullest balls", len(tasks)))
    return centres, sum(hits for hits, _ in totals), sum(most for _, most in totals)
