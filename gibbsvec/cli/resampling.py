"""What `stability` and `drift` share."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from gibbsvec.cli.options import Command, with_settings
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.runtime.settings import ThreadSettings

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]


def with_study_settings(own: type) -> Callable[[Command], Command]:
    """A command's own options, and those of `train` that apply to a corpus held in memory."""
    classes = (own, TrainSettings, TextSettings, EnsembleSettings, ThreadSettings)
    return with_settings(*classes, without=("preset",))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_passages(passages: Iterable[object], indent: int) -> None:
    for passage in passages:
        print(" " * indent + f"> {passage}")
