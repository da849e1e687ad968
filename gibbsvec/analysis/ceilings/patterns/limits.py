"""The ceiling and the floor from label patterns.

Each text of a sample's patterned part is one bet, or part of its group's. Every other observation
is a bet of its own, on the lookup table.
"""

from typing import NamedTuple

import numpy as np

from gibbsvec.analysis.ceilings.codes import representatives
from gibbsvec.analysis.ceilings.patterns.betting import (
    choose_stake,
    follow_the_leader,
    highest_mean,
)
from gibbsvec.analysis.ceilings.patterns.texts import Texts
from gibbsvec.analysis.ceilings.sample import Sample, totals_by_code

# Typical variances: of max p between texts, of a text's score times its labels, and of one hit or
# miss. They set the stake, so they affect a limit's width and never its confidence.
_TEXT_VARIANCE, _CEILING_VARIANCE, _FLOOR_VARIANCE, _HIT_VARIANCE = 0.02, 0.15, 0.35, 0.2
_PILOT_SHARE = 0.1


class Others(NamedTuple):
    """The observations outside the patterned part. Each was `scored` with the same `chance`."""

    size: int
    scored: int
    hits: int
    chance: float = 1.0


def pattern_ceiling(part: Sample, others: Others, risk: float, seed: int) -> float:
    """The ceiling for the texts of `part` and the other observations together."""
    texts = Texts(part.pooled())
    scores, highest = texts.ceiling_scores()
    turns = _turns(part, texts, scores[-1], seed)
    # The lookup table's score holds even for labels that are not independent.
    choices = [scores, scores[:1]] if texts.agree_too_little() else [scores]
    return max(
        _limit(it, highest, texts.sizes, turns, _CEILING_VARIANCE, others, risk) for it in choices
    )


def pattern_floor(part: Sample, others: Others, risk: float, seed: int) -> float:
    """The floor for the texts of `part` and the other observations together."""
    texts = Texts(part.pooled())
    left_out = texts.left_out_accuracy()
    turns = _turns(part, texts, left_out, seed)
    # Where texts tell little, always answering the commonest class does better than their labels.
    # The first texts choose that class, and the rest score it.
    pilot = turns <= _PILOT_SHARE * turns.max()
    counts, meanings = texts.pooled.counts, texts.pooled.meanings
    commonest = totals_by_code(meanings, counts * texts.spread(pilot)).argmax()
    constant = np.where(
        pilot, left_out, texts.total(counts * (meanings == commonest)) / texts.sizes
    )
    errors = 1 - np.vstack([left_out, constant])
    misses = others._replace(hits=others.scored - others.hits)
    return 1 - _limit(
        errors, np.ones(len(turns)), texts.sizes, turns, _FLOOR_VARIANCE, misses, risk
    )


def _turns(part: Sample, texts: Texts, scores: np.ndarray, seed: int) -> np.ndarray:
    """When each text is bet on, in a random order. The texts of a group share a turn."""
    units = np.arange(len(scores))
    if part.groups is not None:
        observed = part.counts > 0
        rows = representatives(part.utterances[observed])[texts.pooled.utterances[texts.starts]]
        units = np.unique(part.groups[observed][rows], return_inverse=True)[1]
    # Sorting before shuffling keeps the table's own order from changing the result.
    order = np.lexsort([np.bincount(units, it).round(9) for it in (scores, texts.sizes)])
    turns = np.empty_like(order)
    turns[order] = np.random.default_rng(seed).permutation(len(order))
    return turns[units]


def _limit(
    scores: np.ndarray,
    highest: np.ndarray,
    sizes: np.ndarray,
    turns: np.ndarray,
    label_variance: float,
    others: Others,
    risk: float,
) -> float:
    """An upper limit on the mean score of a label. `scores` has a row for each way of scoring."""
    weights = np.bincount(turns, sizes)
    means = np.array([np.bincount(turns, own * sizes) for own in scores]) / weights
    row_weight = bool(others.size) / others.chance
    variance = float(weights @ (_TEXT_VARIANCE * weights + label_variance))
    variance += _HIT_VARIANCE * others.size * row_weight
    largest_loss = max(np.bincount(turns, highest * sizes).max(), row_weight)
    return highest_mean(
        np.append(follow_the_leader(means, weights), [1, 0]),
        np.append(weights, [row_weight] * 2) * choose_stake(variance, largest_loss, risk),
        np.append(np.ones(len(weights)), [others.hits, others.scored - others.hits]),
        risk,
    )
