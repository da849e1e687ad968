"""A comparison as Arrow tables."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.lookup import is_hit
from gibbsvec.analysis.comparison.results import Findings
from gibbsvec.analysis.probes.problem import SHARES

_RESULTS = pa.schema(
    {
        "family": pa.string(),
        "layer": pa.int64(),
        "epsilon": pa.float64(),
        "selected": pa.bool_(),
        **dict.fromkeys(("accuracy", "low", "high", "floor", "ceiling", "fano"), pa.float64()),
        **dict.fromkeys(("test_lookup", "baseline", "control", "coverage"), pa.float64()),
        "validation_accuracy": pa.float64(),
        "pooling": pa.string(),
        "probe": pa.string(),
    }
)


def results_table(comparison: Findings) -> pa.Table:
    rows = []
    for family in comparison.families.values():
        scores = family.scores
        for layer in scores.layers:
            selected = layer is scores.chosen
            for limits, accuracy, control in zip(
                comparison.limits, layer.accuracies, scores.controls, strict=True
            ):
                rows.append(
                    {
                        "family": family.name,
                        "layer": layer.layer,
                        "epsilon": limits.epsilon,
                        "selected": selected,
                        "accuracy": accuracy.value,
                        "low": accuracy.low,
                        "high": accuracy.high,
                        "floor": limits.floor,
                        "ceiling": limits.ceiling,
                        "fano": limits.fano,
                        "test_lookup": limits.most_test_hits / accuracy.size,
                        "baseline": next(iter(limits.baselines.values())).value,
                        "control": control.value if selected else None,
                        "coverage": scores.coverage,
                        "validation_accuracy": layer.validation_accuracy,
                        "pooling": layer.pooling or None,
                        "probe": layer.probe,
                    }
                )
    return pa.Table.from_pylist(rows, _RESULTS)


def prediction_tables(comparison: Findings) -> Iterator[pa.Table]:
    """For each family, its answer for every row, and how often the row falls in each part."""
    task, problem = comparison.task, comparison.problem
    sample, inputs = task.sample, task.inputs
    assert inputs.table_rows is not None

    def meanings(values: np.ndarray) -> pa.Array:
        if sample.meaning_labels is not None:
            return sample.meaning_labels.take(values)
        return pa.FixedSizeListArray.from_arrays(values.astype(float).ravel(), values.shape[1])

    shared = {
        "row": np.flatnonzero(inputs.table_rows >= 0),
        "text": pa.array(inputs.texts, pa.large_string()).take(sample.utterances),
        **{part: getattr(problem, part).sample.counts for part in SHARES},
        "meaning": meanings(sample.targets),
    }
    for family in comparison.families.values():
        answers = family.answers[sample.utterances]
        hits = is_hit(answers, sample.targets, problem.epsilon)
        name = pa.repeat(family.name, len(hits))
        yield pa.table({"family": name, **shared, "prediction": meanings(answers), "hit": hits})
