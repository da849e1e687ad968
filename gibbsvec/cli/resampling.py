"""What `stability`, `drift` and `trace` share."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from gibbsvec.cli.options import Command, with_settings
from gibbsvec.corpus.settings import TextSettings
from gibbsvec.embed.ensemble.settings import EnsembleSettings
from gibbsvec.embed.settings import TrainSettings
from gibbsvec.runtime.settings import ThreadSettings

OneCorpus = Annotated[
    str, typer.Argument(help="A file, folder, quoted glob, URL or encoded corpus.")
]
ByOption = Annotated[str, typer.Option(help="The column to slice by, such as a year or a party.")]
PlotOption = Annotated[Path | None, typer.Option(help="Draw the result: PNG, SVG or PDF.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def with_study_settings(own: type) -> Callable[[Command], Command]:
    """A command's own options, and those of `train` that apply to a corpus held in memory."""
    classes = (own, TrainSettings, TextSettings, EnsembleSettings, ThreadSettings)
    return with_settings(*classes, without=("preset", "unordered"))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_line(text: str) -> None:
    """Print text from a corpus, without the control characters that a terminal would act on."""
    print(_CONTROL.sub(" ", text).rstrip())


def print_passages(passages: Iterable[object], indent: int) -> None:
    for passage in passages:
        print_line(" " * indent + f"> {passage}")
