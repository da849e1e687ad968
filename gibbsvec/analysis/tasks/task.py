"""A table as the distinct inputs of a featurizer, and the meanings observed with each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from gibbsvec.analysis.ceilings.reading import read_sample_and_table, warn_of_lookalikes
from gibbsvec.analysis.ceilings.sample import Sample
from gibbsvec.analysis.ceilings.settings import ColumnSettings
from gibbsvec.analysis.featurizers.protocol import Inputs
from gibbsvec.io.digests import digest, path_digest
from gibbsvec.runtime.errors import InputError

_Marked = tuple[str, int, int]


@dataclass(frozen=True)
class Dataset:
    """A table, and the roles of its columns."""

    name: str
    table: Any  # anything that `read_table` takes
    columns: ColumnSettings
    description: str = ""
    epsilons: Sequence[float] = ()  # none for classes; probes are chosen at the first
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

    @property
    def with_context(self) -> bool:
        return self.observed.contexts is not None

    @cached_property
    def sample(self) -> Sample:
        """The observations, with exactly what a featurizer receives as their utterances."""
        if self.observed.contexts is None:
            return self.observed
        return self.observed.with_inputs(self.observed.contexts).without_context()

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
        )


def make_task(dataset: Dataset, with_context: bool) -> Task:
    """With context, a text is the context with its utterance marked: inside it, or after it."""
    columns = dataset.columns
    if with_context and not columns.context:
        raise InputError(f"{dataset.name} has no context; in a table, name it with --context")
    if not with_context:
        columns = replace(columns, context=None)
    span = list(dataset.span) if with_context else []
    others = [*span, *(dataset.rule or ())[1:]]
    sample, table = read_sample_and_table(
        dataset.table, columns, points=bool(dataset.epsilons), others=others, numeric=span
    )
    if not dataset.description:  # a user's table
        warn_of_lookalikes(sample)
    kept = np.arange(len(table)) if sample.kept_rows is None else sample.kept_rows
    rows = table.take(kept)

    utterances = _texts(sample.utterance_labels, sample.utterances)
    if sample.contexts is None:
        texts, codes = _number(utterances)
        spans, sample = None, sample.with_inputs(codes)
    else:
        contexts = _texts(sample.context_labels, sample.contexts)
        offsets = [rows[name].to_pylist() for name in span]
        marked, codes = _number(
            list(map(_inside if span else _after, utterances, contexts, *offsets))
        )
        texts, spans = [text for text, *_ in marked], np.array([mark for _, *mark in marked])
        sample = replace(sample, contexts=codes, context_labels=None)
    table_rows = np.full(len(table), -1)
    table_rows[kept] = codes

    rules = {}
    if dataset.rule and sample.meaning_labels is not None:
        name, column = dataset.rule
        classes = {label: code for code, label in enumerate(sample.meaning_labels.to_pylist())}
        rules[name] = np.array([classes.get(label, -1) for label in rows[column].to_pylist()])
    return Task(
        dataset.name,
        dataset.description,
        sample,
        Inputs(texts, spans, table_rows),
        list(dataset.epsilons),
        rules,
        {file.name: path_digest(file) for file in dataset.files},
    )


def _texts(labels: pa.Array, codes: np.ndarray) -> list[str]:
    return np.array([label or "" for label in labels.to_pylist()], object)[codes].tolist()


def _number(values: list[Any]) -> tuple[list[Any], np.ndarray]:
    """The distinct values, sorted so that row order does not matter, and each value's place."""
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int32, len(values))


def _after(utterance: str, context: str) -> _Marked:
    text = f"{context}\n{utterance}" if context else utterance
    return text, len(text) - len(utterance), len(text)


def _inside(utterance: str, context: str, start: float | None, end: float | None) -> _Marked:
    if start is None or end is None or not 0 <= start < end <= len(context):
        raise InputError(f"--span {start} to {end} does not lie in {context[:40]!r}")
    if (found := context[int(start) : int(end)]).casefold() != utterance.casefold():
        raise InputError(
            f"--span marks {found!r}, not the utterance {utterance!r}; offsets count characters "
            "from 0, and the end is one past the last"
        )
    return context, int(start), int(end)
