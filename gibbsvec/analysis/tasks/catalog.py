"""Tasks by name or from a user's table."""

import os
from dataclasses import replace
from importlib import import_module
from typing import Any

from gibbsvec.analysis.ceilings.settings import ColumnSettings, column_names, parse_epsilons
from gibbsvec.analysis.tasks.settings import TASKS, ContextSettings
from gibbsvec.analysis.tasks.task import Dataset, Task, make_task
from gibbsvec.io.outputs import as_path
from gibbsvec.runtime.errors import InputError
from gibbsvec.runtime.settings import flag, split_options

_SPELLINGS = {"colours": "colors", "zero_pronoun": "zero-pronoun"}


def load_task(
    source: Any,
    *,
    epsilon: Any = None,
    split: str | None = None,
    numbers: bool = False,
    **options: Any,
) -> Task:
    """A named task, or a table file, DataFrame or Arrow table.

    `options` are the fields of `ColumnSettings` and `ContextSettings`.
    """
    columns, context = split_options(options, ColumnSettings, ContextSettings)
    epsilons = list(dict.fromkeys(parse_epsilons(epsilon)))
    name = _SPELLINGS.get(source.lower(), source.lower()) if isinstance(source, str) else None
    if name in TASKS and (split or numbers):
        option = "--split" if split else "--numbers"
        raise InputError(f"{option} is for your own tables, not for the task {name}")
    if name in TASKS:
        dataset = _named(name, columns, context, epsilons)
    else:
        dataset = _users(source, columns, column_names(context.span), epsilons)
    return make_task(dataset, context.with_context, split, numbers)


def _named(
    name: str, columns: ColumnSettings, context: ContextSettings, epsilons: list[float]
) -> Dataset:
    defaults = vars(ColumnSettings()) | {"span": None}
    for option, value in (vars(columns) | {"span": context.span}).items():
        if option != "sampled" and _names(value) != _names(defaults[option]):
            raise InputError(f"{flag(option)} is for your own tables, not for the task {name}")
    dataset = import_module(f"{__package__}.{name.replace('-', '_')}").load()
    if epsilons and not dataset.epsilons:
        raise InputError(f"the meanings of {name} are classes, so it takes no --epsilon")
    if columns.sampled:
        dataset = replace(dataset, columns=replace(dataset.columns, sampled=columns.sampled))
    return replace(dataset, epsilons=epsilons or dataset.epsilons)


def _names(value: Any) -> list[str] | None:
    return None if value is None else column_names(value)


def _users(source: Any, columns: ColumnSettings, span: list[str], epsilons: list[float]) -> Dataset:
    if span and (len(span) != 2 or len(column_names(columns.context)) != 1):
        raise InputError("--span takes two columns, START,END, inside one --context column")
    if not isinstance(source, str | os.PathLike):
        return Dataset("table", source, columns, epsilons=epsilons, span=span)
    path = as_path(source)
    if not path.exists():
        raise InputError(f"{source} is neither a file nor one of the tasks {', '.join(TASKS)}")
    files = [path] if path.is_file() or path.is_dir() else []  # a pipe can be read only once
    return Dataset(path.name, path, columns, epsilons=epsilons, span=span, files=files)
