"""Finding a column, such as an author's name, whose values nest inside the slices.

One author's documents share their habits, so they are one piece of evidence and not many. Taken as
independent, they would make those habits pass for the slice's.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gibbsvec.corpus.vocabulary import Vocabulary
from gibbsvec.embed.ensemble.microstates import count_matrix
from gibbsvec.embed.studies.slicing.sliced import SlicedStudy

_LEAST_NESTING = 0.75
_ENOUGH_BLOCKS = 4  # in the average slice
_STYLE_WORDS, _STYLE_DOCUMENTS, _STYLE_PERMUTATIONS = 200, 2000, 200


def value_numbers(column: pa.ChunkedArray) -> np.ndarray:
    """A number for each value, whatever its letter case. A missing one is like no other."""
    encoded = pc.utf8_lower(column).combine_chunks().dictionary_encode()
    numbers = encoded.indices.fill_null(-1).to_numpy().astype(np.int64)
    return np.where(numbers < 0, len(encoded.dictionary) + np.arange(len(numbers)), numbers)


def nested_column(sliced: SlicedStudy, parts: np.ndarray) -> str | None:
    """The coarsest such column, given each document's slice.

    One with many values costs little, and is always used. One with few leaves little to test, so it
    is used only if its values do differ in their wording, and are not just shorter periods.
    """
    used = np.flatnonzero(parts >= 0)
    parts, random = parts[used], np.random.default_rng(0)
    n_slices, found = len(np.unique(parts)), []
    for name in sliced.columns.column_names:
        values = np.unique(value_numbers(sliced.columns[name])[used], return_inverse=True)[1]
        n_values = values.max() + 1
        if name != sliced.by and n_slices < n_values and nesting(values, parts) >= _LEAST_NESTING:
            found.append((n_values, name, values))
    for n_values, name, values in sorted(found, key=lambda it: it[0]):
        if n_values >= _ENOUGH_BLOCKS * n_slices:
            return name
        scale = sliced.slices.scale
        is_period = scale is not None and _are_runs(values, scale.values[used], random)
        if not is_period and _differ_in_wording(sliced, used, values, parts, random):
            return name
    return None


def nesting(values: np.ndarray, parts: np.ndarray) -> float:
    """How often a document shares its slice with another of its value: 0 by chance, 1 always.

    >>> nesting(np.array([0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 0, 1, 1]))
    1.0
    """
    sizes = np.bincount(values)[values]
    _, cells, together = np.unique(values << 32 | parts, return_inverse=True, return_counts=True)
    if not (repeats := sizes > 1).any():
        return 0.0
    agreement = np.mean((together[cells][repeats] - 1) / (sizes[repeats] - 1))
    chance = np.mean(np.bincount(parts)[parts[repeats]] - 1) / (len(parts) - 1)
    return float((agreement - chance) / (1 - chance))


def _are_runs(values: np.ndarray, places: np.ndarray, random: np.random.Generator) -> bool:
    """Whether the values follow one another along the scale, as decades do along years."""
    in_order = values[np.lexsort((random.random(len(values)), places))]
    return np.count_nonzero(np.diff(in_order)) < 2 * (values.max() + 1)


def _differ_in_wording(
    sliced: SlicedStudy,
    documents: np.ndarray,
    values: np.ndarray,
    parts: np.ndarray,
    random: np.random.Generator,
) -> bool:
    """Whether the values tell the common words' frequencies better than in any shuffle of them.

    They are shuffled within each slice, as in PERMANOVA (Anderson 2001).
    """
    vocabulary, picks = sliced.study.vocabulary, random.permutation(len(parts))[:_STYLE_DOCUMENTS]
    picks = picks[np.argsort(parts[picks], kind="stable")]
    rows = np.arange(min(len(vocabulary), _STYLE_WORDS))
    common = Vocabulary(vocabulary.words.take(rows), vocabulary.counts[rows])
    counts = count_matrix(sliced.documents, common)[documents[picks]].toarray()
    wording, values = np.sqrt(counts / sliced.sizes[documents[picks], None]), values[picks]
    members = np.equal.outer(np.unique(values), values).astype(np.float64)

    def explained(order: np.ndarray) -> float:
        return float(((members @ wording[order]) ** 2).sum(axis=1) @ (1 / members.sum(axis=1)))

    real = explained(np.arange(len(picks)))
    shuffles = (
        np.argsort(parts[picks] + random.random(len(picks))) for _ in range(_STYLE_PERMUTATIONS)
    )
    return all(explained(order) < real for order in shuffles)
