"""A column of numbers or dates as a line, on which slices have places."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from gibbsvec.runtime.errors import InputError

_USUAL_STEPS = 24
_MOST_STEPS = 200
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # matplotlib's too
_DAY, _MONTH = 86_400, 365.2425 / 12  # in seconds, and in days
_DATE_STEPS = (
    *(seconds / _DAY for seconds in (1, 10, 60, 300, 900, 1800)),
    *(hours / 24 for hours in (1, 3, 6, 12, 24, 48, 168, 336)),
    *(months * _MONTH for months in (1, 2, 3, 6, 12, 24, 60, 120, 240, 600)),
)


@dataclass(frozen=True)
class Scale:
    """Each document's number, or its date in days since 1970, or NaN."""

    values: np.ndarray
    is_dates: bool

    def middles(self, parts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The mean place of each slice's text, given each document's slice and tokens."""
        used = parts >= 0
        totals = np.bincount(parts[used], sizes[used] * self.values[used])
        return totals / np.bincount(parts[used], sizes[used])

    def grid(self, width: float | None) -> tuple[np.ndarray, np.ndarray, float]:
        """Round places about half a kernel apart, each document's nearest, and that width."""
        known = self.values[np.isfinite(self.values)]
        extent = np.ptp(known)
        wanted = width / 2 if width else extent / _USUAL_STEPS or 1
        step = _closest(_DATE_STEPS, wanted) if self.is_dates else _round(wanted)
        if np.array_equal(known, known.round()):
            step = max(step, 1)
        if not 1 <= extent / step <= _MOST_STEPS:
            raise InputError(
                f"--smooth must be about {_round(3 * extent / _MOST_STEPS):g} to "
                f"{_round(extent / 2):g}{' days' * self.is_dates} for values that span {extent:g}"
            )
        first, last = math.ceil(known.min() / step - 1e-9), math.floor(known.max() / step + 1e-9)
        first, last = (first, last) if first < last else (last - 1, first + 1)
        nearest = np.floor(self.values / step + 0.5).clip(first, last) - first
        places = np.arange(first, last + 1) * float(step)
        if self.is_dates and step >= _MONTH:  # the first day of each month
            months = np.round(places / _MONTH).astype(np.int64).astype("datetime64[M]")
            places = months.astype("datetime64[D]").astype(np.float64)
        return places, np.nan_to_num(nearest, nan=-1).astype(np.int64), width or 2 * step

    def names(self, positions: np.ndarray) -> list[str]:
        """Places as the column would spell them."""
        if not self.is_dates:
            return [f"{position:.12g}" for position in positions]
        letters = 10 if np.array_equal(positions, positions.round()) else 19
        seconds = np.round(positions * _DAY).tolist()
        return [str(_EPOCH + timedelta(seconds=it))[:letters] for it in seconds]


def as_scale(column: str, order: Mapping[str, Any], labels: Sequence[str]) -> Scale:
    """`order` has each label's number, or else the labels, which are ISO dates."""
    is_dates = isinstance(next(iter(order.values())), str)
    places = {label: _days(column, label) for label in order} if is_dates else order
    return Scale(np.array([places.get(label, np.nan) for label in labels]), is_dates)


def _days(column: str, label: str) -> float:
    try:
        moment = datetime.fromisoformat(label + "-01-01"[: max(10 - len(label), 0)])
    except ValueError:
        raise InputError(
            f"column {column!r} holds {label!r}, which is not a date like 1999-12-31"
        ) from None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(1)


def _round(size: float) -> float:
    """The closest of 1, 2 and 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(size))
    return _closest([power * it for it in (1, 2, 5, 10)], size)


def _closest(sizes: Sequence[float], size: float) -> float:
    return min(sizes, key=lambda it: abs(math.log(it / size)))
