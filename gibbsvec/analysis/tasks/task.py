"""A table as the distinct inputs of a featurizer, and the meanings observed with each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gibbsvec.analysis.ceilings.reading import read_sample_and_table, warn_of_lookalikes
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.featurizers.protocol import Inputs
from gibbsvec.analysis.tasks.inputs import make_inputs, number_plain_texts
from gibbsvec.analysis.tasks.parts import read_parts
from gibbsvec.io.digests import digest, path_digest
from gibbsvec.runtime.errors import InputError


@dataclass(frozen=True)
class Dataset:
    """A table, and the roles of its columns."""

    name: str
    table: Any  # anything that `read_table` takes
    columns: ColumnSettings
    description: str = ""
    epsilons: Sequence[float] = ()  # probes are chosen at the first
    span: Sequence[str] = ()  # columns of the utterance's start and end inside its context
    rule: tuple[str, str] | None = None  # a baseline's name, and the column of its answers
    files: Sequence[Path] = ()


@dataclass(frozen=True, eq=False)
class Task:
    """What `compare` runs on. `observed.contexts`, if there are any, number the inputs."""

    name: str
    description: str
    observed: Sample
    inputs: Inputs
    epsilons: Sequence[float]
    rules: dict[str, np.ndarray] = field(default_factory=dict)  # each row's class, by baseline
    checksums: dict[str, str] = field(default_factory=dict)
    parts: np.ndarray | None = None  # each row's place in `PARTS`, if the split is given

    @property
    def with_context(self) -> bool:
        return self.observed.contexts is not None

    @cached_property
    def sample(self) -> Sample:
        """The observations, with exactly what a featurizer receives as their utterances."""
        if self.observed.contexts is None:
            return self.observed
        return self.observed.with_inputs(self.observed.contexts).without_context()

    @cached_property
    def text_codes(self) -> np.ndarray:
        """Each row's text as a split sees it, where texts that are nearly equal are one."""
        return number_plain_texts(self.inputs)[self.sample.utterances]

    @property
    def tolerances(self) -> Sequence[float | None]:
        """Each ε, or for classes a single None."""
        return self.epsilons or [None]

    @cached_property
    def labels(self) -> np.ndarray | None:
        """The text of each class; None for points."""
        labels = self.observed.meaning_labels
        return None if labels is None else np.array(labels.to_pylist(), str)

    @cached_property
    def fingerprint(self) -> str:
        observed, inputs = self.observed, self.inputs
        return digest(
            *(list(inputs.texts), inputs.spans, inputs.table_rows, self.labels, self.epsilons),
            *(observed.utterances, observed.targets, observed.counts, observed.groups),
            *(observed.layout, observed.sampled, self.parts, inputs.pairs and inputs.pairs.places),
        )


def make_task(
    dataset: Dataset, with_context: bool, split: str | None = None, numbers: bool = False
) -> Task:
    """Read a dataset. Labels are numbers with an ε, with `numbers`, or if many numbers differ."""
    columns = dataset.columns
    if with_context and not columns.context:
        raise InputError(f"{dataset.name} has no context; in a table, name it with --context")
    if not with_context:
        columns = replace(columns, context=None)
    span = list(dataset.span) if with_context else []
    others = [*span, *(dataset.rule or ())[1:], *filter(None, [split])]
    points = True if numbers or dataset.epsilons else None
    sample, table = read_sample_and_table(
        dataset.table, columns, points=points, others=others, numeric=span
    )
    if not dataset.description:  # a user's table
        warn_of_lookalikes(sample)
    kept = np.arange(len(table)) if sample.kept_rows is None else sample.kept_rows
    rows = table.select(list(dict.fromkeys(others))).take(kept) if others else {}

    inputs, codes = make_inputs(sample, [rows[name].to_pylist() for name in span])
    table_rows = np.full(len(table), -1)
    table_rows[kept] = codes
    if sample.contexts is None:
        sample = sample.with_inputs(codes)
    else:
        sample = replace(sample, contexts=codes, context_labels=None)

    rules = {}
    if dataset.rule and sample.meaning_labels is not None:
        name, column = dataset.rule
        classes = {label: code for code, label in enumerate(sample.meaning_labels.to_pylist())}
        rules[name] = np.array([classes.get(label, -1) for label in rows[column].to_pylist()])
    return Task(
        dataset.name,
        dataset.description,
        sample,
        replace(inputs, table_rows=table_rows),
        list(dataset.epsilons),
        rules,
        {file.name: path_digest(file) for file in dataset.files},
        read_parts(rows[split], split) if split else None,
    )
