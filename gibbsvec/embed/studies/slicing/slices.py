"""Documents to slices by a column's values."""

import logging
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gibbsvec.embed.studies.settings import SliceSettings
from gibbsvec.embed.studies.slicing.scale import Scale, as_scale
from gibbsvec.runtime.errors import InputError

logger = logging.getLogger(__name__)

MOST_SLICES = 50
FEW_VALUES = 20  # a column of numbers with no more gets a slice for each

_REACH = 1.05  # kernel widths; over 1, because months differ in length
_ISO_DATE = re.compile(r"\d{4}(-\d\d.*)?")


@dataclass(frozen=True)
class Slices:
    """Named parts of a corpus."""

    names: list[str]
    of_documents: np.ndarray  # each document's slice, or -1 if it is in none
    scale: Scale | None = None  # if the values are numbers or dates
    positions: np.ndarray | None = None  # of each slice on that scale
    width: float | None = None  # of the kernel, if slices draw on their neighbours too

    def weights(self) -> np.ndarray:
        """Row s has the weight of each slice's documents in the ensemble of slice s.

        A plain slice gives all other documents infinite energy. A kernel gives those at the
        distance d the energy (d / width)² / 2.
        """
        if self.width is None:
            return np.eye(len(self.names))
        return np.exp(-(self._distances() ** 2) / 2)

    def reach(self) -> np.ndarray:
        """Like `weights`, but 1 for the documents whose words are counted as the slice's own."""
        return self.weights() if self.width is None else 1.0 * (self._distances() < _REACH)

    def _distances(self) -> np.ndarray:
        assert self.positions is not None
        return np.abs(self.positions[:, None] - self.positions) / self.width


def slice_documents(
    column: str,
    values: Sequence[Any],
    sizes: np.ndarray,
    settings: SliceSettings,
    *,
    few: int = FEW_VALUES,
    smooth: float | bool = False,
) -> Slices:
    """Slices by each document's value in `column`. `sizes` are the documents' tokens.

    More than `few` numbers or dates make two ranges, or if `smooth` is True, a trajectory. `smooth`
    may also be the width of a kernel that was asked for.
    """
    labels = as_labels(values)
    present = [label for label in dict.fromkeys(labels) if label]
    if missing := labels.count(""):
        logger.warning("Documents left out for having no value in column %r: %d", column, missing)
    width = None if isinstance(smooth, bool) else smooth
    ranged = any(option is not None for option in (settings.slices, settings.cuts, width))
    many = len(present) > few and settings.only is None
    order = _order(column, present, required=ranged, expected=many)
    scale = as_scale(column, order, labels) if order else None
    if scale and len(present) > 1 and (width or (smooth and many and not ranged)):
        positions, nearest, width = scale.grid(width)
        return Slices(scale.names(positions), nearest, scale, positions, width)
    if order and (ranged or many):
        groups = _ranges(order, labels, sizes, settings)
    elif settings.only:
        groups = {label: [label] for label in chosen_labels(column, present, settings.only)}
    else:
        groups = {label: [label] for label in sorted(present, key=lambda one: order.get(one, one))}
    if not 2 <= len(groups) <= MOST_SLICES:
        raise InputError(
            f"2 to {MOST_SLICES} slices can be compared, and column {column!r} gives "
            f"{len(groups)}; choose another column, or use --only, --cuts or --slices"
        )
    number = {label: index for index, group in enumerate(groups.values()) for label in group}
    parts = np.array([number.get(label, -1) for label in labels])
    return Slices(list(groups), parts, scale, scale.middles(parts, sizes) if scale else None)


def as_labels(values: Sequence[Any]) -> list[str]:
    """The values as text. Those that differ only in case, or as 9 and 9.0 do, are spelt alike."""
    spellings: dict[str, str] = {}
    return [spellings.setdefault(_key(label), label) for label in map(_label, values)]


def _key(label: str) -> str:
    return label.casefold().removesuffix(".0")


def _label(value: Any) -> str:
    """A value as text, and "" if it is missing."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    return "" if value is None else str(value).strip()


def _number(label: str) -> float | None:
    try:
        return float(label) if math.isfinite(float(label)) else None
    except ValueError:
        return None


def _order(column: str, labels: list[str], *, required: bool, expected: bool) -> dict[str, Any]:
    """A sort key for each label if all are numbers or all are ISO dates, or else nothing."""
    numbers = {label: _number(label) for label in labels}
    if None not in numbers.values():
        return numbers
    if all(_ISO_DATE.fullmatch(label) for label in labels):
        return {label: label for label in labels}
    others = [
        label for label in labels if numbers[label] is None and not _ISO_DATE.fullmatch(label)
    ]
    # Years with one "unknown" among them are not meant as a slice for each year.
    if required or (expected and 2 * len(others) < len(labels)):
        raise InputError(
            f"column {column!r} holds {(others or labels)[0]!r}, so it cannot be cut into ranges: "
            "its values must all be numbers, or all dates like 1999-12-31, or be left empty"
        )
    return {}


def chosen_labels(column: str, present: list[str], only: Sequence[str]) -> list[str]:
    """The values `only`, spelt as they are among those `present`."""
    chosen = [_label(value) for value in ([only] if isinstance(only, str) else only)]
    spellings = {_key(label): label for label in present}
    if unknown := [label for label in chosen if _key(label) not in spellings]:
        raise InputError(
            f"--only: column {column!r} never holds {unknown[0]!r}; "
            f"its values include {', '.join(sorted(present)[:MOST_SLICES])}"
        )
    return [spellings[_key(label)] for label in chosen]


def _ranges(
    order: dict[str, Any], labels: list[str], sizes: np.ndarray, settings: SliceSettings
) -> dict[str, list[str]]:
    """The labels in each range, under a name that gives its first and last."""
    keys, ranks = np.unique(list(order.values()), return_inverse=True)
    rank = dict(zip(order, ranks.tolist(), strict=True))
    if settings.cuts is None:
        tokens = np.bincount([rank.get(label, len(keys)) for label in labels], sizes)[: len(keys)]
        shares = (tokens.cumsum() - tokens / 2) / tokens.sum()
        parts = (shares * (settings.slices or 2)).astype(int)
    else:
        parts = np.searchsorted(_cuts(settings.cuts, keys), keys, "right")
    groups: dict[int, list[str]] = {}
    for label in sorted(order, key=rank.__getitem__):
        groups.setdefault(parts[rank[label]], []).append(label)
    return {" to ".join(dict.fromkeys([group[0], group[-1]])): group for group in groups.values()}


def _cuts(cuts: str | Sequence[Any], keys: np.ndarray) -> list[Any]:
    typed = [_label(cut) for cut in (cuts.split(",") if isinstance(cuts, str) else np.ravel(cuts))]
    values: list[Any] = [_number(cut) for cut in typed] if keys.dtype.kind == "f" else [*typed]
    for cut, value in zip(typed, values, strict=True):
        if value is None or not keys[0] < value <= keys[-1]:
            raise InputError(
                f"--cuts: {cut!r} does not divide the values, "
                f"which run from {_label(keys[0])} to {_label(keys[-1])}"
            )
    return sorted(values)
