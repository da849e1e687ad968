"""Compiled scoring of candidates against questions.

Every method scores a candidate x from its dot products with three probe vectors, so a tile of
the vocabulary is multiplied by the distinct probes once, and each question only combines rows.
"""

from typing import Any, NamedTuple

import numpy as np

from gibbsvec.runtime.kernels import kernel

SUM, RATIO, DIRECTION, CLASS = range(4)
NO_BAN = -2

_ONE, _TWO = np.float32(1), np.float32(2)
_RATIO_EPSILON = np.float32(2 * 0.001)  # doubled, as the cosines are shifted but not halved
_LEAST_SQUARED_DISTANCE = np.float32(1e-6)
_ROUNDING = 2e-5  # float32 scores this near an answer's are settled in float64


class Questions(NamedTuple):
    """Questions as the kernels read them."""

    formulas: np.ndarray  # uint8
    terms: np.ndarray  # int32 (questions, 3): rows of the probes
    shifts: np.ndarray  # float32
    bans: np.ndarray  # int32 (questions, 3): lexemes that may not be given, or NO_BAN
    answers: np.ndarray  # int64: the right candidate that scores highest, or -1
    bars: np.ndarray  # float64: its score, or -inf


class Tile(NamedTuple):
    """Consecutive candidates."""

    start: int
    units: np.ndarray
    lexemes: np.ndarray
    products: np.ndarray  # the probes in use, times the candidates
    slots: np.ndarray  # each probe's row in `products`


@kernel
def _score(formula: int, shift: Any, u: Any, v: Any, w: Any) -> Any:
    """A value that rises with the method's own score; `methods` gives the definitions."""
    if formula == SUM:
        return v - u + w
    if formula == RATIO:
        return (_ONE + v) * (_ONE + w) / (_ONE + u + _RATIO_EPSILON)
    if formula == DIRECTION:
        return (v - u + shift) / np.sqrt(max(_TWO - _TWO * w, _LEAST_SQUARED_DISTANCE))
    return w / (_ONE + np.exp(-(v + shift)))


@kernel
def _is_allowed(lexeme: int, banned: tuple[int, int, int]) -> bool:
    return (lexeme != banned[0]) & (lexeme != banned[1]) & (lexeme != banned[2])


@kernel
def exact_score(questions: Questions, at: int, probes: np.ndarray, unit: np.ndarray) -> float:
    """One candidate's score in float64, the same on any thread and with any BLAS."""
    first, second, third = questions.terms[at]
    u = v = w = 0.0
    for axis in range(len(unit)):
        value = np.float64(unit[axis])
        u += probes[first, axis] * value
        v += probes[second, axis] * value
        w += probes[third, axis] * value
    return _score(questions.formulas[at], np.float64(questions.shifts[at]), u, v, w)


@kernel
def set_bars(
    questions: Questions,
    probes: np.ndarray,
    spans: np.ndarray,
    right: np.ndarray,
    units: np.ndarray,
    lexemes: np.ndarray,
) -> None:
    """Fill in `answers` and `bars`. A question's right candidates are its span of `right`."""
    for at in range(len(spans)):
        banned = questions.bans[at, 0], questions.bans[at, 1], questions.bans[at, 2]
        for option in range(spans[at, 0], spans[at, 1]):
            if _is_allowed(lexemes[option], banned):
                score = exact_score(questions, at, probes, units[option])
                if score > questions.bars[at]:
                    questions.bars[at], questions.answers[at] = score, right[option]


@kernel
def _count_above(
    questions: Questions, live: np.ndarray, tile: Tile, highs: np.ndarray, lows: np.ndarray
) -> np.ndarray:
    """For each live question, how many allowed candidates score above `highs`, and above `lows`."""
    counts = np.empty((len(live), 2), np.int32)
    # Given a constant formula, each call compiles to a loop of its own, which vectorises.
    _count_by(SUM, questions, live, tile, highs, lows, counts)
    _count_by(RATIO, questions, live, tile, highs, lows, counts)
    _count_by(DIRECTION, questions, live, tile, highs, lows, counts)
    _count_by(CLASS, questions, live, tile, highs, lows, counts)
    return counts


@kernel
def _count_by(
    formula: int,
    questions: Questions,
    live: np.ndarray,
    tile: Tile,
    highs: np.ndarray,
    lows: np.ndarray,
    counts: np.ndarray,
) -> None:
    formulas, terms, shifts, bans, _, _ = questions
    _, _, lexemes, products, slots = tile
    for place, at in enumerate(live):
        if formulas[at] != formula:
            continue
        u, v, w = slots[terms[at, 0]], slots[terms[at, 1]], slots[terms[at, 2]]
        banned = bans[at, 0], bans[at, 1], bans[at, 2]
        shift, high, low = shifts[at], highs[place], lows[place]
        above_high = above_low = np.int32(0)
        for x in range(len(lexemes)):
            score = _score(formula, shift, products[u, x], products[v, x], products[w, x])
            allowed = _is_allowed(lexemes[x], banned)
            above_high = np.int32(above_high + (allowed & (score > high)))
            above_low = np.int32(above_low + (allowed & (score > low)))
        counts[place, 0], counts[place, 1] = above_high, above_low


@kernel
def _scores(questions: Questions, at: int, tile: Tile, first: int, scores: np.ndarray) -> None:
    """Fill in one question's scores from candidate `first` on, with -inf for any not allowed."""
    _, _, lexemes, products, slots = tile
    terms, bans = questions.terms, questions.bans
    u, v, w = slots[terms[at, 0]], slots[terms[at, 1]], slots[terms[at, 2]]
    banned = bans[at, 0], bans[at, 1], bans[at, 2]
    formula, shift = questions.formulas[at], questions.shifts[at]
    for x in range(first, first + len(scores)):
        score = _score(formula, shift, products[u, x], products[v, x], products[w, x])
        scores[x - first] = score if _is_allowed(lexemes[x], banned) else -np.inf


@kernel
def count_rivals(
    questions: Questions, live: np.ndarray, probes: np.ndarray, tile: Tile
) -> np.ndarray:
    """For each live question, the candidates that beat its answer. The earlier word wins a tie."""
    highs, lows = np.empty(len(live), np.float32), np.empty(len(live), np.float32)
    for place, at in enumerate(live):
        bar = questions.bars[at]
        margin = _ROUNDING * (1 + abs(bar)) if np.isfinite(bar) else 0.0
        highs[place], lows[place] = bar + margin, bar - margin
    counts = _count_above(questions, live, tile, highs, lows)
    rivals = np.empty(len(live), np.int64)
    scores = np.empty(len(tile.lexemes), np.float32)
    for place, at in enumerate(live):
        above_high, above_low = counts[place, 0], counts[place, 1]
        bar, answer = questions.bars[at], questions.answers[at] - tile.start
        if 0 <= answer < len(scores):  # however it rounds, it is not its own rival
            _scores(questions, at, tile, answer, scores[:1])
            above_high -= scores[0] > highs[place]
            above_low -= scores[0] > lows[place]
        rivals[place] = above_high
        if above_low > above_high:
            _scores(questions, at, tile, np.int64(0), scores)
            for x in range(len(scores)):
                if lows[place] < scores[x] <= highs[place] and x != answer:
                    exact = exact_score(questions, at, probes, tile.units[x])
                    rivals[place] += exact > bar or (exact == bar and x < answer)
    return rivals


@kernel
def find_leaders(
    questions: Questions, live: np.ndarray, tile: Tile, leading: np.ndarray
) -> np.ndarray:
    """For each live question, the best candidate above its score in `leading` (raised), or -1."""
    counts = _count_above(questions, live, tile, leading, leading)
    leaders = np.full(len(live), -1, np.int64)
    scores = np.empty(len(tile.lexemes), np.float32)
    for place, at in enumerate(live):
        if counts[place, 0]:
            _scores(questions, at, tile, np.int64(0), scores)
            for x in range(len(scores)):
                if scores[x] > leading[place]:
                    leading[place], leaders[place] = scores[x], tile.start + x
    return leaders
