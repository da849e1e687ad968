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
        for option in range(spans[at, 0], spans[at, 1]):
            if _is_allowed(questions, at, lexemes[option]):
                score = exact_score(questions, at, probes, units[option])
                if score > questions.bars[at]:
                    questions.bars[at], questions.answers[at] = score, right[option]


@kernel
def _count_above(questions: Questions, at: int, tile: Tile, high: Any, low: Any) -> tuple[int, int]:
    """How many allowed candidates score above `high`, and above `low`."""
    # A constant formula compiles to a loop of its own, which vectorises.
    if questions.formulas[at] == SUM:
        return _count_by(SUM, questions, at, tile, high, low)
    if questions.formulas[at] == RATIO:
        return _count_by(RATIO, questions, at, tile, high, low)
    if questions.formulas[at] == DIRECTION:
        return _count_by(DIRECTION, questions, at, tile, high, low)
    return _count_by(CLASS, questions, at, tile, high, low)


@kernel
def _count_by(formula: int, questions: Questions, at: int, tile: Tile, high: Any, low: Any) -> Any:
    shift = questions.shifts[at]
    first, second, third = questions.bans[at]
    u, v, w = _rows(questions, at, tile)
    lexemes = tile.lexemes
    above_high = above_low = np.int32(0)
    for x in range(len(lexemes)):
        score = _score(formula, shift, u[x], v[x], w[x])
        allowed = (lexemes[x] != first) & (lexemes[x] != second) & (lexemes[x] != third)
        above_high = np.int32(above_high + (allowed & (score > high)))
        above_low = np.int32(above_low + (allowed & (score > low)))
    return above_high, above_low


@kernel
def _rows(questions: Questions, at: int, tile: Tile) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    u, v, w = questions.terms[at]
    return tile.products[tile.slots[u]], tile.products[tile.slots[v]], tile.products[tile.slots[w]]


@kernel
def _is_allowed(questions: Questions, at: int, lexeme: int) -> bool:
    bans = questions.bans
    return lexeme != bans[at, 0] and lexeme != bans[at, 1] and lexeme != bans[at, 2]


@kernel
def count_rivals(
    questions: Questions, live: np.ndarray, probes: np.ndarray, tile: Tile
) -> np.ndarray:
    """For each live question, the candidates that beat its answer. The earlier word wins a tie."""
    rivals = np.zeros(len(live), np.int64)
    for place, at in enumerate(live):
        bar = questions.bars[at]
        margin = _ROUNDING * (1 + abs(bar)) if np.isfinite(bar) else 0.0
        high, low = np.float32(bar + margin), np.float32(bar - margin)
        rivals[place], unsure = _count_above(questions, at, tile, high, low)
        if unsure == rivals[place]:
            continue
        rivals[place] = 0
        formula, shift = questions.formulas[at], questions.shifts[at]
        u, v, w = _rows(questions, at, tile)
        for x in range(len(u)):
            score = _score(formula, shift, u[x], v[x], w[x])
            if score > low and _is_allowed(questions, at, tile.lexemes[x]):
                if score > high:
                    rivals[place] += 1
                elif tile.start + x != questions.answers[at]:
                    exact = exact_score(questions, at, probes, tile.units[x])
                    earlier = tile.start + x < questions.answers[at]
                    rivals[place] += exact > bar or (exact == bar and earlier)
    return rivals


@kernel
def find_leaders(
    questions: Questions, live: np.ndarray, tile: Tile, scores: np.ndarray
) -> np.ndarray:
    """For each live question, the best candidate above its entry in `scores` (raised), or -1."""
    leaders = np.full(len(live), -1, np.int64)
    for place, at in enumerate(live):
        if not _count_above(questions, at, tile, scores[place], scores[place])[0]:
            continue
        formula, shift = questions.formulas[at], questions.shifts[at]
        u, v, w = _rows(questions, at, tile)
        for x in range(len(u)):
            score = _score(formula, shift, u[x], v[x], w[x])
            if score > scores[place] and _is_allowed(questions, at, tile.lexemes[x]):
                scores[place], leaders[place] = score, tile.start + x
    return leaders
