"""A comparison as Arrow tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.codes import tally
from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.comparison.baselines import LOOKUP
from gibbsvec.analysis.comparison.results import FamilyResult, Findings
from gibbsvec.analysis.tasks.settings import PARTS

_DIFFERENCE = ("difference", "difference_low", "difference_high")
_EXTRA_BITS = ("extra_bits", "extra_bits_low", "extra_bits_high")
_KNOWN = ("known_accuracy", "known_low", "known_high")
_RESULTS = pa.schema(
    {
        "family": pa.string(),
        "layer": pa.int64(),
        "epsilon": pa.float64(),
        "selected": pa.bool_(),
        **dict.fromkeys(("accuracy", "low", "high", "floor", "ceiling", "fano"), pa.float64()),
        **dict.fromkeys(("test_lookup", "baseline", "control", "coverage"), pa.float64()),
        "validation_accuracy": pa.float64(),
        **dict.fromkeys(("pooling", "probe", "metric", "tested_on"), pa.string()),
        **dict.fromkeys(("lookup", *_DIFFERENCE, *_KNOWN, "known_lookup"), pa.float64()),
        **dict.fromkeys(
            ("macro_f1", "cross_entropy", *_EXTRA_BITS, "spearman", "r2"), pa.float64()
        ),
    }
)


def results_table(comparison: Findings) -> pa.Table:
    """A row for each family, layer and ε."""
    places = range(len(comparison.task.tolerances))
    shared = [_task_figures(comparison, place) for place in places]
    rows = [
        {
            "family": family.name,
            "layer": layer.layer,
            "selected": layer is family.scores.chosen,
            **dict(zip(("accuracy", "low", "high"), layer.accuracies[place], strict=True)),
            "coverage": family.scores.coverage,
            "validation_accuracy": layer.validation_accuracy,
            "pooling": layer.pooling or None,
            "probe": layer.probe,
            **shared[place],
            **(_chosen_figures(comparison, family, place) if layer is family.scores.chosen else {}),
        }
        for family in comparison.families.values()
        for layer in family.scores.layers
        for place in places
    ]
    return pa.Table.from_pylist(rows, _RESULTS)


def _task_figures(comparison: Findings, place: int) -> dict[str, Any]:
    constant, lookup = next(iter(comparison.baselines.values())), comparison.baselines[LOOKUP]
    figures = {
        "epsilon": comparison.task.tolerances[place],
        "metric": comparison.metric,
        "tested_on": comparison.splits.tested_on,
        "baseline": constant.accuracies[place].value,
        "lookup": lookup.accuracies[place].value,
        "known_lookup": lookup.known.value if lookup.known and not place else None,
    }
    if comparison.limits:
        limits = comparison.limits[place]
        figures |= {"floor": limits.floor, "ceiling": limits.ceiling, "fano": limits.fano}
        figures["test_lookup"] = comparison.test_lookups[place]
    return figures


def _chosen_figures(comparison: Findings, family: FamilyResult, place: int) -> dict[str, float]:
    scores, difference = family.scores, comparison.difference(family.name, place=place)
    figures = {"control": scores.controls[place], **scores.metrics}
    if scores.known and not place:
        figures |= zip(_KNOWN, scores.known, strict=True)
    if extra_bits := comparison.extra_bits(family):
        figures |= zip(_EXTRA_BITS, extra_bits, strict=True)
    return figures | dict(zip(_DIFFERENCE, difference, strict=True))


def prediction_tables(comparison: Findings) -> Iterator[pa.Table]:
    """For each family and fold, the answer for every row, and the row's count in each part."""
    task = comparison.task
    sample, epsilon = task.sample, task.tolerances[0]

    def meanings(values: np.ndarray) -> pa.Array:
        if sample.meaning_labels is not None:
            return sample.meaning_labels.take(values)
        return pa.FixedSizeListArray.from_arrays(values.astype(float).ravel(), values.shape[1])

    size = len(sample.counts)
    rows = np.arange(size) if sample.kept_rows is None else sample.kept_rows
    texts = pa.array(task.inputs.texts, pa.large_string()).take(sample.utterances)
    for family in comparison.families.values():
        for fold, problem in enumerate(comparison.splits.headline.problems):
            answers = family.answers[fold, sample.utterances]
            has_hits = comparison.metric == "accuracy"
            yield pa.table(
                {
                    "family": pa.repeat(family.name, size),
                    "row": rows,
                    "text": texts,
                    **{part: getattr(problem, part).sample.counts for part in PARTS},
                    "meaning": meanings(sample.targets),
                    "prediction": meanings(answers),
                    "hit": is_hit(answers, sample.targets, epsilon)
                    if has_hits
                    else pa.nulls(size, pa.bool_()),
                    "fold": np.full(size, fold),
                }
            )


def confusions(comparison: Findings, family: FamilyResult) -> tuple[np.ndarray, ...]:
    """The test part's distinct pairs of a class and the family's answer, and their counts."""
    held_out = comparison.held_out
    return tally(held_out.sample.meanings, held_out.gather(family.answers), held_out.sample.counts)


def confusion_table(comparison: Findings) -> pa.Table:
    """The cells of each family's confusion matrix that are not zero. It is for classes only."""
    labels, tables = comparison.task.sample.meaning_labels, []
    assert labels is not None
    for family in comparison.families.values():
        meanings, answers, counts = confusions(comparison, family)
        columns = [pa.repeat(family.name, len(counts)), *map(labels.take, (meanings, answers))]
        tables.append(pa.table([*columns, counts], ["family", "meaning", "prediction", "count"]))
    return pa.concat_tables(tables)


def curve_table(comparison: Findings) -> pa.Table:
    """A row for each family and size of the training part."""
    return pa.Table.from_pylist(
        [
            {"family": family.name, "size": size, "accuracy": value}
            for family in comparison.families.values()
            for size, value in family.scores.curve
        ]
    )
