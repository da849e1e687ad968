"""Learning curves: what a family gives with few labels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from gibbsvec.analysis.probes.problem import Part, Problem

_MOST_DRAWN = 10**6  # a table of counts may hold more labels than memory could list
_DRAWS, _MOST_FOR_DRAWS = 3, 1000  # larger training sets vary little, and are drawn once


def training_size(problem: Problem, by_text: bool) -> int:
    """The training part's distinct inputs, or its observations."""
    return len(problem.train.inputs) if by_text else problem.train.sample.size


def smaller_problems(problem: Problem, by_text: bool) -> Iterator[tuple[int, list[Problem]]]:
    """Random draws of 10, 30, 100, 300… training texts with their labels, or of so many labels."""
    whole, random = training_size(problem, by_text), np.random.default_rng(problem.seed)
    sizes = (step * 10**power for power in count(1) for step in (1, 3))
    for size in takewhile(lambda size: 1.5 * size < whole and size <= _MOST_DRAWN, sizes):
        draw = _draw_texts if by_text else _draw_labels
        draws = range(_DRAWS if size <= _MOST_FOR_DRAWS else 1)
        samples = (
            problem.train.sample.with_counts(draw(problem.train, size, random)) for _ in draws
        )
        yield size, [replace(problem, train=Part(sample)) for sample in samples]


def _draw_texts(train: Part, size: int, random: np.random.Generator) -> np.ndarray:
    drawn = random.choice(train.inputs, size, replace=False)
    return train.sample.counts * np.isin(train.sample.utterances, drawn)


def _draw_labels(train: Part, size: int, random: np.random.Generator) -> np.ndarray:
    ends = train.sample.counts.cumsum()
    drawn = random.choice(ends[-1], size, replace=False)
    return np.bincount(np.searchsorted(ends, drawn, side="right"), minlength=len(ends))
